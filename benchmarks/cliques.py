"""How fast the clique searches are, and accuracy next to time for the two papers' methods and OpenCV's LBPH.

DATA holds yale/ and orl/. --lbph-python is an interpreter with opencv-contrib-python-headless, which cannot share an
environment with the OpenCV that facegraph uses. Times are one core's, after detection, which all methods share.
"""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from facegraph.evaluation.identification import Split, split_people
from facegraph.evaluation.yale import yale_split
from facegraph.faces.choice import choose_face
from facegraph.faces.face import Face
from facegraph.graphs.clique_random import RandomSearch
from facegraph.images.folders import people_in
from facegraph.methods import get_method
from facegraph.methods.cliques import LAYOUT, load_cliques


def faces_of(split: Split) -> tuple[list[Face], list[Face], list[int]]:
    """Each person's reference, all probes, and the right reference for each probe."""
    references = [choose_face(photos[0]).face for photos in split.references.values()]
    probes = [(person, photo) for person, name in enumerate(split.references) for photo in split.probes[name]]
    return references, [choose_face(photo).face for _, photo in probes], [person for person, _ in probes]


def with_method(name: str, references: list[Face], probes: list[Face]) -> tuple[list[int], float]:
    method = get_method(name)
    known = [method.describe(face) for face in references]
    method.score(known[0], known[1])
    start = time.process_time()
    chosen = [int(np.argmax([method.score(one, seen) for one in known])) for seen in map(method.describe, probes)]
    return chosen, time.process_time() - start


def with_lbph(python: str, references: list[Face], probes: list[Face]) -> tuple[list[int], float]:
    """LBPH gets the aligned crops that the cliques get."""
    known, seen = (
        [cv2.cvtColor(face.aligned(LAYOUT), cv2.COLOR_RGB2GRAY) for face in faces] for faces in (references, probes)
    )
    with tempfile.TemporaryDirectory() as scratch:
        np.savez(crops := Path(scratch, "crops.npz"), references=known, probes=seen)
        answer = json.loads(subprocess.check_output([python, Path(__file__).parent / "support/lbph_worker.py", crops]))
    return answer["chosen"], answer["seconds"]


def time_searches(references: list[Face], probes: list[Face]) -> None:
    method = load_cliques()
    known, seen = ([method.describe(face) for face in faces] for faces in (references, probes[::14]))
    searches = {
        'field (method="cliques")': method.match,
        "guided, N = P = 20": RandomSearch("guided", 20, 20),
        "uniform, N = P = 100": RandomSearch("uniform", 100, 100),
    }
    for name, search in searches.items():
        search(known[0], known[1])
        start = time.process_time()
        sizes = [len(search(reference, probe)) for reference in known for probe in seen]
        each = (time.process_time() - start) / len(sizes)
        print(f"{name}: {each * 1e3:.2f} ms a pair of aligned faces, {np.median(sizes):.0f} points at the median")


def main(data: Path, lbph_python: str | None = None) -> None:
    cv2.setNumThreads(1)
    sets = {"Yale A": faces_of(yale_split(data / "yale")), "ORL": faces_of(split_people(people_in(data / "orl")))}
    time_searches(*sets["Yale A"][:2])
    for title, (references, probes, right) in sets.items():
        results = {name: with_method(name, references, probes) for name in ("cliques", "patches")}
        if lbph_python:
            results["LBPH"] = with_lbph(lbph_python, references, probes)
        for name, (chosen, seconds) in results.items():
            correct = np.equal(chosen, right)
            print(
                f"{title}, {name}: {correct.mean():.1%} at rank 1 ({correct.sum()} of {len(right)}), "
                f"{seconds / len(right) * 1e3:.1f} ms a probe against {len(references)} references"
            )
