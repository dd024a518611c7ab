"""Two faces of one photo. They are nearly always two people, and often relatives in the same light."""

import math
from typing import NamedTuple

from facegraph.calibration.model import Calibration, Judgement, Verdict
from facegraph.faces.face import Box, Face
from facegraph.faces.quality import Quality

_SAME_PLACE = 0.25  # of a face's width: how far apart two finds of one face may lie
_STRICTER = 1000  # times the usual rate, for a collage or a mirror to be called "same"


class Spot(NamedTuple):
    """Where a face is. `picture` is equal for the faces of one page of one picture."""

    picture: tuple[str, int]
    box: Box


def spot_of(face: Face | None) -> Spot | None:
    picture = face and (face.picture_id or face.sha256)
    return Spot((picture, face.page), face.box) if face and picture else None


def share_a_photo(a: Spot | None, b: Spot | None) -> bool:
    """Whether they are two faces of one photo, rather than one face or faces of two photos."""
    if a is None or b is None or a.picture != b.picture:
        return False
    middles = [(left + width / 2, top + height / 2) for left, top, width, height in (a.box, b.box)]
    return math.dist(*middles) > _SAME_PLACE * min(a.box.width, b.box.width)


def judge(calibration: Calibration, score: float, a: Quality, b: Quality, fmr: float, one_photo: bool) -> Judgement:
    """The calibration's judgement, but with `one_photo` only a near-certain match is "same"."""
    judgement = calibration.judge(score, a, b, fmr)
    if one_photo and judgement.verdict is Verdict.SAME and calibration.false_match_rate(score, a, b) > fmr / _STRICTER:
        reason = 'The score would be enough for "same", but not between two faces of one photo.'
        return judgement._replace(verdict=Verdict.INCONCLUSIVE, reason=reason)
    return judgement
