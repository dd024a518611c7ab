"""Pairs of photos to verify."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facegraph.errors import InvalidInputError
from facegraph.faces.choice import central_face, dominates
from facegraph.faces.detection import detect
from facegraph.faces.face import Face

FOLDS = 10


class LabelledPair(NamedTuple):
    a: Path
    b: Path
    same: bool
    fold: int


def photos_of(pairs: Iterable[LabelledPair]) -> list[Path]:
    """Each photo once. A missing one is reported here, before any long work."""
    photos = list(dict.fromkeys(photo for pair in pairs for photo in (pair.a, pair.b)))
    if missing := [photo for photo in photos if not photo.is_file()]:
        more = f" So are {len(missing) - 1} more." if len(missing) > 1 else ""
        raise InvalidInputError(f"{missing[0]}: is listed in a pair but missing.{more} Check the data folder.")
    return photos


def main_face(photo: Path) -> Face | None:
    """The subject of a user's photo: the largest face where it clearly dominates, or else the most central."""
    faces = detect(photo)
    if not faces:
        return None
    return faces[0] if dominates(faces) else central_face(photo) or faces[0]


def pairs_among(people: Mapping[str, Sequence[Path]], per_fold: int = 300) -> list[LabelledPair]:
    """Up to ten folds that share no people, each with up to `per_fold` true pairs and as many pairs of strangers.

    The draw is random, and the same every time.
    """
    rng = np.random.default_rng(0)
    listed = list(people.values())
    dealt = sorted((listed[index] for index in rng.permutation(len(listed))), key=lambda photos: len(photos) < 2)
    repeated = sum(len(photos) > 1 for photos in dealt)
    folds = min(FOLDS, repeated, len(dealt) // 2)
    if folds < 2:
        raise InvalidInputError(
            f"There are {len(dealt)} people, {repeated} of them with several photos. Folds that share nobody need "
            "at least 4 people, 2 of them with several photos. Add more."
        )
    pairs = []
    for fold in range(folds):
        true, false = _true_pairs(dealt[fold::folds], per_fold, rng), _strangers(dealt[fold::folds], per_fold, rng)
        for one, other in zip(true, false, strict=False):
            pairs += [LabelledPair(*one, True, fold), LabelledPair(*other, False, fold)]
    return pairs


def _true_pairs(people: Sequence[Sequence[Path]], most: int, rng: np.random.Generator) -> list[tuple[Path, Path]]:
    """People take turns, so that those with many photos do not dominate."""
    by_person = []
    for photos in people:
        count = len(photos)
        drawn = np.divmod(rng.choice(count**2, min(count**2, 4 * most + 32), replace=False), count)
        by_person.append([(photos[a], photos[b]) for a, b in zip(*drawn, strict=True) if a < b])
    return list(islice((pair for turn in zip_longest(*by_person) for pair in turn if pair), most))


def _strangers(people: Sequence[Sequence[Path]], most: int, rng: np.random.Generator) -> list[tuple[Path, Path]]:
    persons = np.sort(rng.integers(len(people), size=(20 * most, 2)))
    picks = rng.integers(np.array([len(photos) for photos in people])[persons])
    drawn = ((people[a][one], people[b][other]) for (a, b), (one, other) in zip(persons, picks, strict=True) if a != b)
    return list(dict.fromkeys(drawn))[:most]
