"""How much of what `facegraph pairs` lists is false, beside a plain loop, and its time for 20,000 photos.

DATA holds lfw/ and fairface/. The shares are from LFW's reporting half, each photo's central face. Pairs that LFW
labels as two people count as false, although a few of its labels are known to be wrong.
"""

import resource
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

import facegraph
from benchmarks.support.datasets import lfw_halves
from facegraph._workers.threads import cores, map_ordered
from facegraph.calibration.model import DEFAULT_FMR
from facegraph.faces.choice import central_face
from facegraph.images.folders import photo_files

PHOTOS_A_PERSON = 3


def saved(photo: Path) -> bytes | None:
    face = central_face(photo)
    return face and facegraph.face_template(face)


def print_shares(title: str, people: list[list[bytes]]) -> None:
    templates = [template for own in people for template in own]
    person = np.repeat(np.arange(len(people)), [len(own) for own in people])
    wanted = sum(count * (count - 1) // 2 for count in Counter(person.tolist()).values())
    listed = {
        "`pairs`": np.reshape([(row.index_a, row.index_b) for row in facegraph.find_pairs(templates)], (-1, 2)),
        "a plain loop": np.argwhere(np.triu(facegraph.score_matrix(templates).false_match_rates <= DEFAULT_FMR, 1)),
    }
    for label, pairs in listed.items():
        right = np.equal(*person[pairs.astype(int)].T)
        false = f"{(~right).sum():,} ({(~right).sum() / max(len(right), 1):.1%})"
        figures = f"{len(right):,} | {false} | {right.sum() / wanted:.1%}"
        print(f"| {len(templates):,} photos, {title} | {label} | {figures} |", flush=True)


def print_time(photos: list[Path]) -> None:
    described = []

    def stamped(items: Iterable[object], description: str, total: int | None = None) -> Iterator[object]:
        yield from items
        described.append((time.perf_counter(), time.process_time()))

    start = time.perf_counter()
    table = facegraph.find_pairs(photos, progress=stamped)
    rows = table.to_pandas()
    (wall, processor), peak = described[0], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{len(photos):,} photos on {cores()} cores: {wall - start:.0f} s to describe, then "
        f"{time.perf_counter() - wall:.1f} s ({time.process_time() - processor:.1f} s of CPU time) to try "
        f"{table.tried:,} pairs and put {len(rows):,} into pandas; {peak:.0f} MB at the peak"
    )


def main(data: Path, people: int = 3000, timed_photos: int = 20_000) -> None:
    photos = [own[:PHOTOS_A_PERSON] for own in list(lfw_halves(data / "lfw")[1].values())[:people]]
    found = map_ordered(saved, [photo for own in photos for photo in own])
    by_person = ([next(found) for _ in own] for own in photos)
    everyone = [list(filter(None, own)) for own in by_person if any(own)]
    twice = [index for index, own in enumerate(everyone) if len(own) > 1][: len(everyone) // 20]
    print("| Collection | Way | Listed | False | True pairs found |")
    print_shares("one person in 20 twice", [own[: 1 + (index in twice)] for index, own in enumerate(everyone)])
    print_shares(f"up to {PHOTOS_A_PERSON} of a person", everyone)
    if timed_photos:
        print_time(list(photo_files([data / "lfw", data / "fairface"]))[:timed_photos])
