"""`add_model`: check a network, adapt it, and only then give it a place."""

import math
import re
import tempfile
from pathlib import Path

from facegraph._support.files import PathLike
from facegraph.errors import InvalidInputError, ModelError
from facegraph.models.presets import DETECTOR_PRESET, PRESET_NAMES, PRESETS
from facegraph.models.registry import BUILT_IN_NAME, Model, folder_for, get_model, models_folder, sha256_of
from facegraph.models.sources import check_size, locate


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
    """Add an ONNX file, a folder's, or a Hugging Face repository's (`owner/name[@revision]`). It is not yet used.

    `file` picks one of several networks, and `sha256` is the hash that it must have. Without a `preset`, the graph
    decides. `mean`, `std` and `bgr` override how a descriptor's preset feeds it pixels.
    """
    from facegraph.models import adapting  # it needs an extra

    preset = preset and preset.lower()
    if preset not in (None, *PRESET_NAMES):
        raise InvalidInputError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESET_NAMES)}.")
    changes = {key: value for key, value in (("mean", mean), ("std", std), ("bgr", bgr or None)) if value is not None}
    if not all(map(math.isfinite, changes.values())) or changes.get("std", 1) <= 0:
        raise InvalidInputError("mean and std must be numbers, and std above 0. Pixels run from 0 to 255.")
    if name is not None:
        _free_folder(name)
    models_folder().mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".adding-", dir=models_folder()) as scratch:
        found = locate(source, file, Path(scratch, "download"))
        folder = _free_folder(name or re.sub(r"[^a-z0-9.]+", "-", found.name.lower()).strip(".-")[:64] or "model")
        check_size(found.origin, found.path.stat().st_size)
        actual = sha256_of(found.path)
        if (expected := found.sha256 if sha256 is None else sha256.strip().lower()) not in (None, actual):
            raise ModelError(
                f"{found.origin}: has the SHA-256 {actual}, not {expected}. Nothing was added. "
                "Fetch it again, or pass its hash with --sha256 if you trust it."
            )
        staged = Path(scratch, "model")
        staged.mkdir(0o700)
        try:
            graph = adapting.load(found.path)
            preset = preset or adapting.guess_preset(graph)
            kind = "detector" if preset == DETECTOR_PRESET else "descriptor"
            stored = staged / f"{kind}.onnx"
            if kind == "descriptor":
                adapting.write_descriptor(graph, PRESETS[preset]._replace(**changes), stored)  # type: ignore[arg-type]
            elif changes:
                raise InvalidInputError(f"{found.origin}: is a detector, which takes no mean, std or bgr.")
            else:
                adapting.write_detector(graph, stored)
        except adapting.UnsuitableError as error:
            raise ModelError(
                f"{found.origin}: {error}. Nothing was added. Use a 112x112 face descriptor or a YuNet detector."
            ) from error
        Model(staged, folder.name, kind, preset, found.origin, actual, sha256_of(stored)).save_manifest()
        staged.rename(folder)
    return get_model(folder.name)


def _free_folder(name: str) -> Path:
    folder = folder_for(name)
    if folder.name == BUILT_IN_NAME or folder.exists():
        raise InvalidInputError(f"There already is a model {folder.name!r}. Give this one another name with --name.")
    return folder
