"""Outside faces for the out-face network: chosen from a folder, built, saved and loaded."""

import io
import zipfile
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from facegraph._support.files import PathLike, write_output
from facegraph.descriptors.le import built_in_le
from facegraph.errors import InvalidInputError, ModelError
from facegraph.evaluation.pairs import main_face
from facegraph.evaluation.patch_maps import PatchMaps, content_hash
from facegraph.graphs.out_face import OutFaceNetwork
from facegraph.images.folders import photo_files


def bank_photos(folder: PathLike, tested: Collection[Path] = ()) -> list[Path]:
    """The photos under `folder` in a fixed random order, without anyone who is tested.

    That leaves out copies of `tested` photos, and all photos whose folder has the name of a tested photo's folder.
    """
    if not Path(folder).is_dir():
        raise InvalidInputError(f"{folder}: is no folder. Name a folder of other people's faces as the bank.")
    people = {photo.absolute().parent.name.casefold() for photo in tested}
    sizes, copies = {photo.stat().st_size for photo in tested}, {content_hash(photo) for photo in tested}
    photos = [
        photo
        for photo in photo_files([folder])
        if photo.absolute().parent.name.casefold() not in people
        and not (photo.stat().st_size in sizes and content_hash(photo) in copies)
    ]
    if not photos:
        raise InvalidInputError(
            f"{folder}: holds no photos for a bank, apart from any that are tested or lie in a folder named like a "
            "tested person's. Name a folder of other people's faces."
        )
    return shuffled(photos)


def shuffled(photos: Sequence[Path]) -> list[Path]:
    return [photos[index] for index in np.random.default_rng(0).permutation(len(photos))]


def out_face_from_folder(
    folder: PathLike, descriptor: str = "lbp", size: int | None = None, k: int = 40
) -> OutFaceNetwork:
    """The global network over `size` faces from anywhere under `folder`: by default 3,000, or all there are.

    LE is the built-in one, so that faces described later fit the network.
    """
    maps = PatchMaps(bank_photos(folder), size, find_face=main_face, le=built_in_le())
    return OutFaceNetwork.build(maps.describe(descriptor, maps.bank), k)


def save_out_face(network: OutFaceNetwork, path: PathLike, *, force: bool = False) -> None:
    """Write a private .npz file. It holds descriptors of the bank's faces. Only `force` replaces a user's file."""
    file = io.BytesIO()
    np.savez(file, bank=network.bank, neighbours=network.neighbours, weights=network.weights, z=network.z)
    write_output(path, file.getvalue(), force=force)


def load_out_face(path: PathLike) -> OutFaceNetwork:
    try:
        with np.load(path) as stored:
            return OutFaceNetwork(stored["bank"], stored["neighbours"], stored["weights"], float(stored["z"]))
    except FileNotFoundError as error:
        raise ModelError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
    except (OSError, ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise ModelError(f"{path}: is no out-face network ({error}). Build and save it again.") from error
