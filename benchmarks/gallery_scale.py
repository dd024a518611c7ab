"""Galleries at scale, on one core: searching a million faces, grouping 150,000, and the lists of such an archive.

The faces are synthetic: positions drawn with the spread of real ones, beside real faces' patch maps and crops.
`--only` picks among identify, search and group. `--shrink 10` uses a tenth of the faces. It needs 4 GB of disk.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.gallery_clustering import bcubed
from benchmarks.support.datasets import lfw_halves
from benchmarks.support.galleries import Synthesiser, family_of, real_pairs
from facegraph.faces.detection import detect
from facegraph.faces.face import Face
from facegraph.gallery import Gallery
from facegraph.methods import search_method
from facegraph.methods.protocol import quality_of, rough_score, template_of

_PROBES = 100
type Pairs = list[tuple[Face, Face]]


@contextmanager
def timed(what: str, repeats: int = 1) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    seconds = ((time.perf_counter() - wall) / repeats, (time.process_time() - processor) / repeats)
    shown = [f"{each:.2f} s" if seconds[0] >= 0.5 else f"{each * 1000:.2f} ms" for each in seconds]
    print(f"{what}: {shown[0]} ({shown[1]} of CPU time)", flush=True)


def identify(data: Path, pairs: Pairs, folder: Path, shrink: int) -> None:
    """What naming adds to describing, for small photos among 2,000 people."""
    method, synthesiser, people = search_method(), Synthesiser(pairs), np.arange(2000)
    photos = [own[0] for own in lfw_halves(data / "lfw")[1].values()][: 1000 // shrink]
    with Gallery(folder / "known.db") as gallery:
        synthesiser.add(gallery, synthesiser.positions(people, 0), people + 1)
        for number, (known, _) in enumerate(pairs):
            gallery.enroll(f"Real {number}", known)
        gallery.identify(photos[0])
        with timed("Describing a 250 x 250 photo", len(photos)):
            for face in (face for photo in photos for face in detect(photo)):
                template_of(face, method), quality_of(face, method)
        with timed("Naming it among 2,000 people and more", len(photos)):
            for _ in gallery.identify_all(photos):
                pass


def search(_: Path, pairs: Pairs, folder: Path, shrink: int) -> None:
    """Real faces lie among the synthetic ones, and every face is a person. Only those near a probe have a template."""
    method, synthesiser, people = search_method(), Synthesiser(pairs), np.arange(10**6 // shrink)
    positions, probes = synthesiser.positions(people, 0), [probe for _, probe in pairs[:_PROBES]]
    known, sought = (
        np.array([method.position(template_of(pair[side], method)) for pair in pairs[:_PROBES]]) for side in (0, 1)
    )
    positions[:: len(positions) // _PROBES][: len(known)] = known
    scores = rough_score(sought, positions)
    with Gallery(folder / "million.db") as gallery:
        near = {place for row in scores for place in row.argpartition(-500)[-500:].tolist()}
        synthesiser.add(gallery, positions, people + 1, near)
        gallery.identify(probes[0])
    with Gallery(folder / "million.db") as gallery:
        with timed(f"Opening {len(people):,} faces, to the first answer"):
            gallery.identify(probes[0])
        with timed("Naming a face among them", len(probes)):
            for probe in probes:
                gallery.identify(probe)
        found = [gallery._workspace.codes(method).named.nearest(position[None], 1).faces[0, 0] for position in sought]
    exact = scores.argmax(1) + 1
    print(f"  the nearest face is that of an exact scan for {(exact == found).sum()} of {len(probes)} probes")


def group(_: Path, pairs: Pairs, folder: Path, shrink: int) -> None:
    synthesiser, owners, later = Synthesiser(pairs), family_of(150_000 // shrink), family_of(2000, seed=1)
    with Gallery(None) as warm:  # loads the kernels
        synthesiser.add(warm, synthesiser.positions(later, 2), later * 0)
        warm.organise()
    with Gallery(folder / "archive.db") as gallery:
        synthesiser.add(gallery, synthesiser.positions(owners, 0), owners * 0)
        with timed(f"Grouping {len(owners):,} faces"):
            groups = gallery.cluster()
        numbers = {face.id: one.number for one in groups for face in one.faces}
        ids = np.array(list(numbers))
        figures = bcubed(np.array(list(numbers.values())), owners[ids - 1])
        print(f"  {len(groups):,} groups; precision {figures[0]:.3f}, recall {figures[1]:.3f}")
        for one in groups[: 2000 // shrink]:
            gallery.label([face.id for face in one.faces[::2]], f"Person {one.number}")
        with timed(f"Suggesting for {2000 // shrink:,} people at once"):
            gallery.organise()
        with timed("Storing, grouping and suggesting for 1,000 more photos"):
            synthesiser.add(gallery, synthesiser.positions(later, 1), later * 0)
            gallery.organise()
        lists(gallery, groups[0].faces[1].id, f"Person {groups[0].number}")


def lists(gallery: Gallery, face: int, name: str) -> None:
    """For the most photographed person."""
    calls: dict[str, Callable[[], object]] = {
        "A label, and the suggestions after it": lambda: (gallery.label(face, name), gallery.suggestions(limit=100)),
        "Finding a person with few photos": partial(gallery.find, name=gallery.people()[-1]),
        "The groups": partial(gallery.groups, limit=50),
        "The people": gallery.persons,
        "The counts": gallery.counts,
        "A person's faces": partial(gallery.faces_of, name, limit=100),
        "Two people together": partial(gallery.together, [name, gallery.people()[1]], limit=100),
    }
    for what, call in calls.items():
        with timed(what):
            call()


def main(data: Path, only: list[str] | None = None, shrink: int = 1) -> None:
    pairs = real_pairs(data)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for part in (identify, search, group):
        if not only or part.__name__ in only:
            with tempfile.TemporaryDirectory() as scratch:
                part(data, pairs, Path(scratch), shrink)
