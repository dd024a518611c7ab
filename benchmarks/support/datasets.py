"""The public data sets, each split into a part to fit on and a part to report on. docs/accuracy.md has the credits."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from facegraph._support.arrays import Floats
from facegraph._support.tables import read_records
from facegraph.evaluation.lfw import read_lfw_pairs
from facegraph.evaluation.pairs import LabelledPair
from facegraph.images.folders import people_in

BABIES, CHILDREN = "Under 3", "3 to 9"
FAMILIES = "20--Family_Group"
LAST_FITTING_PERSON = 250  # of CFP
_FIRST_REPORTING_FOLD = 5  # of LFW, counted from 0


def lfw_halves(folder: Path) -> tuple[dict[str, list[Path]], dict[str, list[Path]]]:
    """Photos by person: the fitting half (folds 1 to 5, or no fold), and the reporting half (folds 6 to 10)."""
    late = [pair for pair in read_lfw_pairs(folder) if pair.fold >= _FIRST_REPORTING_FOLD]
    reporting = {photo.parent.name for pair in late for photo in (pair.a, pair.b)}
    people = people_in(late[0].a.parent.parent if late else folder)
    return (
        {name: photos for name, photos in people.items() if name not in reporting},
        {name: photos for name, photos in people.items() if name in reporting},
    )


def fairface_labels(folder: Path, split: str) -> list[tuple[Path, str, str]]:
    """Each crop with FairFace's own age and race labels. `split` is "train" or "val"."""
    records = read_records(folder / "labels.csv", {"file": (), "age": (), "race": ()})
    return [
        (folder / row["file"], row["age"], row["race"]) for _, row in records if row["file"].startswith(f"{split}/")
    ]


def fairface_groups(folder: Path, split: str) -> dict[str, list[Path]]:
    """The seven `race` labels for ages 20 and over, babies, and children. Any two crops count as strangers."""
    groups = defaultdict(list)
    for file, age, race in fairface_labels(folder, split):
        if age != "10-19":
            groups[{"0-2": BABIES, "3-9": CHILDREN}.get(age, race)].append(file)
    return dict(sorted(groups.items()))


def cfp_people(folder: Path, reporting: bool) -> list[tuple[list[Path], list[Path]]]:
    """Each person's ten frontal photos and four profiles."""
    people = sorted(path for path in folder.iterdir() if path.name.isdigit())
    return [
        (sorted(person.glob("frontal-*")), sorted(person.glob("profile-*")))
        for person in people
        if (int(person.name) > LAST_FITTING_PERSON) == reporting
    ]


def cfp_pairs(folder: Path) -> list[LabelledPair]:
    """The reporting people, each frontal photo against their own profiles and a stranger's, in folds 5 to 9."""
    people, rng = cfp_people(folder, reporting=True), np.random.default_rng(0)
    return [
        LabelledPair(frontal, profile, other == person, _FIRST_REPORTING_FOLD + person // 20)
        for person, (frontals, _) in enumerate(people)
        for frontal in frontals
        for other in (person, person // 20 * 20 + (person + int(rng.integers(1, 20))) % 20)
        for profile in people[other][1]
    ]


def fiw_families(folder: Path, reporting: bool) -> list[list[list[Path]]]:
    """Families in the Wild: the photos of each member of each family. Every eighth family is for reporting."""
    return [
        [sorted(member.glob("*.jpg")) for member in sorted(family.glob("MID*"))]
        for family in sorted(folder.glob("train/F*"))
        if (int(family.name[1:]) % 8 == 0) == reporting
    ]


def kept_for_calibration(photo: Path) -> bool:
    """WIDER's families and CFP's last 60 fitting people. A descriptor cannot be measured on faces that it learned."""
    if photo.parent.parent.name == "cfp":
        return LAST_FITTING_PERSON - 60 < int(photo.parent.name) <= LAST_FITTING_PERSON
    return photo.parent.name == FAMILIES


def wider_photos(folder: Path, split: str) -> dict[Path, Floats]:
    """The photos at hand, with a row for each of the set's boxes: left, top, width, height, invalid, occlusion."""
    table = loadmat(folder / f"wider_face_split/wider_face_{split}.mat")
    names = ("event_list", "file_list", "face_bbx_list", "invalid_label_list", "occlusion_label_list")
    photos = {}
    for event, *lists in zip(*(table[name][:, 0] for name in names), strict=True):
        for name, *columns in zip(*(each[:, 0] for each in lists), strict=True):
            if (file := folder / f"WIDER_{split}/images" / event[0] / f"{name[0]}.jpg").exists():
                photos[file] = np.column_stack(columns).astype(float)
    return photos


def family_photos(folder: Path, split: str) -> list[Path]:
    """WIDER's family groups. The faces of one photo are different people, often relatives, unless it is a collage."""
    return sorted((folder / f"WIDER_{split}/images" / FAMILIES).glob("*.jpg"))
