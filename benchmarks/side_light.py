"""Recognition from one frontal reference under simulated hard light from the side, on tight grey crops.

DATA holds yale/ and orl/. Each photo is cropped from brows to chin, lit by one lamp through a generic relief of a
face that casts shadows, and given sensor noise. The detector then has to find the face again.
"""

import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facegraph._support.arrays import Floats, Pixels
from facegraph.evaluation.identification import FaceMatcher, Split, identify_with, split_people
from facegraph.evaluation.yale import yale_split
from facegraph.faces.alignment import STANDARD, Layout, transform
from facegraph.faces.choice import central_face
from facegraph.images.folders import people_in
from facegraph.images.operations import invert_affine
from facegraph.methods import get_method

TIGHT = Layout((168, 192), ((42, 52), (126, 52), (84, 97), (47, 143), (121, 143)))
AMBIENT = 0.04
# Azimuth and elevation in degrees. A person's probes take the lamps of one set in turn.
LAMPS = {
    "frontal": [(0, 0)],
    "25 degrees": [(25, 0), (-25, 0), (20, 15), (-20, -15)],
    "50 degrees": [(50, 0), (-50, 0), (35, 40), (-35, 40)],
}


@cache
def relief() -> Floats:
    """Height in pixels: an ellipsoid with a nose, eye sockets, cheeks, lips and a chin."""
    side = STANDARD.size[0]
    to_tight = TIGHT.fit(np.array(STANDARD.points) / side)
    x, y = transform(invert_affine(to_tight), np.indices(TIGHT.size).T + 0.5).transpose(2, 0, 1)
    x = abs(x - 0.5)
    height = 0.42 * np.sqrt(np.maximum(1 - (x / 0.46) ** 2 - ((y - 0.38) / 0.72) ** 2, 0))
    for rise, across, down, wide, tall in (
        (0.11, 0, 0.47, 0.055, 0.05),
        (0.065, 0, 0.37, 0.04, 0.07),
        (-0.055, 0.17, 0.31, 0.08, 0.05),
        (0.015, 0.18, 0.31, 0.04, 0.025),
        (0.02, 0.24, 0.48, 0.08, 0.08),
        (0.025, 0, 0.66, 0.11, 0.04),
        (0.04, 0, 0.86, 0.1, 0.06),
    ):
        height += rise * np.exp(-(((x - across) / wide) ** 2 + ((y - down) / tall) ** 2) / 2)
    return cv2.GaussianBlur((height * to_tight[0, 0]).astype(np.float32), (0, 0), 2)


@cache
def shading(azimuth: float, elevation: float) -> Floats:
    across, up = np.radians([azimuth, elevation])
    lamp = np.array([np.sin(across) * np.cos(up), -np.sin(up), np.cos(across) * np.cos(up)])
    height = relief()
    normals = np.dstack([-np.gradient(height, axis=1), -np.gradient(height, axis=0), np.ones_like(height)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    lit = np.ones_like(height)
    for x, y, rise in np.arange(2, 150, 2)[:, None] * lamp:
        lit *= cv2.warpAffine(height, np.array([[1, 0, -x], [0, 1, -y]]), TIGHT.size) < height + rise
    # The divisor takes out the frontal light that the photo already has.
    return np.maximum(normals @ lamp, 0) * cv2.GaussianBlur(lit, (0, 0), 1.5) / (0.5 + 0.5 * normals[..., 2])


def lit(photo: Path, lamp: tuple[float, float], rng: np.random.Generator) -> Pixels:
    face = central_face(photo)
    assert face is not None, f"{photo}: no face to light"
    grey = cv2.cvtColor(face.aligned(TIGHT), cv2.COLOR_RGB2GRAY)
    level = grey / np.percentile(grey, 90) * 170 * (AMBIENT + shading(*lamp)) ** 0.8
    return (level + rng.normal(0, 1.5, level.shape)).clip(0, 255).astype(np.uint8)


def relit(people: Mapping[str, Sequence[Path]], lamps: list[tuple[int, int]], folder: Path) -> dict[str, list[Path]]:
    folder.mkdir()
    rng, written = np.random.default_rng(0), {name: [] for name in people}
    for name, photos in people.items():
        for index, photo in enumerate(photos):
            written[name].append(folder / f"{name}-{index}.png")
            Image.fromarray(lit(photo, lamps[index % len(lamps)], rng)).save(written[name][-1])
    return written


def main(data: Path) -> None:
    for name, split in (("Yale A", yale_split(data / "yale")), ("ORL", split_people(people_in(data / "orl")))):
        # Photos that were lit from the side already would be lit twice.
        probes = {
            person: [photo for photo in photos if "leftlight" not in photo.name and "rightlight" not in photo.name]
            for person, photos in split.probes.items()
        }
        with tempfile.TemporaryDirectory() as scratch:
            references = relit(split.references, LAMPS["frontal"], Path(scratch, "references"))
            for light, lamps in LAMPS.items():
                split = Split(references, relit(probes, lamps, Path(scratch, light)))
                result = identify_with(split, FaceMatcher(get_method("cliques")))
                missed = result.to_dict()["probes_without_face"]
                print(f"{name}, {light}: {result.rank1:.1%} of {len(result.probes)}; {missed} without a face")
