"""What `detect` finds and what it mistakes for a face, in photos that neither of its networks has seen.

DATA holds wider/, animals_val/ and fairface/.
"""

from pathlib import Path

import numpy as np

import facegraph
from benchmarks.support.datasets import fairface_groups, wider_photos
from facegraph._support.arrays import Floats, Pixels
from facegraph.images import read_image

WIDTHS = (24, 40)
_OVERLAP = 0.3  # the set's boxes are drawn loosely


def overlaps(boxes: Floats, others: Floats) -> Floats:
    """Intersection over union, of each box (left, top, width, height) with each of the others."""
    ends = np.minimum((boxes[:, :2] + boxes[:, 2:])[:, None], others[:, :2] + others[:, 2:])
    shared = (ends - np.maximum(boxes[:, None, :2], others[:, :2])).clip(0).prod(2)
    return shared / (boxes[:, 2:].prod(1)[:, None] + others[:, 2:].prod(1) - shared + 1e-9)


def found_in(pixels: Pixels, turns: int) -> Floats:
    """The boxes found after `turns` quarter turns, in the upright photo."""
    turned = np.rot90(pixels, turns)
    boxes = np.array([face.box for face in facegraph.detect(np.ascontiguousarray(turned))], float).reshape(-1, 4)
    for _ in range(turns):
        left, top, width, height = boxes.T
        boxes, turned = np.c_[len(turned) - top - height, left, height, width], np.rot90(turned, -1)
    return boxes


def main(data: Path) -> None:
    photos = wider_photos(data / "wider", "val")
    for title, turns_of in (("upright", lambda _: 0), ("turned without a tag", lambda number: 1 + number % 3)):
        found, wanted, false, reported = np.zeros(len(WIDTHS)), np.zeros(len(WIDTHS)), 0, 0
        for number, (file, rows) in enumerate(photos.items()):
            matches = overlaps(rows[:, :4], found_in(read_image(file), turns_of(number))) >= _OVERLAP
            counted = (rows[:, 2] >= np.array(WIDTHS)[:, None]) & (rows[:, 4] == 0)
            found, wanted = found + (counted & matches.any(1)).sum(1), wanted + counted.sum(1)
            false, reported = false + (~matches.any(0)).sum(), reported + matches.shape[1]
        shares = (
            f"{a / b:.1%} of {b:,.0f} faces {width} px wide or more"
            for a, b, width in zip(found, wanted, WIDTHS, strict=True)
        )
        print(
            f"{len(photos)} WIDER validation photos, {title}",
            *shares,
            f"{false} false among {reported:,}",
            sep="; ",
            flush=True,
        )
    animals = sorted((data / "animals_val").rglob("*.jpg"))
    showing = [file.name for file in animals if facegraph.detect(file)]
    print(f"{len(showing)} of {len(animals)} photos of cats and dogs show a face, their owners' included:", *showing)
    for name, crops in fairface_groups(data / "fairface", "val").items():
        print(f"FairFace validation, {name}: a face in {np.mean([bool(facegraph.detect(crop)) for crop in crops]):.1%}")
