"""`compare`: from the photos on two sides to one verdict."""

from facegraph._support.files import PathLike
from facegraph.calibration.model import DEFAULT_FMR, Calibration, Verdict, check_rate
from facegraph.comparison.checks import check_copies, check_one_person, check_one_photo, check_support, rivals_disagree
from facegraph.comparison.faces import Photos
from facegraph.comparison.one_photo import judge
from facegraph.comparison.result import Comparison
from facegraph.comparison.sides import Scorer, gather
from facegraph.comparison.words import NEXT_STEPS, stronger_tool
from facegraph.faces.quality import are_comparable
from facegraph.methods import DEFAULT_METHOD, get_method
from facegraph.methods.calibrations import calibration_for
from facegraph.methods.protocol import Method


def compare(
    a: Photos,
    b: Photos,
    *,
    method: str | Method = DEFAULT_METHOD,
    fmr: float = DEFAULT_FMR,
    face_a: int | None = None,
    face_b: int | None = None,
    calibration: Calibration | PathLike | None = None,
) -> Comparison:
    """Tell whether the photos on two sides show the same person.

    Args:
        a, b: A photo, or a list or folder of up to 1,000 photos of one person. A photo is a path, bytes, a binary
            file, a PIL image, an RGB array, a `Face`, or the bytes from `face_template`. Several photos are pooled
            into one score, and `notices` names any that were left out.
        method: "fused", "patches" or "cliques".
        fmr: The share of strangers that may be called "same".
        face_a, face_b: Which of a single photo's faces, counted from 1 in `detect`'s order. Without it, the largest
            is taken if it has twice the area of any other.
        calibration: Your own rates, or their file, in place of the method's.

    Returns:
        A `Comparison`, which is true only if its verdict is "same".

    Raises:
        UnreadableImageError: A named photo cannot be read.
        NoFaceError, SeveralFacesError: A side shows no face, or it is unclear which one is meant.
        InvalidInputError: A setting is out of range, a side is empty or too large, or a saved template is damaged.
        ModelError: The calibration or a saved template belongs to another model or method.
    """
    fmr, chosen = check_rate(fmr), get_method(method)
    scorer = Scorer(chosen, calibration_for(chosen, calibration))
    sides = first, second = gather(a, face_a, "first", scorer), gather(b, face_b, "second", scorer)
    for side in sides:
        check_one_person(side, scorer)
    one_picture, one_photo = check_copies(first, second), check_one_photo(first, second)

    found = scorer.score(first.at(first.counted), second.at(second.counted))
    qualities = found.quality_a, found.quality_b
    verdict, rate, is_bound, reason = judge(scorer.calibration, found.score, *qualities, fmr, bool(one_photo))
    ratio, next_step = float(scorer.calibration.likelihood_ratio(found.score, *qualities)), NEXT_STEPS[verdict]
    orders = (sides, sides[::-1])
    if mixed := [side.place for side, other in orders if rivals_disagree(side, other, verdict, scorer, fmr)]:
        verdict, ratio = Verdict.INCONCLUSIVE, 1.0
        reason = f"The photos on the {mixed[0]} side seem to show more than one person."
        next_step = "Keep only one person's photos on each side, and compare again."
    elif verdict is Verdict.SAME:
        for side, other in orders:
            check_support(side, other, scorer, fmr)
    elif verdict is Verdict.INCONCLUSIVE and not one_photo and are_comparable(*qualities):
        next_step = f"{next_step} {stronger_tool(chosen.name)}".strip()
    return Comparison(
        verdict=verdict,
        score=found.score,
        false_match_rate=rate,
        rate_is_bound=is_bound,
        likelihood_ratio=ratio,
        reason=reason,
        next_step=next_step,
        fmr=fmr,
        notices=(*first.notices, *second.notices, *one_picture, *one_photo),
        faces_a=first.weighted(found.weights_a),
        faces_b=second.weighted(found.weights_b),
        qualities=qualities,
        scorer=chosen,
        calibration=scorer.calibration,
    )
