"""facegraph beside face_recognition: the same photos, in one run, on the same cores.

DATA holds lfw/, wider/ and animals_val/. PEER_PYTHON has face_recognition on conda-forge's dlib. Each side runs as its
command line, in a process of its own on one core, start-up included. Linux only, with GNU time.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps
from scipy.ndimage import gaussian_filter

from benchmarks.support.datasets import lfw_halves, wider_photos

FACEGRAPH = [str(Path(sys.executable).with_name("facegraph"))]
CORES = sorted(os.sched_getaffinity(0))
_OWN_SETTINGS = ("OPENBLAS", "OMP", "PYTHON")
KNOWN, PROBES = 100, 900


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(*command: object, cores: int = 1, repeats: int = 1) -> Run:
    """The fastest of some runs. Python's and the libraries' settings are left at their defaults."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_OWN_SETTINGS)}
    # GNU time, since a child's own count of its peak memory starts from this process's.
    pinned = ["taskset", "-c", ",".join(map(str, CORES[:cores])), "time", "-f", "%M", *map(str, command)]
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run(pinned, env=environment, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{command} failed: {done.stderr}")
        runs.append(Run(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024, done.stdout))
    return min(runs)


def in_turns(ours: list[object], theirs: list[object], turns: int = 2) -> tuple[Run, Run]:
    """Each side's fastest run. Taking turns shares out whatever else slows the machine."""
    our_runs, their_runs = zip(*((timed(*FACEGRAPH, *ours), timed(*theirs)) for _ in range(turns)), strict=True)
    return min(our_runs), min(their_runs)


def report(work: str, ours: Run, theirs: Run) -> None:
    print(
        f"{work}: {ours.seconds:.2f} s, {ours.megabytes:.0f} MB against {theirs.seconds:.2f} s, "
        f"{theirs.megabytes:.0f} MB: {theirs.seconds / ours.seconds:.1f}x",
        flush=True,
    )


def copied(photos: dict[str, Path], folder: Path) -> Path:
    folder.mkdir()
    for name, photo in photos.items():
        shutil.copyfile(photo, folder / f"{name}.jpg")
    return folder


def naming(peer: Path, known: Path, probes: Path, turns: int) -> None:
    ours, theirs = in_turns(["identify", known, probes], [peer, known, probes], turns)
    report(f"{KNOWN} known people and {PROBES} photos of 250x250, to names", ours, theirs)
    our_names = re.findall(r"^(.*?): (?:face \d+: )?(\S+) \(score", ours.output, re.MULTILINE)
    their_names = [tuple(line.split(",")) for line in theirs.output.splitlines() if line.startswith(str(probes))]
    for side, names in (("facegraph", our_names), ("face_recognition", their_names)):
        given = [(file, name) for file, name in names if name not in ("unknown_person", "no_persons_found")]
        right = {file for file, name in given if Path(file).stem[:-5] == name}
        wrong = {file for file, name in given if Path(file).stem[:-5] != name}
        print(f"  {side}: {len(right)} photos got the right name, {len(wrong)} a wrong one")


def large_photos(photos: list[Path], folder: Path) -> Path:
    """12-megapixel JPEGs with real detail: each is one real photo enlarged, plus the fine texture of sixteen others."""
    folder.mkdir()
    tiles = [np.asarray(Image.open(photo).convert("L").resize((1000, 750)), np.float32) for photo in (photos * 16)[:16]]
    mosaic = np.block([tiles[row : row + 4] for row in range(0, 16, 4)])
    texture = (mosaic - gaussian_filter(mosaic, 1))[..., None]
    for photo in photos:
        enlarged = np.asarray(ImageOps.fit(Image.open(photo).convert("RGB"), (4000, 3000)))
        Image.fromarray((enlarged + texture).clip(0, 255).astype(np.uint8)).save(folder / photo.name, quality=92)
    return folder


def main(data: Path, peer_python: Path, turns: int = 2, small_only: bool = False) -> None:
    peer = peer_python.with_name("face_recognition")
    people = [photos for photos in lfw_halves(data / "lfw")[1].values() if len(photos) > 2]
    wider = list(wider_photos(data / "wider", "val"))
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        known = copied({photos[0].parent.name: photos[0] for photos in people[:KNOWN]}, work / "known")
        asked = [photo for photos in people for photo in photos[1:3]][:PROBES]
        asked += [photo for photos in people for photo in photos[3:6]][: PROBES - len(asked)]
        one = copied({"one": people[0][0]}, work / "one")
        single = copied({"single": people[0][1]}, work / "single") / "single.jpg"
        report("One pair from a cold process", *in_turns(["compare", one / "one.jpg", single], [peer, one, single], 5))
        naming(peer, known, copied({photo.stem: photo for photo in asked}, work / "probes"), turns)
        enrolled = {path.stem for path in known.iterdir()}
        print(f"  {sum(photo.parent.name in enrolled for photo in asked)} photos show a known person")
        if small_only:
            return
        animals = sorted((data / "animals_val").rglob("*.jpg"))
        for title, photos in (
            ("of WIDER's validation photos", copied({photo.stem: photo for photo in wider[::2]}, work / "wider")),
            ("photos of cats and dogs", copied({photo.stem: photo for photo in animals}, work / "animals")),
            ("photos of 12 megapixels", large_photos(wider[::6], work / "large")),
        ):
            runs = in_turns(["identify", one, photos], [peer, one, photos], turns)
            report(f"{len(list(photos.iterdir()))} {title}, to names", *runs)
