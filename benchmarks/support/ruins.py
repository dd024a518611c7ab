"""Ways to ruin a photo. Those of `UNSEEN` have shaped no network, fitted number or rule."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy.ndimage import distance_transform_edt, gaussian_filter

from facegraph._support.arrays import Array, Pixels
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


def _sampled(pixels: Pixels, places: Array) -> Pixels:
    """The pixels at `places`, x + iy."""
    rows, columns = places.imag.round().astype(int), places.real.round().astype(int)
    return pixels[rows.clip(0, pixels.shape[0] - 1), columns.clip(0, pixels.shape[1] - 1)]


def _from_nose(pixels: Pixels, face: Face) -> tuple[complex, Array]:
    nose, (rows, columns) = complex(*face.landmarks[2]), np.indices(pixels.shape[:2])
    return nose, columns + 1j * rows - nose


def swirled(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    nose, away = _from_nose(pixels, face)
    turn = rng.uniform(0.8, 2) * np.exp(-((abs(away) / (0.35 * face.box.width)) ** 2))
    return _sampled(pixels, nose + away * np.exp(1j * turn))


def zoomed(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """The lens zoomed while the shutter was open."""
    nose, away = _from_nose(pixels, face)
    return np.mean([_sampled(pixels, nose + away * zoom) for zoom in np.linspace(0.7, 1.3, 13)], 0).astype(np.uint8)


def crystallised(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """Irregular cells of one colour, about 16 across the face."""
    is_seed = rng.random(pixels.shape[:2]) < (16 / face.box.width) ** 2
    return pixels[tuple(distance_transform_edt(~is_seed, return_distances=False, return_indices=True))]


def glaring(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """A flash, mirrored in the glass of a framed photo."""
    away = _from_nose(pixels, face)[1] / face.box.width - complex(*rng.normal(0, 0.15, 2))
    return (pixels + 330 * np.exp(-((abs(away) / 0.28) ** 2))[..., None]).clip(0, 255).astype(np.uint8)


def lettered(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """An agency's watermark, all over the picture."""
    picture, size = Image.fromarray(pixels), max(face.box.width // 4, 4)
    text = "\n".join(["SAMPLE COPY " * 8] * 16)
    ImageDraw.Draw(picture).multiline_text(tuple(-rng.integers(size, size=2)), text, "white", font_size=size)
    return np.asarray(picture)


def squeezed(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """A wide picture shown at 4:3, or the reverse."""
    height, width = pixels.shape[:2]
    return np.asarray(Image.fromarray(pixels).resize((round(width * rng.choice([3 / 4, 4 / 3])), height)))


def rippled(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """Mirrored in water, with rings that spread from somewhere near the nose."""
    nose, away = _from_nose(pixels, face)
    radial = (away / face.box.width - complex(*rng.normal(0, 0.2, 2))) * 25
    return _sampled(pixels, nose + away + 0.04 * face.box.width * np.sin(abs(radial)) * np.exp(1j * np.angle(radial)))


def doubled(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """One side of the picture is the other's mirror image, about a line that misses the nose a little."""
    nose, away = _from_nose(pixels, face)
    axis = rng.normal(0, 0.08) * face.box.width
    return _sampled(pixels, nose + axis + abs(away.real - axis) * rng.choice([-1, 1]) + 1j * away.imag)


def creased(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """A print that was torn through the face and taped together a little out of line."""
    nose, away = _from_nose(pixels, face)
    along = np.exp(1j * rng.uniform(0, np.pi))
    beside = (away / along).imag / face.box.width + rng.normal(0, 0.1)
    mended = _sampled(pixels, nose + away + (beside > 0) * 0.12 * face.box.width * along)
    return np.where(abs(beside[..., None]) < 0.025, np.uint8(235), mended)


def mouldy(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """Brown blotches over a third of an old print."""
    growth = gaussian_filter(rng.standard_normal(pixels.shape[:2]), 0.04 * face.box.width)
    return np.where(growth[..., None] > np.quantile(growth, 0.67), pixels // 4 + np.uint8([70, 50, 15]), pixels)


def slanted(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """A print on a table, photographed from one corner."""
    nose, away = _from_nose(pixels, face)
    nearness = 1 - 0.35 * away.imag / face.box.width
    return _sampled(pixels, nose + (away + (0.35 + 0.25j) * away.imag) / nearness.clip(0.3))


def dithered(pixels: Pixels, face: Face, rng: np.random.Generator) -> Pixels:
    """An old computer's picture: eight colours, scattered to make the others."""
    return np.dstack([Image.fromarray(plane).convert("1").convert("L") for plane in pixels.transpose(2, 0, 1)])


SEEN: dict[str, Degradation] = {
    **DEGRADATIONS,
    "dark": _exposed(0.08, 0),
    "faded": _exposed(0.25, 170),
    "side light": side_lit,
    "negative": lambda pixels, face, rng: 255 - pixels,
    "on its side": lambda pixels, face, rng: np.ascontiguousarray(np.rot90(pixels, rng.choice([1, 3]))),
    "upside down": lambda pixels, face, rng: np.ascontiguousarray(np.rot90(pixels, 2)),
    "halftone": halftone,
    "torn": torn,
    "ghosted": ghosted,
    "frosted": frosted,
    "painted": _with_pillow(lambda picture: picture.filter(ImageFilter.MedianFilter(11))),
    "outlined": _with_pillow(lambda picture: picture.convert("L").filter(ImageFilter.CONTOUR)),
    **{each.__name__: each for each in (swirled, zoomed, crystallised, glaring, lettered, squeezed)},
}
UNSEEN: dict[str, Degradation] = {
    each.__name__: each for each in (rippled, doubled, creased, mouldy, slanted, dithered)
}
