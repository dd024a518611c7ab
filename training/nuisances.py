"""What the networks must learn to see through: covers, bad light and lost detail, on RGB bytes.

The benchmarks draw their masks with other code.
"""

import cv2
import numpy as np
from numpy.random import Generator

from facegraph._support.arrays import Floats, Pixels
from facegraph.faces.alignment import transform

_MASK_COLOURS = np.array([(140, 190, 220), (240, 240, 240), (25, 25, 28), (150, 200, 190), (230, 190, 200)])
_CIRCLE = np.exp(2j * np.pi * np.arange(20) / 20)
_LEVELS = np.linspace(0, 1, 256)[:, None]
_SAME_PLACE = np.eye(2, 3)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def smooth_noise(rng: Generator, cells: int, side: int, channels: int = 1) -> Floats:
    coarse = rng.standard_normal((cells, cells, channels), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def covered(pixels: Pixels, rng: Generator, from_crop: Floats = _SAME_PLACE) -> Pixels:
    """A mask, sunglasses or a block over the face. `from_crop` says where the descriptor's crop lies in `pixels`."""
    shapes, colour = (_mask, _mask, _mask, _sunglasses, _block)[rng.integers(5)](rng)
    opacity = np.zeros(pixels.shape[:2], np.uint8)
    for shape in shapes:
        cv2.fillPoly(opacity, [(transform(from_crop, shape) * 8).astype(np.int32)], 255, cv2.LINE_AA, 3)
    shade = rng.normal(1, rng.uniform(0, 0.15), (rng.integers(2, 30), rng.integers(2, 12), 1))
    cloth = cv2.resize((shade * colour).clip(0, 255).astype(np.uint8), pixels.shape[1::-1])
    weight = opacity.astype(np.float32) / 255
    return cv2.blendLinear(cloth, pixels, weight, 1 - weight)


def crowded(pixels: Pixels, rng: Generator, centre: complex, width: float) -> Pixels:
    """Something else from the picture stands before the edge of a face, as a hat, a hand or a neighbour does."""
    side, place = len(pixels), centre + width * rng.uniform(0.45, 0.85) * np.exp(2j * np.pi * rng.random())
    outline = ((place.real, place.imag), (width * rng.uniform(0.5, 1.3, 2)).tolist(), rng.uniform(0, 180))
    inside = cv2.ellipse(np.zeros((side, side), np.uint8), outline, 1, -1)
    other = np.roll(np.rot90(pixels, rng.integers(4)), rng.integers(side // 4, side - side // 4, 2), (0, 1))
    return cv2.copyTo(cv2.convertScaleAbs(other, alpha=log_uniform(rng, 0.3, 1.8)), inside, pixels.copy())


def _mask(rng: Generator) -> tuple[list[Floats], Floats]:
    top, side, chin = rng.uniform(58, 72), rng.uniform(33, 46), rng.uniform(110, 122)
    half = np.array([(rng.uniform(3, 12), top), (side, top + rng.uniform(0, 12)), (side - 4, 96), (18, chin)])
    outline = np.vstack([half, half[::-1] * (-1, 1)]) + rng.normal((56, 0), 1.5, (8, 2))
    return [outline], _MASK_COLOURS[rng.integers(5)] if rng.random() < 0.6 else rng.uniform(0, 255, 3)


def _sunglasses(rng: Generator) -> tuple[list[Floats], Floats]:
    lens = np.stack([_CIRCLE.real, _CIRCLE.imag], 1)
    lens = np.sign(lens) * abs(lens) ** rng.uniform(0.5, 1) * (rng.uniform(13, 18), rng.uniform(8, 14))
    bridge = np.array([(46, 47), (66, 47), (66, 50), (46, 50)])
    return [lens + np.array((37, 53)), lens + np.array((75, 53)), bridge], rng.uniform(0, 45) + rng.uniform(0, 25, 3)


def _block(rng: Generator) -> tuple[list[Floats], Floats]:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * rng.uniform(8, 28, 2) + rng.normal(0, 4, (4, 2))
    return [corners + rng.uniform(0, 112, 2)], rng.uniform(0, 255) + rng.normal(0, 35, 3)


def relit(pixels: Pixels, rng: Generator, harsh: float) -> Pixels:
    """Another exposure and colour. A share `harsh` each gets side light, darkness, fading, or a colour cast."""
    if rng.random() < 0.12:
        pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    gain, floor = np.exp(rng.normal(0, 0.12) + rng.normal(0, 0.04, 3)), rng.normal(0, 0.02)
    match int(rng.random() / harsh):
        case 0:
            pixels = _side_lit(pixels, rng)
        case 1:
            gain *= log_uniform(rng, 0.1, 0.6)
            floor = abs(floor) / 2
        case 2:
            contrast = rng.uniform(0.2, 0.6)
            gain, floor = gain * contrast, (1 - contrast) * rng.uniform(0.3, 0.9) + rng.normal(0, 0.04, 3)
        case 3:
            cast = rng.normal(0, 0.3, 3) + rng.normal(0, 0.3) * np.array([1, 0, -1])
            gain, floor = gain * np.exp(cast - cast.max() + rng.uniform(0, 0.4)), rng.uniform(0, 0.2, 3)
    curve = _LEVELS ** np.exp(rng.normal(0, 0.15)) * gain + floor
    return cv2.LUT(pixels, (255 * curve).clip(0, 255).round().astype(np.uint8)[None])


def _side_lit(pixels: Pixels, rng: Generator) -> Pixels:
    """A shadow with a ragged edge over about half of the picture."""
    side = len(pixels)
    axis, angle = np.linspace(-1, 1, side, dtype=np.float32), rng.normal(0, 0.4) + np.pi * rng.integers(2)
    depth = (
        np.cos(angle) * axis + np.sin(angle) * axis[:, None] + 0.12 * smooth_noise(rng, 7, side) + rng.normal(0, 0.15)
    )
    shadow = log_uniform(rng, 0.06, 0.6)
    light = shadow + (rng.uniform(1, 1.5) - shadow) * (1 + np.tanh(depth * log_uniform(rng, 1.5, 12))) / 2
    return cv2.convertScaleAbs(pixels * light[..., None].astype(np.float32))


def worn(pixels: Pixels, rng: Generator, strength: float) -> Pixels:
    """Lose detail in one of five ways. At a `strength` of 2 a face in a crop looks soft; at 10 it is gone."""
    side = len(pixels)
    small = (max(round(side / (1.4 * strength)), 4),) * 2
    match rng.integers(5):
        case 0:
            return cv2.GaussianBlur(pixels, (0, 0), 0.7 * strength)
        case 1:
            return cv2.resize(cv2.resize(pixels, small, interpolation=cv2.INTER_AREA), (side, side))
        case 2:
            coarse = cv2.resize(pixels, small, interpolation=cv2.INTER_AREA)
            return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
        case 3:
            grain = smooth_noise(rng, side // rng.integers(1, 4), side, rng.choice([1, 3])).reshape(side, side, -1)
            return (pixels + grain * np.float32(5 * strength)).clip(0, 255).astype(np.uint8)
    coarse = cv2.resize(pixels, (max(round(side / strength**0.5), 8),) * 2, interpolation=cv2.INTER_AREA)
    packed = cv2.imencode(".jpg", coarse, [cv2.IMWRITE_JPEG_QUALITY, min(round(60 / strength), 95)])[1]
    return cv2.resize(cv2.imdecode(packed, cv2.IMREAD_COLOR), (side, side))
