"""`find_pairs`: who appears twice, allowing for the number of pairs that were tried."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facegraph._support.arrays import Bools, Floats, Ints
from facegraph._support.files import PathLike
from facegraph._support.progress import Progress, silent
from facegraph._workers.threads import map_ordered
from facegraph.calibration.model import DEFAULT_FMR, Calibration, Verdict, check_rate
from facegraph.comparison.faces import Photos, listed_photos
from facegraph.comparison.pairs import scoring
from facegraph.comparison.pairs.records import FaceRecord, every_face
from facegraph.comparison.pairs.table import PairTable
from facegraph.errors import InvalidInputError
from facegraph.methods import search_method
from facegraph.methods.calibrations import calibration_for
from facegraph.methods.protocol import SearchMethod, rough_score

DEFAULT_FDR = 0.01
MOST_PAIRS = 20_000_000
_CELLS_AT_ONCE = 2**23


def find_pairs(
    photos: Photos,
    *,
    fdr: float = DEFAULT_FDR,
    calibration: Calibration | PathLike | None = None,
    exclude: Sequence[str] = (),
    progress: Progress = silent,
) -> PairTable:
    """List the pairs of faces that show one person, best first.

    Among many pairs, some strangers match by chance. The bar therefore rises with the number of pairs tried, by the
    procedure of Benjamini and Hochberg, and it is never lower than that of `compare`. Every face of a photo takes
    part, but two faces of one photo are never paired.

    Args:
        photos: A folder, or a list of folders and of anything that `compare` takes as a photo.
        fdr: The share of the listed pairs that may be strangers. Relatives come on top of that.
        calibration: Your own rates for the default method, or their file.
        exclude: Patterns of files and folders to pass over.
        progress: Wraps the photos as they are described.

    Returns:
        A `PairTable`. An unreadable photo is named in its `errors`, and stops nothing. Of more than 100,000 pairs,
        the clearest carry only an estimate of their score, which differs a little from that of `compare`.

    Raises:
        InvalidInputError: There are no photos, `fdr` is no rate, or over 20 million pairs look alike.
        ModelError: The calibration or a saved template belongs to another model.
    """
    fdr, method = check_rate(fdr, "fdr"), search_method()
    rates = calibration_for(method, calibration)
    listing = listed_photos(photos, exclude=exclude)
    found = list(every_face(listing.photos, method, progress))
    faces = [record for each in found if isinstance(each, list) for record in each]
    records = [record for record in faces if record.quality.recognisable]
    passed_over = {"Photos without a face": found.count([]), "Faces too poor to recognise": len(faces) - len(records)}
    notices = (*listing.notices, *(f"{kind}: {count:,}." for kind, count in passed_over.items() if count))
    errors = tuple(str(each) for each in found if not isinstance(each, list))

    first, second, scores, tried = _matching_pairs(records, method, rates, fdr)
    pairs = scores, scoring.qualities_of(records), first, second
    stated = scoring.for_each_pair(rates.false_match_rate, *pairs).clip(min(rates.lowest_measured_rate, DEFAULT_FMR))
    among_strangers = scoring.for_each_pair(replace(rates, relatives_scores=()).false_match_rate, *pairs)
    columns = {
        "verdict": np.broadcast_to(np.array(Verdict.SAME, object), len(scores)),
        "score": scores,
        "false_match_rate": stated,
        "rate_is_bound": among_strangers < stated,
        "likelihood_ratio": scoring.for_each_pair(rates.likelihood_ratio, *pairs),
        "one_picture": scoring.copies_among(records, first, second),
        "reason": np.broadcast_to(np.array("", object), len(scores)),
    }
    return PairTable([record.place for record in records], first, second, columns, tried, errors, notices)


def discoveries(rates: Floats, tried: int, fdr: float) -> Bools:
    """Benjamini and Hochberg's choice among `tried` rates, of which the lowest are given: the most pairs k for which
    the k-th lowest rate is at most fdr * k / tried."""
    ordered = np.sort(rates)
    passing = ordered[ordered * tried <= fdr * np.arange(1, len(rates) + 1)]
    return np.asarray(rates <= passing.max(initial=-1))


def _matching_pairs(
    records: Sequence[FaceRecord], method: SearchMethod, calibration: Calibration, fdr: float
) -> tuple[Ints, Ints, Floats, int]:
    """Both records' numbers and the score of each pair to list, best first, and the number of pairs tried."""
    if len(records) < 2:
        return np.zeros(0, int), np.zeros(0, int), np.zeros(0), 0
    picture, place = _pictures_and_places(records)
    tried = len(records) * (len(records) - 1) // 2 - _pairs_within(picture) + _pairs_within(place)
    floor = float(calibration.threshold(scoring.RATE_MARGIN * DEFAULT_FMR))
    first, second, scores = _pairs_above(scoring.positions_of(records, method), floor)
    qualities = scoring.qualities_of(records)

    rates = scoring.for_each_pair(calibration.false_match_rate, scores, qualities, first, second)
    rates[(picture[first] == picture[second]) & (place[first] != place[second])] = 1
    near = np.flatnonzero(discoveries(rates, tried, scoring.RATE_MARGIN * fdr) & (rates < 1))
    first, second, scores, rates = first[near], second[near], scores[near].astype(np.float64), rates[near]
    doubtful = np.argsort(-rates)[: scoring.MOST_FULL_SCORES]
    full = scoring.full_scores(records, first[doubtful], second[doubtful], method)
    if len(doubtful) < len(scores):
        scores += (full - scores[doubtful]).mean()  # photos from one studio all lose something for their like light
    scores[doubtful] = full

    rates = scoring.for_each_pair(calibration.false_match_rate, scores, qualities, first, second)
    listed = np.flatnonzero(discoveries(rates, tried, fdr) & (rates <= DEFAULT_FMR))
    best = listed[np.argsort(-scores[listed], kind="stable")]
    return first[best], second[best], scores[best], tried


def _pairs_above(positions: Floats, floor: float) -> tuple[Ints, Ints, Floats]:
    """Every pair, the lower number first, whose rough score is at least `floor`."""
    step = _CELLS_AT_ONCE // len(positions) + 1

    def in_rows(top: int) -> tuple[Ints, Ints, Floats]:
        block = rough_score(positions[top : top + step], positions[top:])
        rows, columns = np.divmod(np.flatnonzero(block >= floor), block.shape[1])
        rows, columns = rows[rows < columns].astype(np.int32), columns[rows < columns].astype(np.int32)
        return rows + top, columns + top, block[rows, columns]

    parts, count = [], 0
    for part in map_ordered(in_rows, range(0, len(positions), step)):
        parts.append(part)
        if (count := count + len(part[0])) > MOST_PAIRS:
            raise InvalidInputError(
                f"Over {MOST_PAIRS:,} pairs look alike, which is too many to list. Use `facegraph cluster` instead."
            )
    first, second, scores = map(np.concatenate, zip(*parts, strict=True))
    return first, second, scores


def _pictures_and_places(records: Sequence[FaceRecord]) -> tuple[Ints, Ints]:
    """Numbers that are equal for the faces of one picture, and for one face in a picture that was given twice."""
    pictures = [record.spot.picture if record.spot else record.place.index for record in records]
    places = [(picture, record.place.box) for picture, record in zip(pictures, records, strict=True)]
    numbers: dict[object, int] = {}
    picture, place = ([numbers.setdefault(key, len(numbers)) for key in keys] for keys in (pictures, places))
    return np.array(picture), np.array(place)


def _pairs_within(groups: Ints) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(groups.tolist()).values())
