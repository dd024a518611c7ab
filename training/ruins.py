"""What copiers, filters, bad tapes and shaking hands do to a square RGB crop.

Each is a whole family with random settings, so that what is learned is "this is no plain photo" and not a few looks.
The benchmarks keep other kinds for themselves.
"""

import cv2
import numpy as np
from numpy.random import Generator

from facegraph._support.arrays import Array, Floats, Pixels
from training.nuisances import log_uniform, smooth_noise, worn


def ruined(pixels: Pixels, rng: Generator) -> Pixels:
    return _FAMILIES[rng.integers(len(_FAMILIES))](np.ascontiguousarray(pixels), rng)


def _without_detail(pixels: Pixels, rng: Generator) -> Pixels:
    return worn(pixels, rng, log_uniform(rng, 4, 12))


def _few_tones(pixels: Pixels, rng: Generator) -> Pixels:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    cuts = np.sort(np.quantile(grey[::4, ::4], rng.uniform(0.1, 0.9, rng.choice([1, 1, 2, 3]))))
    curve = np.searchsorted(cuts, np.arange(256)) * 255 // len(cuts)
    return cv2.cvtColor(cv2.LUT(grey, curve.astype(np.uint8)), cv2.COLOR_GRAY2RGB)


def _any_curve(pixels: Pixels, rng: Generator) -> Pixels:
    """Tones that somewhere run backwards, in all channels alike or in each its own way."""
    curves = []
    for _ in range(rng.choice([1, 3])):
        knots = rng.uniform(-60, 315, rng.integers(2, 6))
        knots = knots[::-1] if knots[-1] > knots[0] else knots
        curves.append(np.interp(np.arange(256), np.linspace(0, 255, len(knots)), knots))
    return cv2.LUT(pixels, np.dstack(curves).clip(0, 255).astype(np.uint8))


def _smeared(pixels: Pixels, rng: Generator) -> Pixels:
    reach = max(round(len(pixels) * log_uniform(rng, 0.05, 0.15)), 1)
    end = np.exp(1j * rng.uniform(0, np.pi)) * reach
    ends = [(round(reach + sign * end.real), round(reach + sign * end.imag)) for sign in (1, -1)]
    streak = cv2.line(np.zeros((2 * reach + 1,) * 2, np.float32), *ends, 1)
    return cv2.filter2D(pixels, -1, streak / streak.sum())


def overlaid(pixels: Pixels, rng: Generator) -> Pixels:
    """Other exposures of the same thing, moved, perhaps turned, and perhaps in one colour alone."""
    side, total = len(pixels), pixels.astype(np.float32)
    for _ in range(rng.choice([1, 1, 2])):
        slip = side * log_uniform(rng, 0.05, 0.3) * np.exp(2j * np.pi * rng.random())
        matrix = cv2.getRotationMatrix2D((side / 2, side / 2), rng.normal(0, 12) * rng.integers(2), 1)
        matrix[:, 2] += slip.real, slip.imag
        other = cv2.warpAffine(pixels, matrix, (side, side), borderMode=cv2.BORDER_REFLECT)
        total += (other - total) * (rng.uniform(0.3, 0.55) if rng.random() < 0.85 else np.eye(3)[rng.integers(3)])
    return total.astype(np.uint8)


def _edges(pixels: Pixels, rng: Generator) -> Pixels:
    """A filter that passes only changes: relief, outlines, a pencil sketch."""
    kernel = cv2.resize(rng.standard_normal((3, 3), np.float32), (rng.choice([3, 5]),) * 2)
    if rng.random() < 0.4:
        kernel[:] = 0
        kernel[len(kernel) // 2, len(kernel) // 2] = 1
    source = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if rng.random() < 0.6 else pixels
    changes = cv2.filter2D(source, cv2.CV_32F, kernel - kernel.mean())
    changes *= rng.uniform(12, 70) / (changes.std() + 1e-3)
    tones = (128 + changes, abs(changes), 255 - abs(changes), 255 + changes)[rng.integers(4)]
    return (tones.reshape(*pixels.shape[:2], -1) * np.ones(3)).clip(0, 255).astype(np.uint8)


def _displaced(pixels: Pixels, shift: Floats) -> Pixels:
    places = np.dstack(np.meshgrid(*[np.arange(len(pixels))] * 2)) + shift * len(pixels)
    return cv2.remap(pixels, places.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _bent(pixels: Pixels, rng: Generator) -> Pixels:
    side = len(pixels)
    return _displaced(pixels, smooth_noise(rng, round(log_uniform(rng, 6, side)), side, 2) * rng.uniform(0.02, 0.05))


def _from_a_point(side: int, rng: Generator, spread: float) -> Array:
    """Each pixel's place as x + iy, in sides of the crop, from a point near the nose."""
    axis = np.linspace(-0.5, 0.5, side)
    return axis + 1j * axis[:, None] - complex(*rng.normal((0, 0.1), spread))


def _wrung(pixels: Pixels, rng: Generator) -> Pixels:
    """Twisted, swollen or pinched about one point, as by a funfair's mirror."""
    away, angle = _from_a_point(len(pixels), rng, 0.05), rng.uniform(0, 2 * np.pi)
    change = rng.uniform(0.6, 1.6) * complex(0.7 * np.cos(angle), np.sin(angle))
    shift = away * np.expm1(change * np.exp(-((abs(away) / rng.uniform(0.18, 0.4)) ** 2)))
    return _displaced(pixels, np.dstack([shift.real, shift.imag]))


def _veiled(pixels: Pixels, rng: Generator) -> Pixels:
    """A patch of light, or of fog in any colour, that hides what lies at its heart."""
    away = _from_a_point(len(pixels), rng, 0.12) * np.exp(1j * rng.uniform(0, np.pi))
    veil = np.exp(-((away.real / rng.uniform(0.15, 0.3)) ** 2) - (away.imag / log_uniform(rng, 0.2, 0.8)) ** 2)
    colour = rng.normal(255, 25, 3) if rng.random() < 0.7 else rng.uniform(0, 255) + rng.normal(0, 30, 3)
    share = (veil * rng.uniform(1, 2.5)).clip(0, 1)[..., None]
    return (pixels + share * (colour - pixels)).clip(0, 255).astype(np.uint8)


def _slipped(pixels: Pixels, rng: Generator) -> Pixels:
    """Rows, columns or tiles that have each moved their own way."""
    count = round(log_uniform(rng, 6, 60))
    rows, columns = ((count, 1), (1, count), (count // 3 + 3,) * 2)[rng.integers(3)]
    shift = rng.normal(0, rng.uniform(0.02, 0.07), (rows, columns, 2)) * (rows > 1, columns > 1)
    return _displaced(pixels, cv2.resize(shift, pixels.shape[:2], interpolation=cv2.INTER_NEAREST))


def _daubed(pixels: Pixels, rng: Generator) -> Pixels:
    """Each pixel takes the median, the least or the most of its surroundings."""
    if rng.random() < 0.6:
        return cv2.medianBlur(pixels, 2 * int(rng.integers(4, 9)) + 1)
    brush = cv2.getStructuringElement(int(rng.integers(3)), rng.integers(4, 10, 2).tolist())
    return cv2.morphologyEx(pixels, int(rng.integers(4)), brush)


def _screened(pixels: Pixels, rng: Generator) -> Pixels:
    """Printed in dots or lines, or seen through them."""
    rows, columns = np.indices(pixels.shape[:2]) * 2 * np.pi / log_uniform(rng, 2.5, 9)
    angles = rng.uniform(0, np.pi) + np.pi / 2 * np.arange(rng.integers(1, 3))
    screen = np.mean([np.sin(rows * np.sin(each) + columns * np.cos(each)) for each in angles], 0)[..., None]
    source = pixels.mean(2, keepdims=True) * np.ones(3) if rng.random() < 0.6 else pixels
    return (128 + (source - 128 + rng.uniform(50, 128) * screen) * log_uniform(rng, 0.8, 6)).clip(0, 255).astype("u1")


def _burnt(pixels: Pixels, rng: Generator) -> Pixels:
    return cv2.convertScaleAbs(pixels, alpha=rng.uniform(300, 600) / (np.median(pixels[::4, ::4]) + 10))


def _scratched(pixels: Pixels, rng: Generator) -> Pixels:
    lines = list(rng.integers(len(pixels), size=(rng.integers(12, 40), 2, 2), dtype=np.int32))
    return cv2.polylines(pixels.copy(), lines, False, [rng.uniform(0, 255)] * 3, int(rng.integers(1, 4)))


_FAMILIES = (
    *[_without_detail] * 4,
    *[overlaid, _wrung, _veiled] * 2,
    *(_few_tones, _any_curve, _smeared, _edges, _bent, _slipped, _daubed, _screened, _burnt, _scratched),
)
