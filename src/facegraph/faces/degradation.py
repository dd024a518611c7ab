"""Drawn masks, sunglasses, blur and small sizes, for fitting and measuring under hard conditions."""

from collections.abc import Callable

import cv2
import numpy as np

from facegraph._support.arrays import Floats, Ints, Pixels
from facegraph.faces.alignment import STANDARD, invert, transform
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.images.operations import shrink

Degradation = Callable[[Pixels, Face, np.random.Generator], Pixels]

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
    return cv2.GaussianBlur(pixels, (0, 0), (strength or rng.uniform(0.02, 0.05)) * face.box.width)


def shrunk(pixels: Pixels, face: Face, rng: np.random.Generator, width: float | None = None) -> Pixels:
    """The photo at the size where the face is `width` pixels wide: by default 20 to 44."""
    zoom = min((width or rng.uniform(20, 44)) / face.box.width, 1)
    return shrink(pixels, (max(round(pixels.shape[1] * zoom), 1), max(round(pixels.shape[0] * zoom), 1)))


DEGRADATIONS: dict[str, Degradation] = {
    "mask": with_mask,
    "sunglasses": with_sunglasses,
    "blur": blurred,
    "small": shrunk,
}


def degraded_face(face: Face, degrade: Degradation, rng: np.random.Generator) -> Face | None:
    """The face as the detector finds it once its surroundings are degraded, or None if it no longer does."""
    to_cutout = invert(face.cutout.to_photo)
    box = face.box._replace(width=round(face.box.width * to_cutout[0, 0]))
    within = Face(box, transform(to_cutout, face.landmarks), face.cutout)
    return central_face(degrade(face.cutout.pixels, within, rng))


def _on_face(face: Face, fractions: Floats) -> Ints:
    points = transform(invert(STANDARD.fit(face.landmarks)), fractions * STANDARD.size[0])
    return (points - 0.5).round().astype(np.int32)


def _painted(pixels: Pixels, shapes: list[Ints], colour: Floats, rng: np.random.Generator) -> Pixels:
    cover = np.zeros(pixels.shape[:2], np.uint8)
    for shape in shapes:
        cv2.fillPoly(cover, [shape], 255, cv2.LINE_AA)
    left, top, width, height = cv2.boundingRect(cover)
    result = pixels.copy()
    if width and height:
        area = np.s_[top : top + height, left : left + width]
        light = rng.normal(0, rng.choice([0, 0.05, 0.12]), (rng.integers(3, 14), rng.integers(2, 6)))
        cloth = colour * (1 + cv2.resize(light, (width, height), interpolation=cv2.INTER_CUBIC)[..., None])
        cloth += rng.normal(0, rng.choice([0, 3]), (height, width, 1))
        opacity = cover[area][..., None] / 255
        result[area] = (pixels[area] * (1 - opacity) + cloth.clip(0, 255) * opacity).round()
    return result
