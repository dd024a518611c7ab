"""From what the user names (a file, a folder, a known model or a Hugging Face repository) to one local file."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from facegraph._support.files import PathLike
from facegraph.errors import InvalidInputError, ModelError, needs_extra
from facegraph.models.presets import PUBLISHED
from facegraph.models.registry import Model, known_models

MAX_BYTES = 2**30
_PATIENCE = 30  # seconds without an answer
_HUB_NAME = re.compile(r"(?:hf:)?(?P<repository>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>[\w./-]+))?", re.ASCII)


class Source(NamedTuple):
    """`origin` says where `path` came from, and `sha256` what its hash must be, if that is known."""

    path: Path
    origin: str
    name: str
    sha256: str | None = None


def locate(source: PathLike, file: str | None, downloads: Path) -> Source:
    """`file` picks one of several networks. Only a string that cannot be meant as a path goes to the hub."""
    path = Path(source)
    for known in known_models():
        if isinstance(source, str) and source.lower() == known.name:
            return _download_known(known, downloads)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        files = (found.relative_to(path) for found in path.rglob("*") if found.is_file())
        visible = [found.as_posix() for found in files if not any(part.startswith(".") for part in found.parts)]
        chosen = path / _pick(str(path), visible, file)
        return Source(chosen, str(chosen.absolute()), path.resolve().name)
    if os.path.isfile(path):  # noqa: PTH113
        return Source(path, str(path.absolute()), path.stem)
    if isinstance(source, str):
        if published := PUBLISHED.get(source.lower()):
            return _download(published.repository, None, file, downloads)._replace(name=source)
        named = _HUB_NAME.fullmatch(source)
        if named and (source.startswith("hf:") or not (path.suffix.lower() == ".onnx" or path.parent.is_dir())):
            return _download(named["repository"], named["revision"], file, downloads)
    raise ModelError(
        f"{source}: there is no such file or folder. Check the path, or name a Hugging Face model as hf:owner/name."
    )


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ModelError(f"{name}: is over the limit of {MAX_BYTES // 2**20:,} MB for a network. Use a smaller one.")


def _download_known(known: Model, downloads: Path) -> Source:
    with needs_extra("models", "Downloading a model"):
        import pooch

    downloads.mkdir(0o700)
    try:  # the caller checks the hash, as for any other source
        pooch.HTTPDownloader(timeout=_PATIENCE)(known.source, path := downloads / known.name, None)
    except OSError as error:
        raise ModelError(
            f"{known.name}: could not be fetched from {known.source} ({type(error).__name__}). Nothing was added. "
            "Check the connection, or download that file elsewhere and run `facegraph models add FILE --use`."
        ) from error
    return Source(path, known.source, known.name, known.sha256)


def _download(repository: str, revision: str | None, file: str | None, downloads: Path) -> Source:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    with needs_extra("models", "Downloading a model"):
        import huggingface_hub

    known = next((entry for entry in PUBLISHED.values() if entry.repository == repository and not revision), None)
    try:
        info = huggingface_hub.model_info(repository, revision=revision, files_metadata=True)
        files = {entry.rfilename: entry for entry in info.siblings or ()}
        entry = files[_pick(repository, list(files), file or (known and known.file))]
        check_size(f"{repository}/{entry.rfilename}", entry.size or 0)
        path = huggingface_hub.hf_hub_download(repository, entry.rfilename, revision=info.sha, local_dir=downloads)
    except ModelError, InvalidInputError:
        raise
    except Exception as error:  # the client passes on its HTTP library's errors, which share no narrower base
        raise ModelError(
            f"{repository}: is no file or folder here, and could not be fetched from Hugging Face "
            f"({' '.join(str(error).split())}). Check the name and the connection, or download the file and add that."
        ) from error
    listed = entry.lfs.sha256 if entry.lfs else None
    sha256 = known.sha256 if known and known.file == entry.rfilename else listed
    return Source(Path(path), f"hf:{repository}@{info.sha}/{entry.rfilename}", repository.split("/")[1], sha256)


def _pick(place: str, files: Sequence[str], wanted: str | None) -> str:
    networks = sorted(name for name in files if name.lower().endswith((".onnx", ".espdl")))
    if wanted in networks:
        return wanted
    if not networks:
        raise ModelError(f"{place}: holds no .onnx file. Export the network to ONNX first.")
    if wanted is None and len(networks) == 1:
        return networks[0]
    cause = f"holds {len(networks)} networks" if wanted is None else f"has no network {wanted!r}"
    raise InvalidInputError(f"{place}: {cause}. Pick one with --file: {', '.join(networks[:12])}.")
