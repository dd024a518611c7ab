"""Ways to ruin a photo. Neither the networks nor any fitted number has seen those of `UNSEEN`."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter

from facegraph._support.arrays import Pixels
from facegraph.faces.degradation import DEGRADATIONS, Degradation
from facegraph.faces.face import Face


def _with_pillow(change: Callable[[Image.Image], Image.Image]) -> Degradation:
    return lambda pixels, face, rng: np.asarray(change(Image.fromarray(pixels)).convert("RGB"))


def _exposed(gain: float, floor: float) -> Degradation:
    def expose(picture: Image.Image) -> Image.Image:
        picture.point(lambda value: round(value * gain + floor)).save(file := io.BytesIO(), "JPEG", quality=90)
        return Image.open(file)

    return _with_pillow(expose)


def side_lit(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    beside_nose = (np.arange(pixels.shape[1]) - face.landmarks[2, 0]) / face.box.width * rng.choice([-1, 1])
    return (pixels * (0.65 + 0.55 * np.tanh(8 * beside_nose))[:, None]).clip(0, 255).astype(np.uint8)


def halftone(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """A newspaper's screen, 25 dots across the face."""
    rows, columns = np.indices(pixels.shape[:2]) * 2 * np.pi * 25 / face.box.width / np.sqrt(2)
    screen = 128 + 64 * (np.sin(rows + columns) + np.sin(rows - columns))
    return np.dstack([np.uint8(255) * (pixels.mean(2) > screen)] * 3)


def torn(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """Bands of rows slip sideways, as on a bad tape."""
    bands = np.array_split(pixels, max(round(20 * len(pixels) / face.box.width), 1))
    return np.concatenate([np.roll(band, round(rng.normal(0, 0.05) * face.box.width), 1) for band in bands])


def ghosted(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """A double exposure of the same scene."""
    slip = 0.14 * face.box.width * np.exp(1j * rng.uniform(0, 2 * np.pi))
    return pixels // 2 + np.roll(pixels, (round(slip.real), round(slip.imag)), (0, 1)) // 2


def frosted(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """Each pixel comes from somewhere near, as behind frosted glass."""
    places = np.indices(pixels.shape[:2]) + rng.normal(0, 0.035 * face.box.width, (2, *pixels.shape[:2]))
    return pixels[tuple(places[axis].round().astype(int).clip(0, pixels.shape[axis] - 1) for axis in (0, 1))]


SEEN: dict[str, Degradation] = {
    **DEGRADATIONS,
    "dark": _exposed(0.08, 0),
    "faded": _exposed(0.25, 170),
    "side light": side_lit,
    "negative": lambda pixels, face, rng: 255 - pixels,
    "on its side": lambda pixels, face, rng: np.ascontiguousarray(np.rot90(pixels, rng.choice([1, 3]))),
    "upside down": lambda pixels, face, rng: np.ascontiguousarray(np.rot90(pixels, 2)),
}
UNSEEN: dict[str, Degradation] = {
    "halftone": halftone,
    "torn": torn,
    "ghosted": ghosted,
    "frosted": frosted,
    "painted": _with_pillow(lambda picture: picture.filter(ImageFilter.MedianFilter(11))),
    "outlined": _with_pillow(lambda picture: picture.convert("L").filter(ImageFilter.CONTOUR)),
}
