"""The faces that every shipped number is fitted on. They are found once, and each fit describes them in its own way."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import facegraph
from benchmarks.support.datasets import cfp_people, fairface_groups, family_photos, kept_for_calibration, lfw_halves
from facegraph._support.arrays import Pixels
from facegraph.calibration.model import Calibration
from facegraph.calibration.pairs import joined
from facegraph.evaluation.lfw import read_lfw_pairs
from facegraph.evaluation.yale import yale_split
from facegraph.faces.degradation import DEGRADATIONS, Degradation
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality, measured_quality
from facegraph.fitting.rates import fit_calibration
from facegraph.fitting.samples import (
    CLEAN,
    FaceSet,
    Views,
    condition_pairs,
    describe_people,
    pairs_within_photos,
    score_pairs,
    stranger_pairs,
    true_pairs,
)
from facegraph.methods.protocol import Method
from training.ruins import overlaid, ruined

FITTED_ON = "LFW's fitting half, FairFace's training crops, CFP's profiles and WIDER's families, also with drawn flaws"
_BANK_A_GROUP, _BANK_FROM_LFW, _STRANGERS_A_GROUP = 440, 840, 500
_PHOTOS_A_PERSON, _FACES_A_FAMILY = 5, 60


def _on_the_middle(ruin: Callable[[Pixels, np.random.Generator], Pixels]) -> Degradation:
    def degrade(pixels: Pixels, _: Face, rng: np.random.Generator) -> Pixels:
        side = min(pixels.shape[:2])
        top, left = ((length - side) // 2 for length in pixels.shape[:2])
        return ruin(np.ascontiguousarray(pixels[top : top + side, left : left + side]), rng)

    return degrade


# A double exposure stands alone, as it most often passes for a clear face.
RUINS = {"ruined": _on_the_middle(ruined), "doubly exposed": _on_the_middle(overlaid)}
_CONDITIONS = DEGRADATIONS | RUINS


@dataclass(frozen=True)
class Material:
    """`people` and `profiles` have identities. In `groups` every face counts as a person. Nobody is also in `bank`."""

    people: Views
    profiles: Views
    groups: dict[str, Views]
    studio: Views
    families: Views
    bank: Views

    def changed(self, change: Callable[[Views], Views]) -> Material:
        fields = {name: change(views) for name, views in vars(self).items() if name != "groups"}
        return Material(**fields, groups={name: change(views) for name, views in self.groups.items()})

    def described(self, describe: Callable[[Face], Any]) -> Material:
        """With what `describe` makes of each face in its place, and the face's measured quality."""

        def one(faces: FaceSet) -> FaceSet:
            qualities = np.array([measured_quality(face) for face in faces.values])
            return replace(faces, values=[describe(face) for face in faces.values], quality=qualities)

        return self.changed(lambda views: {name: one(faces) for name, faces in views.items()})

    def without_bank(self) -> Material:
        return replace(self, bank={})


def gather(data: Path, share: float = 1.0) -> Material:
    """`share` takes only that much of each set, for a quick trial."""

    def find(people: list[list[Path]], degraded: float = 0) -> Views:
        return describe_people(
            _part(people, share), lambda face: face, degraded, _CONDITIONS, quality_of=lambda _: Quality()
        )

    fitting, rng = lfw_halves(data / "lfw")[0], np.random.default_rng(0)
    paired = {photo.parent.name for pair in read_lfw_pairs(data / "lfw") for photo in (pair.a, pair.b)}
    repeated = [photos[:_PHOTOS_A_PERSON] for photos in fitting.values() if len(photos) > 1]
    bank = [photos for name, photos in fitting.items() if name not in paired and len(photos) == 1][:_BANK_FROM_LFW]
    groups = {}
    for name, photos in fairface_groups(data / "fairface", "train").items():
        crops, in_bank = [[photo] for photo in photos], min(_BANK_A_GROUP, len(photos) // 2)
        bank += crops[:in_bank]
        groups[name] = find(crops[in_bank:][:_STRANGERS_A_GROUP], 0.06)
    cfp = [person for person in cfp_people(data / "cfp", reporting=False) if kept_for_calibration(person[0][0])]
    frontal, turned = (find([person[side] for person in cfp])[CLEAN] for side in (0, 1))
    references, probes = yale_split(data / "yale")
    return Material(
        people=find([repeated[index] for index in rng.permutation(len(repeated))], 0.22),
        profiles={CLEAN: frontal, "profile": replace(turned, photo=turned.photo + frontal.photo.max() + 1)},
        groups=groups,
        studio=find([[*references[name], *probes[name]] for name in references]),
        families={CLEAN: _families(_part(family_photos(data / "wider", "train"), share))},
        bank=find([bank[index] for index in rng.permutation(len(bank))]),
    )


def _part(items: list[Any], share: float) -> list[Any]:
    return items[: max(round(len(items) * share), 15)]


def _families(photos: list[Path]) -> FaceSet:
    found = [
        (number, face) for number, photo in enumerate(photos) for face in facegraph.detect(photo)[:_FACES_A_FAMILY]
    ]
    numbers, faces = zip(*found, strict=True)
    return FaceSet(faces, np.zeros((len(faces), len(Quality._fields))), np.arange(len(faces)), np.array(numbers))


def calibrate_method(method: Method, material: Material, pairs_a_group: int) -> Calibration:
    """Rates that hold within each group and under each condition. `material` holds the method's templates."""

    def strangers(first: FaceSet, second: FaceSet, most: int) -> Any:
        return score_pairs(method, stranger_pairs(first, second, most))

    people, groups = material.people, list(material.groups.values())
    labelled = [strangers(people[CLEAN], people[CLEAN], 4 * pairs_a_group)]
    # Fifteen people from one studio show how much alike light adds, but are too few to show a tail.
    others = [strangers(views[CLEAN], views[CLEAN], pairs_a_group) for views in [*groups, material.studio]]
    others += [strangers(*sets, pairs_a_group // 4) for sets in condition_pairs(material.profiles)[1:]]
    for name in list(people)[1:]:
        having = [
            (views, pairs_a_group // (5 if views is people else 80)) for views in [people, *groups] if name in views
        ]
        others += [
            joined(strangers(views[name], views[second], most) for views, most in having) for second in (CLEAN, name)
        ]
    same = [true_pairs(*sets) for sets in condition_pairs(people)]
    same.append(true_pairs(material.profiles[CLEAN], material.profiles["profile"], most_a_person=40))
    return fit_calibration(
        method.name,
        method.key,
        labelled,
        [score_pairs(method, pairs) for pairs in same],
        FITTED_ON,
        unlabelled=others,
        relatives=score_pairs(method, pairs_within_photos(material.families[CLEAN])),
    )
