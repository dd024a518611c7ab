"""From any depth and colour mode to RGB bytes."""

import math

import numpy as np
from PIL import Image

from facegraph._support.arrays import Array, Pixels

_SAMPLED_VALUES = 1_000_000
_BAND_PIXELS = 2**18  # converting a large picture at once would hold three more copies of it


def image_to_rgb(image: Image.Image) -> Pixels:
    """Transparent pixels become white. Deep grey images are scaled, where Pillow's `convert` would clip them."""
    image.load()  # some plug-ins know the size and mode only then
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        return array_to_rgb(np.asarray(image))
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    rows = max(_BAND_PIXELS // image.width, 1)
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(_on_white(band) if image.has_transparency_data else band.convert("RGB"))
    return pixels


def array_to_rgb(values: Array) -> Pixels:
    """`values` is height x width, or has 1 (grey), 2 (grey, alpha), 3 (RGB) or 4 (RGBA) channels last."""
    values = np.atleast_3d(values)
    if values.shape[2] in (2, 4):
        return image_to_rgb(Image.fromarray(np.dstack([_to_bytes(values[..., :-1]), _to_bytes(values[..., -1:])])))
    colour = _to_bytes(values)
    return np.ascontiguousarray(colour) if colour.shape[2] == 3 else np.dstack([colour] * 3)


def _on_white(image: Image.Image) -> Image.Image:
    paper, front = Image.new("RGB", image.size, "white"), image.convert("RGBA")
    paper.paste(front, mask=front)
    return paper


def _to_bytes(values: Array) -> Array:
    if values.dtype == np.uint8:
        return values
    black, white = _used_range(values)
    scaled = np.empty(values.shape, np.uint8)
    for top in range(0, len(values), 256):  # in bands, to avoid a float copy of a large scan
        band = (values[top : top + 256].astype(np.float32) - black) * (255 / (white - black))
        scaled[top : top + 256] = band.round().clip(0, 255)
    return scaled


def _used_range(values: Array) -> tuple[float, float]:
    """The values that stand for black and white. Scanners use 10 to 16 bits, sometimes with an offset."""
    if values.dtype == np.bool_:
        return 0, 1
    step = max(1, math.isqrt(values.size // _SAMPLED_VALUES))
    sample = values[::step, ::step].astype(np.float32)
    low, high = (float(value) for value in np.percentile(sample, [0.1, 99.9]))  # hot pixels set no range
    if low >= -0.1 * high:
        if values.dtype.kind == "f" and high <= 1.5:
            return 0, 1
        if high <= 255:
            return 0, 255
        white = 2 ** math.ceil(math.log2(high + 1)) - 1
        if high - low >= 0.4 * white or high == low:
            return 0, white
    return low, max(high, low + 1)
