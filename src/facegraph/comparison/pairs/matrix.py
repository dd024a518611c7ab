"""`score_matrix`: every photo of one list against every photo of another."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph._support.files import PathLike
from facegraph._support.progress import Progress, silent
from facegraph.calibration.model import Calibration
from facegraph.comparison.faces import Photos, listed_photos
from facegraph.comparison.pairs import scoring
from facegraph.comparison.pairs.records import FaceRecord, label_of, one_face_each
from facegraph.faces.quality import Quality
from facegraph.methods import search_method
from facegraph.methods.calibrations import calibration_for
from facegraph.methods.protocol import SearchMethod, rough_score

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False)
class ScoreMatrix:
    """The scores of `rows` against `columns`, which name the photos. NumPy takes it as its `scores`.

    Attributes:
        scores: rows x columns, float32. They are NaN for a photo that gave no single face.
        errors: Why each such photo gave none.
    """

    scores: Floats = field(repr=False)
    rows: list[str] = field(repr=False)
    columns: list[str] = field(repr=False)
    errors: tuple[str, ...]
    qualities: tuple[Floats, Floats] = field(repr=False)
    calibration: Calibration = field(repr=False)

    @cached_property
    def false_match_rates(self) -> Floats:
        """For each score, the share of strangers that reach it. Beyond the measured ones, it is extrapolated."""
        rates = np.empty_like(self.scores)
        for row, quality in enumerate(self.qualities[0]):
            rates[row] = self.calibration.false_match_rate(self.scores[row], quality, self.qualities[1])
        return np.where(np.isnan(self.scores), self.scores, rates)

    def to_pandas(self) -> pandas.DataFrame:
        """The scores, with the photos' names as index and columns. It needs pandas."""
        import pandas

        return pandas.DataFrame(self.scores, self.rows, self.columns)

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Floats:
        return np.array(self.scores, dtype, copy=copy)


def score_matrix(
    a: Photos,
    b: Photos | None = None,
    *,
    calibration: Calibration | PathLike | None = None,
    progress: Progress = silent,
) -> ScoreMatrix:
    """Score each photo of `a` against each of `b`, or of `a` itself, with the default method.

    Up to 100,000 cells hold the score of `compare`. In a larger matrix only the highest 100,000 do, and the rest hold
    its main part, which differs a little. The matrix takes four bytes a cell.

    Args:
        a, b: A folder, or a list of folders and of anything that `compare` takes as a photo. Each photo gives the face
            that `compare` would take. For every face of a photo, pass the result of `detect`.
        calibration: Your own rates, or their file, for `false_match_rates`.
        progress: Wraps the photos as they are described.

    Raises:
        InvalidInputError: There are no photos.
        ModelError: The calibration or a saved template belongs to another model.
    """
    method = search_method()
    rates = calibration_for(method, calibration)
    lists = [listed_photos(photos).photos for photos in ([a] if b is None else [a, b])]
    found = [one_face_each(photos, method, progress) for photos in lists]
    records = [[each for each in side if isinstance(each, FaceRecord)] for side in found]
    scores = _scores(records[0], records[-1], method)
    if scores.shape != (shape := (len(lists[0]), len(lists[-1]))):
        scored, scores = scores, np.full(shape, np.nan, np.float32)
        scores[np.ix_(*([record.place.index for record in records[side]] for side in (0, -1)))] = scored
    names = [list(map(label_of, photos)) for photos in lists]
    qualities = [
        np.array([each.quality if isinstance(each, FaceRecord) else Quality() for each in side]) for side in found
    ]
    errors = tuple(str(each) for side in found for each in side if not isinstance(each, FaceRecord))
    return ScoreMatrix(scores, names[0], names[-1], errors, (qualities[0], qualities[-1]), rates)


def _scores(rows: Sequence[FaceRecord], columns: Sequence[FaceRecord], method: SearchMethod) -> Floats:
    if not rows or not columns:
        return np.empty((len(rows), len(columns)), np.float32)
    scores = rough_score(scoring.positions_of(rows, method), scoring.positions_of(columns, method))
    first, second = np.divmod(_highest(scores.ravel(), scoring.MOST_FULL_SCORES), len(columns))
    if rows is columns:
        first, second = np.unique(np.sort([first, second], 0), axis=1)
    scores[first, second] = scoring.full_scores([*rows, *columns], first, second + len(rows), method)
    if rows is columns:
        scores[second, first] = scores[first, second]
    return scores


def _highest(values: Floats, count: int) -> Ints:
    """The places of the `count` highest. A sample gives a floor first, as partitioning all would triple the memory."""
    sample = np.sort(values[:: len(values) // (16 * count) + 1])
    above = np.flatnonzero(values >= sample[-count:][0])
    return above[np.argsort(-values[above])[:count]]
