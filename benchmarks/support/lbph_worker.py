"""OpenCV's LBPH recogniser at its defaults. benchmarks/cliques.py runs it with the interpreter that has opencv-contrib.

usage: CONTRIB_PYTHON benchmarks/support/lbph_worker.py CROPS.npz

CROPS.npz holds grey `references` and `probes`. Prints, as JSON, the reference that each probe is given and the seconds.
"""

import json
import sys
import time

import cv2
import numpy as np


def main(path: str) -> None:
    cv2.setNumThreads(1)
    with np.load(path) as crops:
        references, probes = list(crops["references"]), list(crops["probes"])
    recogniser = cv2.face.LBPHFaceRecognizer_create()
    recogniser.train(references, np.arange(len(references), dtype=np.int32))
    start = time.process_time()
    chosen = [recogniser.predict(probe)[0] for probe in probes]
    print(json.dumps({"chosen": chosen, "seconds": time.process_time() - start}))


if __name__ == "__main__":
    main(sys.argv[1])
