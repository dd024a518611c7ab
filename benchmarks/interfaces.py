"""Every method through the library, the command line and HTTP, and every batch command at two sizes.

DATA holds lfw/; about 4 minutes.

A batch that takes more than ten times as long at ten times the size grows faster than its job.
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx

import facegraph
from benchmarks.speed import FACEGRAPH, large_photos, timed
from benchmarks.support.datasets import lfw_halves
from benchmarks.support.serving import served
from facegraph.methods import DEFAULT_METHOD, METHOD_NAMES

PEOPLE = (80, 800)


def milliseconds(work: Callable[[], object], repeats: int = 5) -> str:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return f"{1000 * min(seconds):.0f}"


def time_pair(client: httpx.Client, a: Path, b: Path, method: str, report: Path | None) -> list[str]:
    def library() -> object:
        result = facegraph.compare(a, b, method=method)
        return report and result.save(report)

    def http() -> object:
        files = {"a": a.read_bytes(), "b": b.read_bytes()}
        route = "/api/compare/report" if report else "/api/compare"
        return client.post(route, files=files, data={"method": method}).raise_for_status()

    command = [*FACEGRAPH, "compare", a, b, "--method", method, *(["--explain", report] if report else [])]
    cli = partial(subprocess.run, command, capture_output=True, check=False)
    return [milliseconds(library), milliseconds(cli, 2), milliseconds(http)]


def time_pairs(small: list[Path], work: Path) -> None:
    large = sorted(large_photos(small, work / "large").iterdir())
    print("ms a pair: library | command line | HTTP at 250x250, then the same at 12 megapixels")
    with (
        served("--gallery", work / "served.db") as server,
        httpx.Client(
            base_url=f"http://{server.address}", headers=server.headers, timeout=60, trust_env=False
        ) as client,
    ):
        for method, report in [*((method, None) for method in METHOD_NAMES), (DEFAULT_METHOD, work / "why.html")]:
            times = [cell for a, b in (small, large) for cell in time_pair(client, a, b, method, report)]
            print(f"{method}{' with the report' if report else ''}", *times, sep=" | ", flush=True)


def time_batches(people: dict[str, list[Path]], work: Path) -> dict[str, float]:
    folder, gallery, name = work / "people", work / "gallery.db", next(iter(people))
    for person, photos in people.items():
        (folder / person).mkdir(parents=True)
        for photo in photos[:2]:
            shutil.copyfile(photo, folder / person / photo.name)
    commands = {
        "detect": ["detect", folder],
        "enroll": ["enroll", gallery, folder],
        "enroll, again": ["enroll", gallery, folder],
        **{f"identify --method {each}": ["identify", gallery, folder, "--method", each] for each in METHOD_NAMES},
        "index": ["index", gallery, folder],
        "find": ["find", gallery, "--name", name],
        "pairs": ["pairs", folder],
        "suggestions": ["suggestions", gallery],
        "xmp": ["xmp", gallery],
        "cluster": ["cluster", gallery],
        "people": ["people", gallery],
        "forget": ["forget", gallery, name, "--yes"],
        "evaluate folder": ["evaluate", "folder", folder],
        "calibrate": ["calibrate", folder],
    }
    return {label: timed(*FACEGRAPH, *command, cores=2).seconds for label, command in commands.items()}


def main(data: Path) -> None:
    people = [(name, photos) for half in lfw_halves(data / "lfw")[::-1] for name, photos in half.items() if photos[1:]]
    with tempfile.TemporaryDirectory() as folder:
        time_pairs(people[0][1][:2], Path(folder))
        usual, tenfold = (time_batches(dict(people[:count]), Path(folder, str(count))) for count in PEOPLE)
    print(f"seconds on two cores, start included: {2 * PEOPLE[0]} photos | {2 * PEOPLE[1]} photos")
    for label, seconds in usual.items():
        print(f"{label} | {seconds:.1f} | {tenfold[label]:.1f}")
