"""The share of YuNet's sure faces that `detect` finds in group photos.

YuNet runs in OpenCV, on each photo at its full size. Its faces are model labels, not the truth.
With DATA, it also gives the share of FairFace's validation crops in which a face is found, by group.
"""

from pathlib import Path

import cv2
import numpy as np

import facegraph
from benchmarks.support.datasets import fairface_groups
from facegraph.images import read_image
from facegraph.images.folders import photo_files

SURE, POSSIBLE = 0.9, 0.5  # the first is OpenCV's default threshold
SMALLEST_WIDTHS = (0, 20, 30, 50)


def overlaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union of each (left, top, width, height) of `a` with each of `b`."""
    sides = np.minimum(a[:, None, :2] + a[:, None, 2:], b[:, :2] + b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])
    common = sides.clip(0).prod(2)
    return common / (a[:, None, 2:].prod(2) + b[:, 2:].prod(1) - common)


def main(photos: Path, yunet_file: Path, data: Path | None = None) -> None:
    yunet = cv2.FaceDetectorYN.create(str(yunet_file), "", (320, 320), POSSIBLE)
    files, rows, unmatched, finds = list(photo_files([photos])), [], 0, 0
    for file in files:
        pixels = read_image(file)
        yunet.setInputSize(pixels.shape[1::-1])
        labels = yunet.detect(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1]
        labels = np.zeros((0, 15)) if labels is None else labels
        ours = np.array([face.box for face in facegraph.detect(file)], float).reshape(-1, 4)
        matches = overlaps(labels[:, :4], ours) >= 0.4
        rows += zip(labels[:, 2], labels[:, 14], matches.any(1), strict=True)
        unmatched, finds = unmatched + (~matches.any(0)).sum(), finds + len(ours)
    width, score, found = np.array(rows).T
    print(f"{len(files)} photos; {unmatched} of our {finds} finds match no YuNet face of score {POSSIBLE} or more")
    for floor in (SURE, 0.8):
        for smallest in SMALLEST_WIDTHS:
            counted = found[(score >= floor) & (width >= smallest)]
            print(f"YuNet score {floor}+, {smallest}+ pixels wide: {counted.mean():.1%} of {len(counted)} found")
    if data is not None:
        for group, crops in fairface_groups(data / "fairface", "val").items():
            print(f"{group}: {np.mean([bool(facegraph.detect(crop)) for crop in crops]):.1%} of {len(crops)} found")
