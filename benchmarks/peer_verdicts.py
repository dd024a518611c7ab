"""face_recognition at its defaults on the data of `networks` and `verdicts`.

About 5 minutes.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist

from benchmarks.support.datasets import cfp_pairs, fairface_groups
from facegraph._support.arrays import Floats
from facegraph.evaluation.lfw import read_lfw_pairs
from facegraph.evaluation.metrics import accuracy
from facegraph.evaluation.pairs import LabelledPair, photos_of

TOLERANCE = 0.6


def central_encodings(python: Path, photos: list[Path], middle: float) -> dict[Path, Floats]:
    """The encoding of the face nearest to (middle, middle), for the photos in which the peer finds one."""
    with tempfile.TemporaryDirectory() as folder:
        listing, out = Path(folder, "photos.txt"), Path(folder, "faces.npz")
        listing.write_text("\n".join(map(str, photos)), encoding="utf-8")
        subprocess.run(
            [python, "-W", "ignore", Path(__file__).parent / "support/peer_worker.py", listing, out], check=True
        )
        faces = dict(np.load(out))
    off_centre = np.linalg.norm(faces["box"][:, :2] + faces["box"][:, 2:] / 2 - middle, axis=1)
    return {photos[faces["photo"][face]]: faces["encoding"][face] for face in np.argsort(-off_centre)}


def print_accuracy(title: str, pairs: list[LabelledPair], found: dict[Path, Floats]) -> None:
    scores = np.array([-np.linalg.norm(found.get(pair.a, np.nan) - found.get(pair.b, np.nan)) for pair in pairs])
    same, reporting = np.array([(pair.same, pair.fold >= 5) for pair in pairs]).T
    print(f"{title}: {accuracy(scores, same, -TOLERANCE):.2%} right, {np.isnan(scores).sum()} pairs without a face")
    print(f"  reporting true pairs that match: {(scores[same & reporting] >= -TOLERANCE).mean():.1%}", flush=True)


def main(data: Path, python: Path) -> None:
    pairs = cfp_pairs(data / "cfp")
    print_accuracy("CFP, frontal against profile", pairs, central_encodings(python, photos_of(pairs), 80))
    for name, photos in fairface_groups(data / "fairface", "val").items():
        found = list(central_encodings(python, photos, 112).values())
        print(
            f"{name}: {(pdist(found) <= TOLERANCE).mean():.1%} of strangers match; {len(found)} of {len(photos)} found"
        )
    pairs = read_lfw_pairs(data / "lfw")
    print_accuracy("LFW", pairs, central_encodings(python, photos_of(pairs), 125))
