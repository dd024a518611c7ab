"""facegraph beside face_recognition: the same photos, in one run, on the same cores.

DATA holds lfw/. PEER_PYTHON has face_recognition on conda-forge's dlib, and LBPH_PYTHON opencv-contrib. GROUP_PHOTOS
is a folder of them. Each side runs as its command line, in a process of its own. Linux only; about 20 minutes.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.support.datasets import lfw_halves
from facegraph.images.folders import photo_files

FACEGRAPH = [str(Path(sys.executable).with_name("facegraph"))]
HERE = Path(__file__).parent
CORES = sorted(os.sched_getaffinity(0))
_OWN_SETTINGS = ("OPENBLAS", "OPENCV", "PYTHON")
KNOWN, PROBES, LARGE, GROUP_COPIES = 100, 900, 100, 30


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


def naming(peer: Path, known: Path, probes: Path) -> None:
    ours, theirs = in_turns(["identify", known, probes, "--json"], [peer, known, probes])
    report(f"{KNOWN} known people and {PROBES} photos of 250x250, to names", ours, theirs)
    our_names = [(row["file"], row.get("name")) for row in map(json.loads, ours.output.splitlines())]
    their_names = [tuple(line.split(",")) for line in theirs.output.splitlines() if line.startswith(str(probes))]
    for side, names in (("facegraph", our_names), ("face_recognition", their_names)):
        given = [(file, name) for file, name in names if name not in (None, "unknown_person", "no_persons_found")]
        right = {file for file, name in given if Path(file).stem[:-5] == name}
        wrong = {file for file, name in given if Path(file).stem[:-5] != name}
        print(f"  {side}: {len(right)} photos got the right name, {len(wrong)} a wrong one")


def large_photos(portraits: list[Path], folder: Path) -> Path:
    """12-megapixel JPEGs, each with one enlarged face, and grain for a camera's file size."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    for portrait in portraits:
        canvas = Image.open(portrait).crop((0, 0, 250, 30)).resize((4000, 3000))
        canvas.paste(Image.open(portrait).resize((1500, 1500)), (1200, 700))
        grainy = (np.asarray(canvas) + rng.normal(0, 4, (3000, 4000, 1))).clip(0, 255).astype(np.uint8)
        Image.fromarray(grainy).save(folder / portrait.name, quality=92)
    return folder


def group_recall(peer_python: Path, groups: Path, work: Path) -> None:
    photos = list(photo_files([groups]))
    (work / "groups.txt").write_text("\n".join(map(str, photos)), encoding="utf-8")
    timed(peer_python, HERE / "support/peer_worker.py", work / "groups.txt", work / "groups.npz")
    theirs = np.load(work / "groups.npz")
    ours = [
        row for row in map(json.loads, timed(*FACEGRAPH, "detect", groups, "--json").output.splitlines()) if row["box"]
    ]
    shared = sum(
        any(
            row["file"] == str(photos[photo]) and (abs(row["landmarks"][2] - box[:2] - box[2:] / 2) < box[2:] / 2).all()
            for row in ours
        )
        for photo, box in zip(theirs["photo"], theirs["box"], strict=True)
    )
    print(f"  {len(photos)} photos: {len(ours)} faces found, among them {shared} of the peer's {len(theirs['box'])}")


def main(data: Path, peer_python: Path, groups: Path, lbph_python: Path | None = None) -> None:
    peer = peer_python.with_name("face_recognition")
    people = [photos for photos in lfw_halves(data / "lfw")[1].values() if len(photos) > 2]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        known = copied({photos[0].parent.name: photos[0] for photos in people[:KNOWN]}, work / "known")
        asked = [photo for photos in people for photo in photos[1:3]][:PROBES]
        asked += [photo for photos in people for photo in photos[3:6]][: PROBES - len(asked)]
        probes = copied({photo.stem: photo for photo in asked}, work / "probes")
        one = copied({"one": people[0][0]}, work / "one")
        single = copied({"single": people[0][1]}, work / "single") / "single.jpg"

        report("One call from a cold process", *in_turns(["compare", one / "one.jpg", single], [peer, one, single], 10))
        print(f"--help: {timed(*FACEGRAPH, '--help', repeats=5).seconds:.2f} s")
        naming(peer, known, probes)
        enrolled = {path.stem for path in known.iterdir()}
        print(f"  {sum(photo.parent.name in enrolled for photo in asked)} photos show a known person")
        large = large_photos(asked[:LARGE], work / "large")
        report(f"{LARGE} photos of 12 megapixels, to names", *in_turns(["identify", one, large], [peer, one, large]))
        originals = list(photo_files([groups]))
        copies = copied({str(number): photo for number, photo in enumerate(originals * GROUP_COPIES)}, work / "copies")
        for count, photos in ((len(originals), groups), (len(originals) * GROUP_COPIES, copies)):
            report(f"{count} group photos, to names", *in_turns(["identify", one, photos], [peer, one, photos]))
        group_recall(peer_python, groups, work)
        runs = [timed(*FACEGRAPH, "identify", known, data / "lfw", cores=cores) for cores in (2, 1, 2, 1)]
        report("All of LFW to names, two cores against one", min(runs[::2]), min(runs[1::2]))
    if lbph_python:
        subprocess.run([sys.executable, "-m", "benchmarks", "cliques", data, "--lbph-python", lbph_python], check=True)
