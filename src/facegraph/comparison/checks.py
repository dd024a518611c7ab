"""What a score alone would hide: someone else among a person's photos, or one picture on both sides."""

import itertools

import numpy as np

from facegraph._support.arrays import Ints
from facegraph.calibration.model import ORDINARY_FOR_STRANGERS, Verdict
from facegraph.comparison.copies import are_one_picture, thumbnail
from facegraph.comparison.faces import ComparedFace
from facegraph.comparison.one_photo import share_a_photo, spot_of
from facegraph.comparison.sides import Scorer, Side

# These keep the work linear in the number of photos.
_GROUPS_TRIED, _SAMPLE = 8, 12


def check_one_person(side: Side, scorer: Scorer) -> None:
    """Leave out faces that seem to be someone else's than the majority's: one could match in the person's place."""
    clear = [index for index in side.counted if side.faces[index].quality.recognisable]
    if len(side.faces) > 1:
        for index in sorted(set(side.counted) - set(clear)):
            side.remark_on(index, "shows too little of a face to recognise", leave_out=bool(clear))
    if len(clear) < 2:
        return
    main, *others = _matching_groups(side, clear, scorer)
    side.core = main
    has_majority = 2 * len(main) > len(clear)
    for group in others:
        score, own, theirs, *_ = scorer.score(side.at(group), side.at(main))
        if scorer.calibration.false_match_rate(score) < ORDINARY_FOR_STRANGERS:
            continue
        # A poor photo or an age gap may explain a low score, and then the ratio does not speak against one person.
        is_other = scorer.calibration.likelihood_ratio(score, own, theirs) < 1
        rest = "the other photos" if main[1:] else side.faces[main[0]].name
        remark = (
            f"seems to show someone else, as it does not match {rest}"
            if is_other
            else f"does not match {rest}, so check it"
        )
        for index in group:
            side.remark_on(index, remark, leave_out=bool(is_other and has_majority))
        if is_other and not has_majority:
            side.rivals = [*(side.rivals or [main]), group]


def rivals_disagree(side: Side, other: Side, verdict: Verdict, scorer: Scorer, fmr: float) -> bool:
    """Whether `verdict` fails for one of the people that a side without a majority seems to show."""
    found = (scorer.score(side.at(group), other.at(other.counted)) for group in side.rivals)
    return any(scorer.verdict(each, fmr) is not verdict for each in found)


def check_support(side: Side, other: Side, scorer: Scorer, fmr: float) -> None:
    """Remark on the faces that a "same" rests on, if they are not "same" with the rest of their own side."""
    core = [index for index in side.counted if index in side.core]
    if core and (loose := [index for index in side.counted if index not in core]):
        matches = scorer.verdict(scorer.score(side.at(core), other.at(other.counted)), fmr) is Verdict.SAME
        for index in () if matches else loose:
            side.remark_on(index, "decides the verdict, but does not clearly match its own side", leave_out=False)


def check_copies(a: Side, b: Side) -> list[str]:
    """A picture that both sides hold is left out of a side that has others. Otherwise, this returns a notice."""
    pairs = np.array(list(itertools.product(a.counted, b.counted)))
    copies = pairs[_are_copies(a.faces + b.faces, pairs + np.array([0, len(a.faces)]))]
    for side, column in zip((a, b), copies.T, strict=True):
        if len(doubled := sorted(set(column.tolist()))) < len(side.counted):
            for index in doubled:
                side.remark_on(index, "is the same picture as one on the other side", leave_out=True)
            return []
    return ["Both sides are the same picture, or near-copies of it, so their likeness proves nothing."]


def check_one_photo(a: Side, b: Side) -> list[str]:
    """A notice, if the sides hold two faces of one photo."""
    first, second = ([(each.name, spot_of(each.face)) for each in side.at(side.counted)] for side in (a, b))
    return [
        f"{name}: the two sides hold two faces of one photo, which are different people unless it is a collage or "
        "shows a mirror."
        for (name, one), (_, other) in itertools.product(first, second)
        if share_a_photo(one, other)
    ][:1]


def _matching_groups(side: Side, indices: list[int], scorer: Scorer) -> list[list[int]]:
    """Each face joins the first group that it is "same" with, and then small groups get a second try. Largest first."""
    groups = [[index] for index in indices]
    for _ in range(2):
        waiting, groups = sorted(groups, key=len, reverse=True), []
        for group in waiting:
            for known in groups[:_GROUPS_TRIED]:
                if scorer.verdict(scorer.score(side.at(group[:_SAMPLE]), side.at(known[:_SAMPLE]))) is Verdict.SAME:
                    known += group
                    break
            else:
                groups.append(group)
            groups.sort(key=len, reverse=True)
    return groups


def _are_copies(faces: list[ComparedFace], pairs: Ints) -> list[bool]:
    """A saved template has no pixels, and is known only as the very same template."""
    found = are_one_picture([thumbnail(each.face) if each.face else None for each in faces], pairs[:, 0], pairs[:, 1])
    return [
        is_copy
        or ((faces[a].face is None or faces[b].face is None) and np.array_equal(faces[a].template, faces[b].template))
        for is_copy, (a, b) in zip(found.tolist(), pairs.tolist(), strict=True)
    ]
