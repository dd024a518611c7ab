"""face_recognition at its defaults, on a list of photos. Run it with the interpreter that has face_recognition.

usage: PEER_PYTHON benchmarks/support/peer_worker.py PHOTOS.txt OUT.npz

PHOTOS.txt has one path a line. OUT.npz gets, for each face, `photo` (its line, from 0), `box` (left, top, width,
height) and `encoding`, and the `seconds` that all photos took after loading the models.
"""

import sys
import time
from pathlib import Path

import face_recognition
import numpy as np


def main(listing: Path, out: Path) -> None:
    photo, box, encoding = [], [], []
    start = time.perf_counter()
    for index, path in enumerate(listing.read_text(encoding="utf-8").splitlines()):
        pixels = face_recognition.load_image_file(path)
        places = face_recognition.face_locations(pixels)
        photo += [index] * len(places)
        box += [(left, top, right - left, bottom - top) for top, right, bottom, left in places]
        encoding += face_recognition.face_encodings(pixels, places)
    seconds = time.perf_counter() - start
    np.savez(
        out,
        photo=np.array(photo, int),
        box=np.reshape(box, (-1, 4)),
        encoding=np.reshape(encoding, (-1, 128)),
        seconds=seconds,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
