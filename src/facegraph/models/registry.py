"""The user's networks, and which are in use. Asked on every photo, so it reads two small files at most."""

import hashlib
import json
import re
import shutil
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from facegraph import data
from facegraph._support import home
from facegraph._support.files import write_private
from facegraph.errors import InvalidInputError, ModelError

KINDS = ("descriptor", "detector")
BUILT_IN_NAME = "built-in"
MANIFEST = "model.json"
_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,63}")


@dataclass(frozen=True)
class Model:
    """A network in `folder`. `sha256` is its source file's, and `stored_sha256` the adapted copy's."""

    folder: Path
    name: str
    kind: str
    preset: str
    source: str = ""
    sha256: str = ""
    stored_sha256: str = ""

    @property
    def path(self) -> Path:
        return self.folder / f"{self.kind}.onnx"

    @property
    def rates_path(self) -> Path:
        """A descriptor's own calibration, which is written last of its fitted files."""
        return self.folder / "fused.json"

    @property
    def ready(self) -> bool:
        """Whether it can give verdicts."""
        return self.kind == "detector" or self.rates_path.is_file()

    @property
    def active(self) -> bool:
        return _chosen(self.kind) == self.name

    def to_dict(self) -> dict[str, Any]:
        shown = ("name", "kind", "active", "ready", "preset", "source", "sha256")
        return {**{field: getattr(self, field) for field in shown}, "folder": str(self.folder)}

    def save_manifest(self) -> None:
        fields = {key: value for key, value in asdict(self).items() if key not in ("folder", "name")}
        write_private(self.folder / MANIFEST, json.dumps(fields, indent=1).encode())


_BUILT_IN = {kind: Model(data.BUILT_IN, BUILT_IN_NAME, kind, "facegraph") for kind in KINDS}


def models_folder() -> Path:
    return home.data_folder() / "models"


def folder_for(name: str) -> Path:
    """Where the model of that name lies or would lie. Letter case is ignored."""
    if not _NAME.fullmatch(name.lower()):
        raise InvalidInputError(f"{name!r} cannot name a model. Use up to 64 letters, digits, '.', '_' and '-'.")
    return models_folder() / name.lower()


def get_model(name: str, kind: str = "descriptor") -> Model:
    """The model of that name. `kind` tells the two built-in ones apart."""
    if name.lower() == BUILT_IN_NAME:
        return _BUILT_IN[kind]
    folder = _existing(name)
    try:
        model = Model(folder, folder.name, **json.loads((folder / MANIFEST).read_bytes()))
        if model.kind not in KINDS or not model.stored_sha256:
            raise ValueError("it has no kind or no hash")
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"{folder / MANIFEST}: is damaged ({error}). {_add_again(folder.name)}") from error
    return model


def list_models() -> list[Model]:
    """The built-in descriptor and detector, then the added models by name."""
    return [
        *_BUILT_IN.values(),
        *(get_model(path.parent.name) for path in sorted(models_folder().glob(f"[!.]*/{MANIFEST}"))),
    ]


def active_model(kind: str) -> Model:
    model = get_model(_chosen(kind), kind)
    if model.kind != kind:
        raise ModelError(f"{model.name} is chosen as the {kind} but is none. Run `facegraph models use built-in`.")
    return model


def use_model(name: str, kind: str | None = None) -> list[Model]:
    """Use this model from now on, in every process. "built-in" restores both networks, or the one of `kind`."""
    if kind not in (None, *KINDS):
        raise InvalidInputError(f"There is no kind of model {kind!r}. Choose from: {', '.join(KINDS)}.")
    if name.lower() == BUILT_IN_NAME:
        restored = [model for model in _BUILT_IN.values() if kind in (None, model.kind)]
        for model in restored:
            _choice_file(model.kind).unlink(missing_ok=True)
        return restored
    model = get_model(name)
    if kind not in (None, model.kind):
        raise InvalidInputError(f"{model.name} is a {model.kind}, not a {kind}. See `facegraph models list`.")
    check_unchanged(model)
    write_private(_choice_file(model.kind), model.name.encode())
    return [model]


def remove_model(name: str) -> None:
    """Delete a model, even a damaged one, with what was fitted to it. If it was in use, the built-in one returns."""
    if name.lower() == BUILT_IN_NAME:
        raise InvalidInputError("The built-in models cannot be removed. See `facegraph models list` for the others.")
    folder = _existing(name)
    for kind in KINDS:
        if _chosen(kind) == folder.name:
            use_model(BUILT_IN_NAME, kind)
    shutil.rmtree(folder)


def check_unchanged(model: Model) -> None:
    """Refuse a file that is no longer the one that was added."""
    try:
        unchanged = sha256_of(model.path) == model.stored_sha256
    except OSError as error:
        raise ModelError(f"{model.path}: cannot be read ({error.strerror}). {_add_again(model.name)}") from error
    if not unchanged:
        raise ModelError(f"{model.path}: has changed since it was added. {_add_again(model.name)}")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def detector_path() -> Path:
    return verified_path(active_model("detector"))


@lru_cache(maxsize=16)
def verified_path(model: Model) -> Path:
    """The model's file, hashed once a process."""
    if model.name != BUILT_IN_NAME:
        check_unchanged(model)
    return model.path


def _choice_file(kind: str) -> Path:
    return models_folder() / f".{kind}"


def _chosen(kind: str) -> str:
    try:
        return _choice_file(kind).read_text("ascii", "replace").strip() or BUILT_IN_NAME
    except (FileNotFoundError, NotADirectoryError):
        return BUILT_IN_NAME


def _existing(name: str) -> Path:
    folder = folder_for(name)
    if not folder.is_dir():
        raise ModelError(
            f"There is no model {name!r} in {folder.parent}. See `facegraph models list`, "
            "or run `facegraph models use built-in`."
        )
    return folder


def _add_again(name: str) -> str:
    return f"Run `facegraph models remove {name}`, then add it again."
