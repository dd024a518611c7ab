"""Fit the face quality model: is the mouth covered, are the eyes, and how blurred is the face?

usage: python training/quality.py DATA

The labels are those of the flaws that are drawn here. DATA holds lfw/ and fairface/.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from sklearn.neural_network import MLPClassifier

from facegraph._support.arrays import Floats, Pixels
from facegraph._workers.threads import map_ordered
from facegraph.evaluation.lfw import lfw_halves
from facegraph.faces.choice import central_face
from facegraph.faces.degradation import blurred, shrunk, with_mask, with_sunglasses
from facegraph.faces.quality import texture_features
from facegraph.images import read_image

PHOTOS_A_SET = 4000
VIEWS = 3


def as_photographed(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Changes that are no flaw, and must not be taken for one."""
    if rng.random() < 0.2:
        pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    curve = (np.linspace(0, 1, 256) ** rng.uniform(0.7, 1.6) * rng.uniform(170, 290)).clip(0, 255)
    pixels = cv2.LUT(pixels, curve.astype(np.uint8))
    if rng.random() < 0.3:
        pixels = cv2.addWeighted(pixels, 1.8, cv2.GaussianBlur(pixels, (0, 0), 1), -0.8, 0)
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 100))])[1], 1)


def examples(job: tuple[int, Path]) -> list[tuple[Floats, list[bool]]]:
    seed, path = job
    rng, clean = np.random.default_rng(seed), read_image(path)
    face = central_face(clean)
    rows = []
    for _ in range(VIEWS if face else 0):
        masked, shaded = rng.random(2) < 0.25
        pixels = with_mask(clean, face, rng) if masked else clean
        pixels = with_sunglasses(pixels, face, rng) if shaded else pixels
        # Blur is a matter of degree: a label drawn with that chance teaches the model to give the degree.
        strength = rng.uniform(0.005, 0.06) if rng.random() < 0.35 else 0
        pixels = blurred(pixels, face, rng, strength) if strength else pixels
        pixels = shrunk(pixels, face, rng) if rng.random() < 0.1 else pixels
        if seen := central_face(as_photographed(pixels, rng)):
            rows.append((texture_features(seen), [masked, shaded, rng.random() < (strength - 0.01) / 0.04]))
    return rows


def main(data: Path) -> None:
    portraits = [photos[0] for photos in lfw_halves(data / "lfw")[0].values()][:PHOTOS_A_SET]
    crops = sorted((data / "fairface/train").glob("*.jpg"))[:PHOTOS_A_SET]
    rows = [row for rows in map_ordered(examples, enumerate(portraits + crops)) for row in rows]
    features, labels = (np.array(column) for column in zip(*rows, strict=True))
    mean = features.mean(0)
    network = MLPClassifier((48,), alpha=0.05, learning_rate_init=0.002, max_iter=30, random_state=0)
    network.fit(features - mean, labels)
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    weights = {
        "hidden": hidden,
        "hidden_bias": hidden_bias - mean @ hidden,
        "output": output,
        "output_bias": output_bias,
    }
    np.savez(data.METHODS / "quality.npz", **{name: value.astype(np.float32) for name, value in weights.items()})
    print("errors on the training views:", (network.predict(features - mean) != labels).mean(0).round(4))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
