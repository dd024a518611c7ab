"""Reading a folder of people, and what so many people can support."""

import math
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facegraph._support.arrays import Array, Bools, Ints
from facegraph._support.files import PathLike
from facegraph._support.progress import Progress
from facegraph._support.tables import read_records
from facegraph.errors import InvalidInputError, NoFaceError, SeveralFacesError, UnreadableImageError
from facegraph.faces.choice import choose_face
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality, measured_quality
from facegraph.fitting.samples import CLEAN, FaceSet, Views, describe_people
from facegraph.images.folders import people_in

FEWEST_PEOPLE = 30
_FEWEST_WITH_TWO, _FEWEST_PHOTOS = 20, 80  # photos counted up to three a person
ENOUGH_PEOPLE = 100
_MOST_PEOPLE, _MOST_PHOTOS, _MOST_A_PERSON = 3000, 6000, 10
_DEGRADED_PHOTOS = 400
_COLUMNS = {"person": ("name", "folder", "id", "subject", "identity"), "group": ("groups", "category")}


@dataclass(frozen=True, eq=False)
class People:
    """`views` number the people by their place in `names`. `groups` gives each group's numbers."""

    names: list[str]
    views: Views
    groups: dict[str, Ints]
    notices: list[str]
    unreadable: list[str]

    @property
    def found(self) -> Ints:
        return np.unique(self.views[CLEAN].person)


def supported_rate(people: int) -> float:
    """The rule of three. Pairs of people count, not pairs of photos: two look-alikes match in all their photos."""
    return min(3 / max(math.comb(people, 2), 1), 1.0)


def read_people(
    folder: PathLike,
    groups: PathLike | Mapping[str, str] | None,
    describe: Callable[[Face], Array],
    degrade: bool,
    progress: Progress,
    quality_of: Callable[[Face], Quality] = measured_quality,
) -> People:
    everyone = people_in(folder)
    _check_enough(folder, [len(photos) for photos in everyone.values()], "")
    group_of = {} if groups is None else _read_groups(groups, everyone)
    # A fixed shuffle, so that neither the halves nor a sample follow the alphabet.
    names = sorted(everyone, key=lambda name: zlib.crc32(_folded(name).encode(errors="replace")))[:_MOST_PEOPLE]
    most = min(_MOST_PHOTOS // len(names), _MOST_A_PERSON)
    photos = [_spread(everyone[name], most) for name in names]
    unreadable: list[str] = []
    left_out: dict[str, list[Path]] = {"no face": [], "several faces of like size": []}

    def find_face(photo: Path) -> Face | None:
        try:
            return choose_face(photo).face
        except UnreadableImageError as error:
            unreadable.append(str(error))
        except (NoFaceError, SeveralFacesError) as error:
            left_out["no face" if isinstance(error, NoFaceError) else "several faces of like size"].append(photo)
        return None

    share = _DEGRADED_PHOTOS / sum(map(len, photos)) if degrade else 0
    views = describe_people(photos, describe, share, find_face=find_face, progress=progress, quality_of=quality_of)
    views, copies = _without_copies(views)
    paths = [path for own in photos for path in own]
    left_out["the same picture as another file"] = [paths[photo] for photo in copies]
    notices = [
        f"Left out {len(files):,} of the photos for showing {cause}, such as {min(files)}."
        for cause, files in left_out.items()
        if files
    ]
    counts = Counter(views[CLEAN].person.tolist() if views else [])
    _check_enough(folder, counts.values(), " ".join(["", *notices, *sorted(unreadable)[:1]]))

    group = np.array([group_of.get(name, "") if index in counts else "" for index, name in enumerate(names)], object)
    if group_of and (ungrouped := [names[index] for index in counts if not group[index]]):
        notices.append(f"No group is given for {len(ungrouped):,} of the people, such as {ungrouped[0]}.")
    members = {name: (group == name).nonzero()[0] for name in sorted(set(group) - {""})}
    return People(names, views, members, notices, sorted(unreadable))


def only(views: Views, people: Ints) -> Views:
    return _filtered(views, lambda faces: np.isin(faces.person, people))


def _filtered(views: Views, keep: Callable[[FaceSet], Bools]) -> Views:
    kept = {}
    for name, faces in views.items():
        if len(rows := keep(faces).nonzero()[0]):
            arrays = {field: getattr(faces, field)[rows] for field in ("quality", "person", "photo")}
            kept[name] = replace(faces, values=[faces.values[row] for row in rows.tolist()], **arrays)
    return kept


def _without_copies(views: Views) -> tuple[Views, list[int]]:
    """A copy would pass for a perfect true pair, or for a stranger whom no threshold keeps out."""
    first: dict[int, int] = {}
    described = zip(views[CLEAN].values, views[CLEAN].photo.tolist(), strict=True) if views else ()
    copies = [photo for value, photo in described if first.setdefault(hash(value.tobytes()), photo) != photo]
    return _filtered(views, lambda faces: ~np.isin(faces.photo, copies)), copies


def _spread(photos: list[Path], most: int) -> list[Path]:
    """Evenly through the list, since neighbours tend to come from one occasion."""
    return photos if len(photos) <= most else [photos[index * len(photos) // most] for index in range(most)]


def _check_enough(folder: PathLike, photo_counts: Collection[int], remarks: str) -> None:
    repeated = sum(count > 1 for count in photo_counts)
    photos = sum(min(count, 3) for count in photo_counts)
    if len(photo_counts) < FEWEST_PEOPLE or repeated < _FEWEST_WITH_TWO or photos < _FEWEST_PHOTOS:
        raise InvalidInputError(
            f"{folder}: is too little to calibrate on: {sum(photo_counts):,} usable photos of {len(photo_counts):,} "
            f"people, {repeated} of them with two or more. Give at least {FEWEST_PEOPLE} people a folder of three "
            f"photos each; {ENOUGH_PEOPLE} people are enough for the default rate.{remarks}"
        )


def _read_groups(groups: PathLike | Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    """Each folder's group. Letter case and spacing do not tell people or groups apart."""
    if isinstance(groups, Mapping):
        source, rows = "groups", [("groups", str(person), str(group)) for person, group in groups.items()]
    else:
        records = read_records(groups, _COLUMNS)
        source, rows = str(groups), [(f"{groups}, line {line}", row["person"], row["group"]) for line, row in records]
    listed: dict[str, str] = {}
    spelling: dict[str, str] = {}
    for place, person, group in rows:
        if person and group:
            spelled = spelling.setdefault(_folded(group), group)
            if (earlier := listed.setdefault(_folded(person), spelled)) != spelled:
                raise InvalidInputError(f"{place}: {person} is in both {earlier} and {group}. Keep one group each.")
    if not (matched := {name: listed[_folded(name)] for name in names if _folded(name) in listed}):
        raise InvalidInputError(f"{source}: names none of the people. Use their folders' names, such as {min(names)}.")
    return matched


def _folded(name: str) -> str:
    folded = " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
    return (folded.lstrip("0") or "0") if folded.isdecimal() else folded  # a spreadsheet turns 007 into 7
