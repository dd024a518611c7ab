"""The user's networks, and which are in use. Asked on every photo, so it reads two small files at most."""

import json
import re
import shutil
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from facegraph import data
from facegraph._support import home
from facegraph._support.files import file_hash, write_private
from facegraph.errors import InvalidInputError, ModelError
from facegraph.models.manifest import BUILT_IN_NAME, KNOWN_NAMES, MANIFEST, Manifest

KINDS = ("descriptor", "detector")
_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,63}")


@dataclass(frozen=True)
class Model(Manifest):
    """A network that facegraph can use: its `name`, its `kind`, its `source`, and whether it is `ready` or `active`."""

    @classmethod
    def read(cls, folder: Path, name: str) -> Model:
        return cls(folder, name, **json.loads((folder / MANIFEST).read_bytes()))

    @property
    def active(self) -> bool:
        return _chosen(self.kind) == self.name

    def to_dict(self) -> dict[str, Any]:
        shown = ("name", "kind", "active", "ready", "preset", "source", "sha256")
        return {**{field: getattr(self, field) for field in shown}, "folder": str(self.folder)}


@cache
def built_in(kind: str = "descriptor") -> Model:
    """The shipped descriptor, detector or inspector."""
    return Model.read(data.BUILT_IN if kind == "descriptor" else data.FOLDER / kind, BUILT_IN_NAME)


def known_models() -> list[Model]:
    """Outside networks whose fitted numbers ship with facegraph. Their weights come from their makers."""
    return [Model.read(data.FOLDER / name, name) for name in KNOWN_NAMES]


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
        return built_in(kind)
    folder = _existing(name)
    try:
        model = Model.read(folder, folder.name)
        if model.kind not in KINDS or not model.stored_sha256:
            raise ValueError("it has no kind or no hash")
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"{folder / MANIFEST}: is damaged ({error}). {_add_again(folder.name)}") from error
    return model


def list_models() -> list[Model]:
    """The built-in descriptor and detector, then the added models by name."""
    return [
        *map(built_in, KINDS),
        *(get_model(path.parent.name) for path in sorted(models_folder().glob(f"[!.]*/{MANIFEST}"))),
    ]


def active_model(kind: str) -> Model:
    model = get_model(_chosen(kind), kind)
    if model.kind != kind:
        raise ModelError(f"{model.name} is chosen as the {kind} but is none. Run `facegraph models use built-in`.")
    return model


def use_model(name: str, kind: str | None = None) -> list[Model]:
    """Use the model `name` from now on, in every process, and return the models that this put in use.

    "built-in" restores both networks, or only the one of `kind`: "descriptor" or "detector".

    Raises:
        ModelError: There is no such model, or its file has changed since it was added.
    """
    if kind not in (None, *KINDS):
        raise InvalidInputError(f"There is no kind of model {kind!r}. Choose from: {', '.join(KINDS)}.")
    if name.lower() == BUILT_IN_NAME:
        restored = [built_in(each) for each in KINDS if kind in (None, each)]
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
        unchanged = file_hash(model.path) == model.stored_sha256
    except OSError as error:
        raise ModelError(f"{model.path}: cannot be read ({error.strerror}). {_add_again(model.name)}") from error
    if not unchanged:
        raise ModelError(f"{model.path}: has changed since it was added. {_add_again(model.name)}")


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
    except FileNotFoundError, NotADirectoryError:
        return BUILT_IN_NAME


def _existing(name: str) -> Path:
    folder = folder_for(name)
    if not folder.is_dir():
        if folder.name in KNOWN_NAMES:
            raise ModelError(f"{folder.name} has not been added yet. Run `facegraph models add {folder.name} --use`.")
        raise ModelError(
            f"There is no model {name!r} in {folder.parent}. See `facegraph models list`, "
            "or run `facegraph models use built-in`."
        )
    return folder


def _add_again(name: str) -> str:
    return f"Run `facegraph models remove {name}`, then add it again."
