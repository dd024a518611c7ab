"""Described faces and pairs of them, clean and degraded, to fit or measure any method on."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph._support.progress import Progress, silent
from facegraph._workers.threads import map_ordered
from facegraph.calibration.pairs import ScoredPairs
from facegraph.faces.choice import central_face
from facegraph.faces.degradation import DEGRADATIONS, Degradation, degraded_face
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality, measured_quality
from facegraph.methods.protocol import Method

CLEAN = "clean"
_CHUNK = 2000


@dataclass(frozen=True, eq=False)
class FaceSet:
    """For each face: what `describe` made of it, its `Quality`, and numbers for its person and its photo."""

    values: Sequence[Any]
    quality: Floats
    person: Ints
    photo: Ints


# One set of photos under each condition: CLEAN and the names of the degradations.
Views = Mapping[str, FaceSet]


class Pairs(NamedTuple):
    """Face `a[i]` of `first` with face `b[i]` of `second`."""

    first: FaceSet
    second: FaceSet
    a: Ints
    b: Ints


def describe_people(
    people: Iterable[Sequence[Path]],
    describe: Callable[[Face], Any],
    degraded_share: float = 1.0,
    degradations: Mapping[str, Degradation] = DEGRADATIONS,
    find_face: Callable[[Path], Face | None] = central_face,
    progress: Progress = silent,
    quality_of: Callable[[Face], Quality] = measured_quality,
) -> Views:
    """Describe each person's photos. Those of the first `degraded_share` of people are also described degraded.

    A degraded photo goes through the detector again. Photos in which no face is found are left out.
    """
    listed = list(people)
    photos = [(person, path) for person, paths in enumerate(listed) for path in paths]

    def views(photo: tuple[int, Path]) -> dict[str, tuple[Any, Quality]]:
        person, path = photo
        faces = {CLEAN: (clean := find_face(path))}
        if clean is not None and person < degraded_share * len(listed):
            rng = np.random.default_rng(zlib.crc32(path.name.encode(errors="replace")))
            faces |= {name: degraded_face(clean, degrade, rng) for name, degrade in degradations.items()}
        return {name: (describe(face), quality_of(face)) for name, face in faces.items() if face is not None}

    described = list(progress(map_ordered(views, photos), "Describing faces", len(photos)))
    persons = np.array([person for person, _ in photos], int)
    sets = {}
    for name in (CLEAN, *degradations):
        if found := [index for index, photo in enumerate(described) if name in photo]:
            values, quality = zip(*(described[index][name] for index in found), strict=True)
            sets[name] = FaceSet(values, np.array(quality), persons[found], np.array(found))
    return sets


def stranger_pairs(first: FaceSet, second: FaceSet, most: int, seed: int = 0) -> Pairs:
    """Up to `most` distinct pairs of different people, drawn evenly. Both sets are views of the same photos."""
    total = len(first.person) * len(second.person)
    a, b = np.divmod(np.random.default_rng(seed).choice(total, min(total, 3 * most), replace=False), len(second.person))
    kept = (first.person[a] < second.person[b]).nonzero()[0][:most]
    return Pairs(first, second, a[kept], b[kept])


def true_pairs(first: FaceSet, second: FaceSet, most_a_person: int = 10, seed: int = 0) -> Pairs:
    """Pairs of two photos of one person, with a cap so that much-photographed people do not dominate."""
    rng, pairs = np.random.default_rng(seed), []
    for person in np.intersect1d(first.person, second.person):
        ones, others = (first.person == person).nonzero()[0], (second.person == person).nonzero()[0]
        a, b = (first.photo[ones, None] < second.photo[others]).nonzero()
        pairs += [(ones[a[pick]], others[b[pick]]) for pick in rng.permutation(len(a))[:most_a_person]]
    a, b = np.array(pairs, int).reshape(-1, 2).T
    return Pairs(first, second, a, b)


def pairs_within_photos(faces: FaceSet) -> Pairs:
    """Every two faces that share a photo."""
    a, b = np.triu(faces.photo[:, None] == faces.photo, 1).nonzero()
    return Pairs(faces, faces, a, b)


def condition_pairs(views: Views) -> list[tuple[FaceSet, FaceSet]]:
    """Clean with clean, then each degradation with clean and with itself."""
    degraded = [faces for name, faces in views.items() if name != CLEAN]
    return [(views[CLEAN], views[CLEAN]), *((faces, other) for faces in degraded for other in (views[CLEAN], faces))]


def score_pairs(method: Method, pairs: Pairs) -> ScoredPairs:
    """The sets' values must be this method's templates."""
    first, second, a, b = pairs

    def score(start: int) -> list[float]:
        chunk = zip(a[start : start + _CHUNK].tolist(), b[start : start + _CHUNK].tolist(), strict=True)
        return [method.score(first.values[one], second.values[other]) for one, other in chunk]

    scores = np.array([value for chunk in map_ordered(score, range(0, len(a), _CHUNK)) for value in chunk])
    return ScoredPairs(scores, first.quality[a], second.quality[b])
