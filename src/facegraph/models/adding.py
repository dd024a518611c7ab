"""`add_model`: check a network, adapt it, and only then give it a place."""

import math
import re
import tempfile
from dataclasses import replace
from pathlib import Path

from facegraph._support.files import PathLike, file_hash
from facegraph.errors import InvalidInputError, ModelError
from facegraph.models.manifest import BUILT_IN_NAME, KNOWN_NAMES
from facegraph.models.presets import DETECTOR_PRESET, PRESET_NAMES, PRESETS
from facegraph.models.registry import Model, folder_for, get_model, known_models, models_folder
from facegraph.models.sources import Source, check_size, locate


def add_model(
    source: PathLike,
    name: str | None = None,
    *,
    preset: str | None = None,
    file: str | None = None,
    sha256: str | None = None,
    mean: float | None = None,
    std: float | None = None,
    bgr: bool = False,
) -> Model:
    """Add a network to the user's own. `use_model` then puts it in use.

    Args:
        source: "mobileface", "sface" or "yunet", which are downloaded from their makers; an ONNX or .espdl file;
            a folder that holds one; or a Hugging Face repository, as `owner/name` or `owner/name@revision`.
        name: What to call it. By default the source gives the name.
        preset: "arcface", "sface", "facegraph" or "yunet": how it wants its input. By default the graph decides.
        file: Which of several networks in a folder or repository.
        sha256: The hash that the file must have.
        mean, std, bgr: Override the preset. A descriptor is fed (pixel - mean) / std, with pixels from 0 to 255.

    Returns:
        The model. `mobileface` is `ready` at once, and adding it again returns the one that is there.
        Any other descriptor needs `calibrate` first.

    Raises:
        ModelError: The file cannot be had, has another hash, or is no face network. Nothing is changed.
        InvalidInputError: A setting is wrong, or the name is taken.
    """
    from facegraph.models import adapting  # it needs an extra

    preset = preset and preset.lower()
    if preset not in (None, *PRESET_NAMES):
        raise InvalidInputError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESET_NAMES)}.")
    changes = {key: value for key, value in (("mean", mean), ("std", std), ("bgr", bgr or None)) if value is not None}
    if not all(map(math.isfinite, changes.values())) or changes.get("std", 1) <= 0:
        raise InvalidInputError("mean and std must be numbers, and std above 0. Pixels run from 0 to 255.")
    as_published = not changes and name is None and preset is None and sha256 is None
    if as_published and isinstance(source, str) and (added := _already_added(source.lower())):
        return added
    if name is not None:
        _free_folder(name)
    models_folder().mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".adding-", dir=models_folder()) as scratch:
        found = locate(source, file, Path(scratch, "download"))
        actual = _checked_hash(found, sha256)
        known = next((each for each in known_models() if each.sha256 == actual), None)
        if changes or (known and preset not in (None, known.preset)):  # fed differently, it is another network
            known = None
        if known and as_published and (added := _already_added(known.name)):
            return added
        folder = _free_folder(name or (known.name if known else _as_name(found.name)))
        staged = Path(scratch, "model")
        staged.mkdir(0o700)
        try:
            graph = adapting.load(found.path)
            preset = preset or adapting.guess_preset(graph)
            kind = "detector" if preset == DETECTOR_PRESET else "descriptor"
            model = known or Model(staged, "", kind, preset, sha256=actual, framing="arcface")
            model = replace(model, folder=staged, source=found.origin)
            if kind == "descriptor":
                adapting.write_descriptor(graph, PRESETS[preset]._replace(**changes), model.path)  # type: ignore[arg-type]
            elif changes:
                raise InvalidInputError(f"{found.origin}: is a detector, which takes no mean, std or bgr.")
            else:
                adapting.write_detector(graph, model.path)
        except adapting.UnsuitableError as error:
            raise ModelError(
                f"{found.origin}: {error}. Nothing was added. Use a 112x112 face descriptor or a YuNet detector."
            ) from error
        replace(model, stored_sha256=file_hash(model.path)).save()
        staged.rename(folder)
    return get_model(folder.name)


def _already_added(name: str) -> Model | None:
    if name in KNOWN_NAMES and folder_for(name).is_dir() and (model := get_model(name)).known_as == name:
        return model
    return None


def _checked_hash(found: Source, wanted: str | None) -> str:
    check_size(found.origin, found.path.stat().st_size)
    actual = file_hash(found.path)
    if (expected := found.sha256 if wanted is None else wanted.strip().lower()) not in (None, actual):
        raise ModelError(
            f"{found.origin}: has the SHA-256 {actual}, not {expected}. Nothing was added. "
            "Fetch it again, or pass its hash with --sha256 if you trust it."
        )
    return actual


def _as_name(text: str) -> str:
    return re.sub(r"[^a-z0-9.]+", "-", text.lower()).strip(".-")[:64] or "model"


def _free_folder(name: str) -> Path:
    folder = folder_for(name)
    if folder.name == BUILT_IN_NAME or folder.exists():
        raise InvalidInputError(f"There already is a model {folder.name!r}. Give this one another name with --name.")
    return folder
