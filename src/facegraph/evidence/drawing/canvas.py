"""Smooth drawing with Pillow alone, in the font that it carries."""

import unicodedata
from functools import cache

from PIL import Image, ImageDraw, ImageFont

type Colour = tuple[int, ...]
type Point = tuple[float, float]

INK, MUTED, FAINT, WHITE = (28, 32, 38), (90, 97, 107), (222, 225, 230), (255, 255, 255)
MARKER = (255, 214, 0)
ZOOM = 2  # Pillow does not smooth shapes, so they are drawn larger


class Canvas:
    """Positions and sizes are in the final picture's pixels; `image` is `ZOOM` times as large."""

    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGB", (width * ZOOM, height * ZOOM), WHITE)
        self._draw = ImageDraw.Draw(self.image, "RGBA")

    def text(
        self, at: Point, words: str, size: int, colour: Colour = INK, anchor: str = "ls", bold: bool = False
    ) -> None:
        """`anchor` is Pillow's: left, middle or right, then "s" for the baseline or "m" for the middle."""
        weight = size * ZOOM / 48 if bold else 0
        self._draw.text(_zoomed(at)[0], _drawable(words), colour, _font(size), anchor, stroke_width=weight)

    def line(self, points: list[Point], colour: Colour, width: float = 1) -> None:
        self._draw.line(_zoomed(*points), colour, round(width * ZOOM), "curve")

    def polygon(self, points: list[Point], colour: Colour) -> None:
        self._draw.polygon(_zoomed(*points), colour)

    def box(self, corner: Point, opposite: Point, colour: Colour, radius: float = 0) -> None:
        (left, right), (top, bottom) = map(sorted, zip(corner, opposite, strict=True))
        self._draw.rounded_rectangle(_zoomed((left, top), (right, bottom)), radius * ZOOM, colour)

    def dot(self, at: Point, radius: float, colour: Colour) -> None:
        self._draw.circle(_zoomed(at)[0], radius * ZOOM, colour)

    def paste(self, at: tuple[int, int], image: Image.Image) -> None:
        self.image.paste(image, (at[0] * ZOOM, at[1] * ZOOM), image if image.mode == "RGBA" else None)


def width_of(words: str, size: int) -> float:
    return _font(size).getlength(_drawable(words)) / ZOOM


def wrapped(words: str, size: int, width: float) -> list[str]:
    lines: list[str] = []
    for word in words.split():
        if lines and width_of(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def shortened(words: str, size: int, width: float) -> str:
    """The end of `words`, if they are too wide."""
    tails = (f"...{words[-length:]}" for length in range(min(len(words), 80), 0, -1))
    return words if width_of(words, size) <= width else next(tail for tail in tails if width_of(tail, size) <= width)


def _drawable(words: str) -> str:
    """The font has little beyond ASCII, so accents are dropped and other signs become question marks."""
    signs = (sign for sign in unicodedata.normalize("NFKD", words) if not unicodedata.combining(sign))
    return "".join(sign if " " <= sign <= "~" else "?" for sign in signs)


def _zoomed(*points: Point) -> list[Point]:
    return [(x * ZOOM, y * ZOOM) for x, y in points]


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * ZOOM)
