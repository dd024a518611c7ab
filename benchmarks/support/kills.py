"""Killing a program in the middle of each job that writes a gallery, and checking what it leaves."""

import multiprocessing
import os
import random
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from facegraph.gallery import Gallery

FORMAT_1 = Path(__file__).parents[2] / "tests/gallery/orl-format-1.db"
_NAME = "Zebulon Quux"


class Job(NamedTuple):
    """`work` yields a line for each thing that it has done. `check` gets those, and lists what was lost."""

    start: Path | None
    work: Callable[[Path], Iterator[str]]
    check: Callable[[Path, list[str]], list[str]]


class Outcome(NamedTuple):
    kills: int
    half_done: int
    faults: list[str]


def jobs_on(photos: Path, scratch: Path) -> dict[str, Job]:
    """`photos` is a folder with a few photos of each of a few people."""
    indexed, named = scratch / "indexed.db", scratch / "named.db"
    with Gallery(indexed) as gallery:
        gallery.index(photos)
        count, groups = gallery.count_indexed(), gallery.cluster()
        faces = [face.id for group in groups for face in group.faces]
    with Gallery(shutil.copy(indexed, named)) as gallery:
        gallery.label_group(groups[0].number, _NAME)
        gallery.label_group(groups[1].number, "Bystander")
        erased, crop = len(gallery.preview_forget(_NAME).faces), groups[0].faces[0].crop.jpeg[1000:1040]

    def index(path: Path) -> Iterator[str]:
        with Gallery(path) as gallery:
            for photo in sorted(photos.iterdir()):  # a transaction for each, so that kills fall between them too
                yield from (result.file for result in gallery.iter_index(photo))

    def check_index(path: Path, done: list[str]) -> list[str]:
        with Gallery(path) as gallery:
            lost = set(done) - {file for photo in gallery.together() for file in photo.files}
            gallery.index(photos)
            return [*lost, *["resuming gives another count"] * (gallery.count_indexed() != count)]

    def label(path: Path) -> Iterator[str]:
        with Gallery(path) as gallery:
            for face in faces:
                gallery.label(face, f"Person {face}")
                yield str(face)

    def check_label(path: Path, done: list[str]) -> list[str]:
        with Gallery(path) as gallery:
            lost = [face for face in done if gallery.photo(int(face)).name != f"Person {face}"]
            return lost + ["a step is half done"] * (len(gallery.history(len(faces))) != len(gallery.people()))

    def migrate(path: Path) -> Iterator[str]:
        with Gallery(path) as gallery:
            yield "opened"
            gallery.organise()

    def check_migration(path: Path, _: list[str]) -> list[str]:
        with Gallery(path) as gallery:
            held = gallery.photo_counts(), sum(group.size for group in gallery.cluster())
            is_known = gallery.identify(gallery.photos("Ada")[0].face)[0].name == "Ada"
        return [] if held == ({"Ada": 2, "Zoë": 1, "李明": 1}, 3) and is_known else [f"it holds {held}"]

    def forget(path: Path) -> Iterator[str]:
        with Gallery(path) as gallery:
            yield str(gallery.forget(_NAME))

    def check_forget(path: Path, done: list[str]) -> list[str]:
        with Gallery(path) as gallery:
            held = gallery.people(), gallery.count_indexed()
        if held == (["Bystander", _NAME], count) and not done:
            return []
        left = b"".join(file.read_bytes() for file in path.parent.iterdir())
        is_clean = _NAME.encode() not in left and crop not in left
        return [] if held == (["Bystander"], count - erased) and is_clean else [f"it holds {held}, or traces"]

    return {
        "index": Job(None, index, check_index),
        "label": Job(indexed, label, check_label),
        "migration": Job(FORMAT_1, migrate, check_migration),
        "forget": Job(named, forget, check_forget),
    }


def kill_often(job: Job, kills: int, scratch: Path) -> Outcome:
    """Runs that end before their kill do not count. One is `half_done` if it leaves a transaction to roll back."""
    moments, path = random.Random(0), scratch / "killed/gallery.db"
    duration = _run(job, path, None)[2]
    killed, half_done, faults = 0, 0, []
    while killed < kills:
        done, was_killed, taken = _run(job, path, moments.uniform(0, duration))
        duration = duration if was_killed else taken
        killed, half_done = killed + was_killed, half_done + Path(f"{path}-journal").exists()
        faults += job.check(path, done)
        with closing(sqlite3.connect(path)) as connection:
            faults += [row for (row,) in connection.execute("PRAGMA integrity_check") if row != "ok"]
    return Outcome(killed, half_done, faults)


def _run(job: Job, path: Path, lifetime: float | None) -> tuple[list[str], bool, float]:
    """What was reported as done, whether the job was killed, and the seconds that it ran."""
    shutil.rmtree(path.parent, ignore_errors=True)
    path.parent.mkdir()
    if job.start is not None:
        shutil.copy(job.start, path)
    reading, writing = os.pipe()

    def report() -> None:
        for line in job.work(path):
            os.write(writing, f"{line}\n".encode())

    process, started = multiprocessing.get_context("fork").Process(target=report), time.monotonic()
    process.start()
    process.join(lifetime)
    process.kill()
    process.join()
    os.close(writing)
    if process.exitcode not in (0, -9):
        raise RuntimeError(f"The job failed by itself, with exit code {process.exitcode}.")
    with os.fdopen(reading) as lines:
        return lines.read().splitlines(), process.exitcode != 0, time.monotonic() - started
