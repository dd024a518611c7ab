"""How often a verdict is wrong: for ruined photos, within demographic groups, and within families.

DATA holds lfw/, fairface/, wider/ and fiw/. Only their reporting parts are read, and all settings are the defaults.
"""

from functools import partial
from pathlib import Path

import numpy as np

import facegraph
from benchmarks.support.datasets import fairface_groups, family_photos, fiw_families, lfw_halves
from benchmarks.support.ruins import SEEN, UNSEEN
from facegraph.calibration.model import DEFAULT_FMR
from facegraph.faces.quality import YOUNG
from facegraph.fitting.samples import (
    CLEAN,
    FaceSet,
    Pairs,
    describe_people,
    pairs_within_photos,
    score_pairs,
    stranger_pairs,
    true_pairs,
)
from facegraph.methods import DEFAULT_METHOD, get_method
from facegraph.methods.protocol import Method, quality_of

_PHOTOS_A_MEMBER = 5


def verdicts(method: Method, pairs: Pairs) -> tuple[int, int, int]:
    """How many of the pairs are "same" and "different", and how many there are."""
    scored = score_pairs(method, pairs)
    same = method.calibration.false_match_rate(*scored) <= DEFAULT_FMR
    return int(same.sum()), int((~same & method.calibration.is_different(*scored)).sum()), len(same)


def family_faces(photos: list[Path], method: Method) -> FaceSet:
    rows = [
        (method.describe(face), quality_of(face, method), number)
        for number, photo in enumerate(photos)
        for face in facegraph.detect(photo)
    ]
    templates, qualities, numbers = zip(*rows, strict=True)
    return FaceSet(templates, np.array(qualities), np.arange(len(rows)), np.array(numbers))


def print_families(folder: Path, method: Method) -> None:
    """Families in the Wild has photos from all through its people's lives, and some under the wrong name."""
    families = fiw_families(folder, reporting=True)
    members = [member[:_PHOTOS_A_MEMBER] for family in families for member in family]
    faces = describe_people(members, method.describe, 0, quality_of=partial(quality_of, method=method))[CLEAN]
    family = np.repeat(np.arange(len(families)), list(map(len, families)))[faces.person]
    kin = (family[:, None] == family) & (faces.person[:, None] < faces.person)
    own = true_pairs(faces, faces)
    gap = abs(faces.quality[own.a, YOUNG] - faces.quality[own.b, YOUNG]) > 0.3
    for title, pairs in (
        ("two members of one family", Pairs(faces, faces, *kin.nonzero())),
        ("one person", own),
        ("one person, seeming a child in one photo only", Pairs(faces, faces, own.a[gap], own.b[gap])),
    ):
        same, different, tried = verdicts(method, pairs)
        print(f"FIW, {title}: {same / tried:.2%} same, {different / tried:.2%} different, of {tried:,} pairs")


def main(data: Path, method: str = DEFAULT_METHOD, people: int = 300, pairs: int = 8000) -> None:
    scorer = get_method(method)
    describe = partial(describe_people, describe=scorer.describe, quality_of=partial(quality_of, method=scorer))
    chosen = [photos[:2] for photos in lfw_halves(data / "lfw")[1].values() if len(photos) > 1][:people]
    ruined = describe([photos[:1] for photos in chosen], degradations=SEEN | UNSEEN)
    other = describe([photos[1:] for photos in chosen], degraded_share=0)[CLEAN]
    print(
        f"{len(chosen)} people. Found | against another, clean photo: same | different | strangers, both ruined: same"
    )
    for name, faces in ruined.items():
        _, a, b = np.intersect1d(faces.person, other.person, return_indices=True)
        same, different, _ = verdicts(scorer, Pairs(faces, other, a, b))
        wrong, _, tried = verdicts(scorer, stranger_pairs(faces, faces, pairs))
        shares = (f"{count / len(chosen):.1%}" for count in (len(faces.person), same, different))
        print(
            f"  {name + ' (unseen)' * (name in UNSEEN):20}",
            *shares,
            f"{wrong / max(tried, 1):.2%} of {tried:,}",
            sep=" | ",
        )

    print("FairFace validation, strangers within a group: same | different | pairs")
    for name, photos in fairface_groups(data / "fairface", "val").items():
        faces = describe([[photo] for photo in photos], degraded_share=0)[CLEAN]
        same, different, tried = verdicts(scorer, stranger_pairs(faces, faces, 4 * pairs))
        print(f"  {name:20} | {same / tried:.3%} | {different / tried:.0%} | {tried:,}", flush=True)

    same, _, tried = verdicts(scorer, pairs_within_photos(family_faces(family_photos(data / "wider", "val"), scorer)))
    print(f"Members of one family photo, as if from two photos: {same / tried:.2%} of {tried:,} pairs are the same")
    print_families(data / "fiw", scorer)
