"""The speed of the 2013 paper's two networks, and of its Table 1.

DATA holds lfw/ and fairface/. With --table, the whole table is run from an empty cache, which takes some minutes.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from facegraph._workers.threads import cores
from facegraph.evaluation.banks import bank_photos
from facegraph.evaluation.cache import DescriptorCache
from facegraph.evaluation.lfw import read_lfw_pairs
from facegraph.evaluation.pairs import photos_of
from facegraph.evaluation.patch_maps import PAPER_DESCRIPTORS, PatchMaps
from facegraph.evaluation.table import run_table
from facegraph.graphs.in_face import in_face
from facegraph.graphs.out_face import OUT_FACE_Z, OutFaceNetwork

FACES = 500


def milliseconds_a_pair(measure: Callable[[Any, Any], object], faces: Sequence[Any]) -> float:
    measure(faces[0], faces[1])
    start = time.process_time()
    for a, b in pairwise(faces):
        measure(a, b)
    return 1000 * (time.process_time() - start) / (len(faces) - 1)


def measure(data: Path, table: bool, cache: Path) -> None:
    start, pairs = time.perf_counter(), read_lfw_pairs(data / "lfw")
    maps = PatchMaps(bank_photos(data / "fairface/train", photos_of(pairs)), cache=DescriptorCache(cache))
    if table:
        print(run_table(pairs, maps, data_set="lfw"))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
        print(f"Table 1: {time.perf_counter() - start:.0f} s on {cores()} cores, ", end="")
        print(f"{time.process_time():.0f} s of CPU time, {peak:.2f} GB at the peak")
    photos = maps.with_faces(photos_of(pairs), FACES)
    for descriptor in PAPER_DESCRIPTORS:
        faces = maps.describe(descriptor, photos).astype(np.float32)
        network = OutFaceNetwork.build(maps.describe(descriptor, maps.bank))
        inner = milliseconds_a_pair(partial(in_face, z=OUT_FACE_Z), list(faces))
        outer = milliseconds_a_pair(network.similarity, network.select(faces))
        print(f"{descriptor:6} in-face {inner:.3f} ms, out-face {outer:.2f} ms a pair (bank of {len(maps.bank):,})")


def main(data: Path, table: bool = False) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure(data, table, Path(scratch))
