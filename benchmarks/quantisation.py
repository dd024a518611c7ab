"""What the 8-bit descriptor costs on LFW, by the embedding distance alone, and what it saves.

DATA holds lfw/; about a minute.
"""

import time
from pathlib import Path

import numpy as np

from facegraph.descriptors.network import BUILT_IN, Network
from facegraph.evaluation.lfw import read_lfw_pairs
from facegraph.evaluation.pairs import photos_of
from facegraph.evaluation.verification import cross_validated
from facegraph.faces.choice import central_face

FLOAT = Network(Path(__file__).parent.parent / "training/weights")


def main(data: Path) -> None:
    pairs = read_lfw_pairs(data / "lfw")
    crops = {photo: face.aligned() for photo in photos_of(pairs) if (face := central_face(photo))}
    same, fold, found = map(
        np.array, zip(*((p.same, p.fold, p.a in crops and p.b in crops) for p in pairs), strict=True)
    )
    for name, network in (("float", FLOAT), ("8 bits", BUILT_IN)):
        start = time.process_time()
        embeddings = {photo: network.describe_crop(crop).embedding for photo, crop in crops.items()}
        milliseconds = 1000 * (time.process_time() - start) / len(crops)
        usable = (pair for pair, is_found in zip(pairs, found, strict=True) if is_found)
        scores = np.array([-np.linalg.norm(embeddings[pair.a] - embeddings[pair.b]) for pair in usable])
        result = cross_validated(name, "", [scores] * 10, same, fold, found)
        print(f"{name}: {result.accuracy:.2%}, {milliseconds:.2f} ms a crop")
