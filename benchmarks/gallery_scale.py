"""Galleries at scale: enrolling all of LFW, searching a million faces and grouping 150,000.

The million and the 150,000 are synthetic: positions drawn with the spread of real faces, beside real faces' patch maps
and crops. Memory is that of one process, without its workers. It needs about 5 GB of temporary disk space.
"""

import itertools
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph._workers.threads import cores
from benchmarks.support.datasets import lfw_halves
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.gallery import Gallery, plan_enrolment
from facegraph.gallery.records import pack
from facegraph.gallery.store import Store
from facegraph.methods.fused import load_fused

PROBES = 100


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


class Stopwatch:
    def __init__(self) -> None:
        self._started = time.perf_counter(), time.process_time()

    def __str__(self) -> str:
        wall, processor = time.perf_counter() - self._started[0], time.process_time() - self._started[1]
        return f"{wall:.2f} s ({processor:.2f} s of this process's CPU time)"


def apart(work: Callable[..., None], *arguments: object) -> None:
    process = multiprocessing.get_context("spawn").Process(target=work, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(process.exitcode)


def real_pairs(data: Path, count: int) -> list[tuple[Face, Face]]:
    people = [photos for photos in lfw_halves(data / "lfw")[1].values() if len(photos) > 1][:count]
    return [(a, b) for photos in people if (a := central_face(photos[0])) and (b := central_face(photos[1]))]


def synthetic_positions(pairs: list[tuple[Face, Face]], people: Ints) -> Floats:
    """Gaussian, with the real pairs' covariance between people and within one person."""
    first, second = (np.array([load_fused().position(pair[side]) for pair in pairs]) for side in (0, 1))
    random = np.random.default_rng(0)
    within = np.cov((first - second).T) / 2

    def draw(covariance: Floats, count: int) -> Floats:
        variances, axes = np.linalg.eigh(covariance)
        root = (axes * np.sqrt(variances.clip(0))).astype(np.float32)
        return np.asarray(random.standard_normal((count, len(root)), np.float32) @ root.T)

    positions = draw(np.cov(first.T) - within, people.max() + 1)[people] + draw(within, len(people)) + first.mean(0)
    positions[:, -1] = positions[:, -1].clip(first[:, -1].min())
    return np.asarray(positions)


def fill(path: Path, positions: Floats, donors: list[Face], named: bool, complete: Ints) -> None:
    """Only the faces in `complete` get a template. Face n borrows the rest of its row from donor n."""
    records = [pack(face, 1, load_fused()) for face in donors]
    store = Store(path, create=True)
    with store.writing(), store.connection() as connection:
        if named:
            names = ((face + 1, str(face), str(face)) for face in range(len(positions)))
            connection.executemany("INSERT INTO people VALUES (?, ?, ?)", names)
        else:
            files = ((f"/archive/{face}.jpg".encode(), face.to_bytes(32)) for face in range(len(positions)))
            connection.executemany("INSERT INTO files VALUES (?, ?, '')", files)
        connection.executemany(
            "INSERT INTO faces VALUES (NULL, ?, ?, ?, ?, ?, NULL, 1, 0, 0, 99, 99, 0, 1)",
            (
                (face + 1 if named else None, model, position.tobytes(), quality, face.to_bytes(32))
                for face, (position, (*_, (model, _, quality, _))) in enumerate(
                    zip(positions, itertools.cycle(records))
                )
            ),
        )
        for face in complete.tolist():
            rest = records[face % len(records)].description.template[positions.shape[1] :]
            connection.execute(
                "INSERT INTO templates VALUES (?, ?)", (face + 1, np.r_[positions[face], rest].tobytes())
            )
        connection.execute("INSERT INTO crops VALUES (1, ?, ?)", records[0].crop)
    store.close()


def enroll(data: Path, folder: Path) -> None:
    watch, peaks = Stopwatch(), []
    with Gallery(folder / "lfw.db") as gallery:
        entries = plan_enrolment(data / "lfw")
        for done, _ in enumerate(gallery.enroll_all(entries), 1):
            if done in (1000, len(entries) // 2, len(entries)):
                peaks.append(f"{peak_megabytes():.0f} MB after {done:,}")
        print(f"Enrolling {len(entries):,} photos on {cores()} cores: {watch}; peak {', '.join(peaks)}")
        print(f"  {sum(gallery.photo_counts().values()):,} faces, {(folder / 'lfw.db').stat().st_size / 1e6:.0f} MB")
        watch = Stopwatch()
        list(gallery.enroll_all(entries))
        print(f"  again, unchanged: {watch}")
        watch = Stopwatch()
        gallery.forget(entries[0].name)
        print(f"  forgetting one person: {watch}")


def make_million(data: Path, folder: Path) -> None:
    """Real faces lie among the synthetic ones. To save disk space, only a probe's 256 nearest faces have a template."""
    pairs = real_pairs(data, 400)
    positions = synthetic_positions(pairs, np.arange(10**6))
    positions[: len(pairs)] = [load_fused().position(pair[0]) for pair in pairs]
    probes = np.array([load_fused().position(pair[1]) for pair in pairs[:PROBES]])
    squares = np.einsum("ij,ij->i", positions[:, :-1], positions[:, :-1])
    distances = squares + (probes[:, :-1] ** 2).sum(1, keepdims=True) - 2 * probes[:, :-1] @ positions[:, :-1].T
    distances /= positions[:, -1]
    nearest = np.array([row.argpartition(256)[:256] for row in distances])
    np.save(folder / "nearest.npy", nearest)
    fill(folder / "million.db", positions, [pair[0] for pair in pairs], True, np.unique(nearest))


def search(data: Path, folder: Path) -> None:
    fused, probes = load_fused(), [pair[1] for pair in real_pairs(data, 2 * PROBES)[:PROBES]]
    templates = [fused.describe(probe) for probe in probes]
    fused.score(*templates[:2])
    watch = Stopwatch()
    with Gallery(folder / "million.db") as gallery:
        gallery.identify(probes[0])
        print(f"A million faces: opened and first answer in {watch}")
        watch = Stopwatch()
        best = [gallery.identify(probe)[0].candidates[0].name for probe in probes]
        print(f"  {PROBES} faces searched in {watch}; peak {peak_megabytes():.0f} MB")
    store, agree = Store(folder / "million.db"), 0
    for name, template, nearest in zip(best, templates, np.load(folder / "nearest.npy").tolist(), strict=True):
        blobs = [store.value("SELECT template FROM templates WHERE face = ?", face + 1) for face in nearest]
        scores = [fused.score(template, np.frombuffer(blob, template.dtype).copy()) for blob in blobs]
        agree += name == str(nearest[np.argmax(scores)])
    print(f"  best candidate as in an exhaustive NumPy scan with full scores for its 256 nearest: {agree} of {PROBES}")


def make_archive(data: Path, folder: Path) -> None:
    """As in a family's archive, a few people have thousands of faces, and most have one."""
    pairs, ranks = real_pairs(data, 400), np.arange(1, 50_001)
    people = np.random.default_rng(0).choice(len(ranks), 150_000, p=1 / ranks / (1 / ranks).sum())
    donors = [pair[0] for pair in pairs]
    fill(folder / "archive.db", synthetic_positions(pairs, people), donors, False, np.arange(len(people)))


def cluster(_: Path, folder: Path) -> None:
    watch = Stopwatch()
    with Gallery(folder / "archive.db") as gallery:
        groups = gallery.cluster()
        print(f"Grouping {gallery.count_indexed():,} faces: {watch}; peak {peak_megabytes():.0f} MB")
    print(f"  {len(groups):,} groups, the largest of {len(groups[0].faces):,} faces")


def main(data: Path, only: list[str] | None = None) -> None:
    parts: dict[str, list[Callable[[Path, Path], None]]] = {
        "enroll": [enroll],
        "search": [make_million, search],
        "cluster": [make_archive, cluster],
    }
    for part in only or parts:
        with tempfile.TemporaryDirectory() as scratch:
            for step in parts[part]:
                if step is enroll:  # inside a process pool, a batch starts no workers
                    step(data, Path(scratch))
                else:
                    apart(step, data, Path(scratch))
