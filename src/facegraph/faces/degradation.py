"""Drawn masks, sunglasses and lost detail, for fitting and measuring under hard conditions."""

from collections.abc import Callable

import numpy as np

from facegraph._support.arrays import Floats, Ints, Pixels
from facegraph.faces.alignment import STANDARD, transform
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.images.operations import blur, invert_affine, polygon_mask, resize, shrink, to_grey

type Degradation = Callable[[Pixels, Face, np.random.Generator], Pixels]

_MASK_COLOURS = np.array([(150, 195, 225), (235, 235, 235), (30, 30, 32), (130, 185, 175), (120, 120, 125)])


def with_mask(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """Cover nose and mouth with a plain, shaded or pleated cloth."""
    top, side, chin = rng.uniform(0.39, 0.48), rng.uniform(0.36, 0.44), rng.uniform(0.88, 0.98)
    half = [(0.08, top), (side, top + rng.uniform(0.02, 0.1)), (side - 0.03, 0.72), (0.2, chin - 0.05), (0, chin)]
    outline = [(0.5 + x, y) for x, y in half] + [(0.5 - x, y) for x, y in reversed(half)]
    colour = _MASK_COLOURS[rng.integers(len(_MASK_COLOURS))] if rng.random() < 0.7 else rng.uniform(0, 255, 3)
    return _painted(pixels, [_on_face(face, np.array(outline))], colour, rng)


def with_sunglasses(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles)], 1)
    lens = np.sign(circle) * abs(circle) ** rng.uniform(0.5, 1) * (rng.uniform(0.13, 0.18), rng.uniform(0.08, 0.13))
    bridge = np.array([(0.4, 0.27), (0.6, 0.27), (0.6, 0.295), (0.4, 0.295)])
    shapes = [lens + np.array((0.305, 0.315)), lens + np.array((0.695, 0.315)), bridge]
    return _painted(
        pixels, [_on_face(face, shape) for shape in shapes], rng.uniform(0, 35) + rng.uniform(0, 20, 3), rng
    )


def blurred(pixels: Pixels, face: Face, rng: np.random.Generator, strength: float | None = None) -> Pixels:
    """A Gaussian blur whose sigma is `strength` times the face's width: by default 2% to 5%."""
    return blur(pixels, (strength or rng.uniform(0.02, 0.05)) * face.box.width)


def shrunk(pixels: Pixels, face: Face, rng: np.random.Generator, width: float | None = None) -> Pixels:
    """The photo at the size where the face is `width` pixels wide: by default 20 to 44."""
    zoom = min((width or rng.uniform(20, 44)) / face.box.width, 1)
    return shrink(pixels, (max(round(pixels.shape[1] * zoom), 1), max(round(pixels.shape[0] * zoom), 1)))


def pixelated(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """Square blocks, 9 to 20 of them across the face."""
    block = max(round(face.box.width / rng.uniform(9, 20)), 1)
    height, width = pixels.shape[:2]
    coarse = shrink(pixels, (-(-width // block), -(-height // block)))
    return coarse.repeat(block, 0).repeat(block, 1)[:height, :width]


def in_two_tones(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """Pure black and white, as from a fax or a copier."""
    grey = to_grey(pixels)
    return np.dstack([np.uint8(255) * (grey > np.quantile(grey, rng.uniform(0.35, 0.7)))] * 3)


def grainy(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """Noise in grains of about a hundredth of the face's width."""
    grain = max(face.box.width / 100, 1)
    noise = rng.normal(0, rng.uniform(25, 70), (int(pixels.shape[0] / grain) + 1, int(pixels.shape[1] / grain) + 1, 3))
    return (pixels + resize(noise, (pixels.shape[1], pixels.shape[0]))).clip(0, 255).astype(np.uint8)


DEGRADATIONS: dict[str, Degradation] = {
    "mask": with_mask,
    "sunglasses": with_sunglasses,
    "blur": blurred,
    "small": shrunk,
    "pixelated": pixelated,
    "two tones": in_two_tones,
    "grain": grainy,
}


def degraded_face(face: Face, degrade: Degradation, rng: np.random.Generator) -> Face | None:
    """The face as the detector finds it once its surroundings are degraded, or None if it no longer does."""
    to_cutout = invert_affine(face.cutout.to_photo)
    box = face.box._replace(width=round(face.box.width * to_cutout[0, 0]))
    within = Face(box, transform(to_cutout, face.landmarks), face.cutout)
    return central_face(degrade(face.cutout.pixels, within, rng))


def _on_face(face: Face, fractions: Floats) -> Ints:
    points = transform(invert_affine(STANDARD.fit(face.landmarks)), fractions * STANDARD.size[0])
    return (points - 0.5).round().astype(np.int32)


def _painted(pixels: Pixels, shapes: list[Ints], colour: Floats, rng: np.random.Generator) -> Pixels:
    size = (pixels.shape[1], pixels.shape[0])
    cover = np.any([polygon_mask(shape, size) for shape in shapes], axis=0)
    opacity = blur(cover.astype(np.float32), 0.5)[..., None]
    light = rng.normal(0, rng.choice([0, 0.05, 0.12]), (rng.integers(8, 40), rng.integers(4, 12)))
    cloth = colour * (1 + resize(light, size)[..., None]) + rng.normal(0, rng.choice([0, 3]), (*cover.shape, 1))
    painted: Pixels = (pixels + (cloth.clip(0, 255) - pixels) * opacity).round().astype(np.uint8)
    return painted
