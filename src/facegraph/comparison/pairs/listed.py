"""`compare_pairs`: a verdict for each pair of a list."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from facegraph._support.arrays import Ints
from facegraph._support.files import PathLike
from facegraph._support.progress import Progress, silent
from facegraph.calibration.model import DEFAULT_FMR, Calibration, Verdict, check_rate
from facegraph.comparison.faces import FaceSource
from facegraph.comparison.one_photo import judge, share_a_photo
from facegraph.comparison.pairs import scoring
from facegraph.comparison.pairs.lists import read_listed_pairs
from facegraph.comparison.pairs.records import FaceRecord, Place, label_of, one_face_each
from facegraph.comparison.pairs.table import PairTable
from facegraph.errors import FaceGraphError, InvalidInputError, UnreadableImageError
from facegraph.methods import DEFAULT_METHOD, get_method
from facegraph.methods.calibrations import calibration_for
from facegraph.methods.protocol import Method

_COLUMNS = ("verdict", "false_match_rate", "rate_is_bound", "reason", "score", "likelihood_ratio", "one_picture")


def compare_pairs(
    pairs: PathLike | Iterable[Sequence[FaceSource]],
    *,
    method: str | Method = DEFAULT_METHOD,
    fmr: float = DEFAULT_FMR,
    calibration: Calibration | PathLike | None = None,
    root: PathLike | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> PairTable:
    """Give each pair the verdict that `compare` would, describing each photo only once.

    Args:
        pairs: A CSV file with two columns of photos, or pairs of anything that `compare` takes as one photo.
        method, fmr, calibration: As for `compare`. `fmr` holds for each pair, not for the list as a whole.
        root: The folder that the file's paths start from, if it is not the file's own.
        encoding: The file's encoding, if it is not UTF-8 or UTF-16.
        progress: Wraps the photos as they are described.

    Returns:
        A `PairTable` in the list's order. A pair is "inconclusive" if a photo shows no face or several of like size.
        It has no verdict if a photo cannot be read. Its `reason` says which.

    Raises:
        InvalidInputError: The list or a setting cannot be used.
        ModelError: The calibration or a saved template belongs to another model or method.
    """
    fmr, scorer = check_rate(fmr), get_method(method)
    rates = calibration_for(scorer, calibration)
    rows = read_listed_pairs(pairs, root, encoding) if isinstance(pairs, str | os.PathLike) else list(pairs)
    photos, numbers = _distinct_photos(rows)
    found = one_face_each(photos, scorer, progress)

    described = [index for index, each in enumerate(found) if isinstance(each, FaceRecord)]
    records = [each for each in found if isinstance(each, FaceRecord)]
    first, second = np.searchsorted(described, numbers[np.isin(numbers, described).all(1)]).T
    scores = scoring.full_scores(records, first, second, scorer)
    ratios = scoring.for_each_pair(rates.likelihood_ratio, scores, scoring.qualities_of(records), first, second)
    figures = zip(scores.tolist(), ratios.tolist(), scoring.copies_among(records, first, second).tolist(), strict=True)

    def cells(a: FaceRecord | FaceGraphError, b: FaceRecord | FaceGraphError) -> tuple[Any, ...]:
        if isinstance(a, FaceRecord) and isinstance(b, FaceRecord):
            score, *others = next(figures)
            return *judge(rates, score, a.quality, b.quality, fmr, share_a_photo(a.spot, b.spot)), score, *others
        problems = [each for each in (a, b) if isinstance(each, FaceGraphError)]
        verdict = None if any(isinstance(each, UnreadableImageError) for each in problems) else Verdict.INCONCLUSIVE
        return verdict, None, None, " ".join(dict.fromkeys(map(str, problems))), None, None, False

    table = np.array([cells(found[a], found[b]) for a, b in numbers], object).reshape(-1, len(_COLUMNS))
    places = [
        each.place if isinstance(each, FaceRecord) else Place(index, label_of(photos[index]))
        for index, each in enumerate(found)
    ]
    columns = dict(zip(_COLUMNS, table.T, strict=True))
    errors = tuple(str(each) for each in found if isinstance(each, UnreadableImageError))
    return PairTable(places, numbers[:, 0], numbers[:, 1], columns, len(scores), errors)


def _distinct_photos(rows: Sequence[Sequence[FaceSource]]) -> tuple[list[FaceSource], Ints]:
    """Each photo once, and rows x 2 numbers into that list."""
    known: dict[object, tuple[int, FaceSource]] = {}
    numbers = []
    for index, row in enumerate(rows):
        if isinstance(row, str | bytes) or not hasattr(row, "__len__") or len(row) != 2:
            raise InvalidInputError(f"Each pair must hold two photos, and the one at index {index} does not.")
        for photo in row:
            key = os.fspath(photo) if isinstance(photo, str | os.PathLike) else id(photo)
            numbers.append(known.setdefault(key, (len(known), photo))[0])
    return [photo for _, photo in known.values()], np.array(numbers, int).reshape(-1, 2)
