"""Grouping at its defaults: LFW's reporting half, WIDER's family photos, babies and blurred strangers.

It also counts the decisions that a user needs to name LFW's people. `--people N` takes only so many, for a quick run.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from benchmarks.support.datasets import BABIES, fairface_groups, family_photos, lfw_halves
from benchmarks.support.galleries import add_readings, central_reading, read_people
from facegraph._support.arrays import Ints
from facegraph._workers.threads import map_ordered
from facegraph.gallery import Gallery, Group, StoredFace
from facegraph.gallery.describing import Reading, read_faces
from facegraph.methods import search_method

_WELL_PHOTOGRAPHED = 5
_GOAL = 0.95
_A_SCREEN = 50  # suggestions


def bcubed(groups: Ints, people: Ints) -> tuple[float, float, float]:
    """Precision, recall and F1 (Bagga and Baldwin's measure)."""

    def sizes(labels: Ints) -> Ints:
        _, places, counts = np.unique(labels, return_inverse=True, return_counts=True)
        return counts[places]

    both = sizes(groups * (people.max() + 1) + people)
    precision, recall = float((both / sizes(groups)).mean()), float((both / sizes(people)).mean())
    return precision, recall, 2 * precision * recall / (precision + recall)


def report_lfw(faces: Sequence[tuple[str, Reading]]) -> None:
    print("| LFW, indexed | Faces | Precision | Recall | F1 |")
    for runs in (10, 1):
        with Gallery(None) as gallery:
            truth: dict[int, str] = {}
            for part in np.array_split(np.arange(len(faces)), runs):
                photos = add_readings(gallery, (faces[place][1] for place in part))
                truth |= {photo: faces[place][0] for photo, place in zip(photos, part, strict=True)}
                gallery.organise()
            stored = [face for photo in gallery.together() for face in photo.faces]
            people = np.unique([truth[face.photo] for face in stored], return_inverse=True)[1]
            figures = (f"{figure:.3f} |" for figure in bcubed(np.array([face.group for face in stored]), people))
            print(f"| in {runs} run{'s' * (runs > 1)} | {len(stored):,} |", *figures, flush=True)
            if runs == 1:
                report_effort(gallery, truth)


def report_effort(gallery: Gallery, truth: dict[int, str]) -> None:
    """A careful user who knows only the well-photographed people, and never accepts a wrong name.

    They stop when 95% of those people, and of their faces, have a name.
    They name groups, largest first, then answer suggestions, surest first, then name what is left. Naming or passing
    over a group is one decision, and so is each wrong face that they must pick out of one, and each answer.
    """
    sizes = Counter(truth.values())
    wanted = {name for name, size in sizes.items() if size >= _WELL_PHOTOGRAPHED}
    goal, total = _GOAL * sum(sizes[name] for name in wanted), sum(sizes[name] for name in wanted)
    decisions: Counter[str] = Counter()

    def is_done() -> bool:
        counts = gallery.counts()
        return counts.confirmed >= goal and counts.people >= _GOAL * len(wanted)

    def name_groups(groups: Iterable[Group]) -> None:
        for number in (group.number for group in groups):
            if is_done() or not (faces := gallery.group(number).faces):
                continue
            [(name, _)] = Counter(truth[face.photo] for face in faces).most_common(1)
            decisions["groups named" if name in wanted else "groups passed over"] += 1
            if name in wanted:
                own = [face.id for face in faces if truth[face.photo] == name]
                decisions["wrong faces picked out"] += len(faces) - len(own)
                gallery.label(own, name)

    def answer(faces: Sequence[StoredFace]) -> None:
        right = [(face.id, face.suggested or "") for face in faces if truth[face.photo] == face.suggested]
        wrong = [(face.id, face.suggested or "") for face in faces if truth[face.photo] != face.suggested]
        decisions.update({"suggestions confirmed": len(right), "suggestions rejected": len(wrong)})
        gallery.review(right, wrong)

    for smallest in (_WELL_PHOTOGRAPHED, 4, 3, 2, 1):
        name_groups(gallery.groups(min_size=smallest, sample=0))
        while not is_done() and (shown := gallery.suggestions(limit=_A_SCREEN).items):
            answer(shown)
    named = [face for name in gallery.people() for face in gallery.photos(name)]
    print(f"Naming {len(named):,} of the {total:,} faces of {len(wanted):,} people who have five or more photos:")
    wrong = sum(truth[face.photo] != face.name for face in named)
    print(f"  {len(gallery.people()):,} people have a name, and {wrong} names are wrong")
    print(f"  {decisions.total():,} decisions:", ", ".join(f"{count:,} {kind}" for kind, count in decisions.items()))


def groups_of(readings: Iterable[object]) -> list[Group]:
    with Gallery(None) as gallery:
        add_readings(gallery, (reading for reading in readings if isinstance(reading, Reading)))
        return gallery.cluster()


def report_shared(label: str, groups: Sequence[Group]) -> None:
    shared, faces = sum(group.size for group in groups if group.size > 1), sum(group.size for group in groups)
    print(f"{label} that share a group: {shared / faces:.1%} ({shared} of {faces})", flush=True)


def main(data: Path, people: int | None = None) -> None:
    reporting = dict(list(lfw_halves(data / "lfw")[1].items())[:people])
    report_lfw(read_people(reporting))

    read = partial(read_faces, search_method().key, True)
    families = [
        one for one in groups_of(map_ordered(read, family_photos(data / "wider", "val")[:people])) if one.size > 1
    ]
    twice = sum(len({face.photo for face in group.faces}) < group.size for group in families)
    print(f"Groups of WIDER's family photos that hold two faces of one photo: {twice} of {len(families)}")
    print(f"  {sum(group.size for group in families)} of their faces are in a group with another")

    babies = fairface_groups(data / "fairface", "val")[BABIES][:people]
    report_shared("Babies", groups_of(map_ordered(central_reading, babies)))
    crops = [Image.open(photos[0]).crop((45, 35, 205, 215)) for photos in list(reporting.values())[:200]]
    for radius in (4, 7):
        blurred = (crop.filter(ImageFilter.GaussianBlur(radius)) for crop in crops)
        report_shared(f"Strangers blurred by {radius} pixels", groups_of(map_ordered(read, blurred)))
