"""The four panels that the picture and the page share."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter1d

from facegraph.evidence.distributions import ScoreDistributions
from facegraph.evidence.drawing.canvas import FAINT, INK, MARKER, MUTED, WHITE, ZOOM, Canvas, shortened, width_of
from facegraph.evidence.drawing.report import Report
from facegraph.evidence.drawing.views import AGREE, DIFFER, View, face_views
from facegraph.evidence.findings import Evidence

WIDTH = 588
FACE, _GAP = 290, 8
CHART_HEIGHT = 186
_PART_COLOURS = {"agree": AGREE, "differ": DIFFER, "unclear": MUTED}


class Panel(NamedTuple):
    """`description` stands in for the image, for those who cannot see it."""

    title: str
    caption: str
    image: Image.Image
    description: str


def panels_of(report: Report) -> list[Panel]:
    evidence, names = report.evidence, report.shown_names
    views = face_views(evidence, *report.shown, FACE * ZOOM)
    shown, total = len(evidence.landmark_pairs), len(evidence.points_a)
    points = f"Equal numbers mark a match: {shown} of {total:,}." if shown else f"None of the {total:,} stands out."
    return [
        Panel(
            "Where they agree",
            "Blue areas look alike. Orange areas differ. Uncoloured areas say little.",
            _agreement(views, names),
            "Both faces, coloured by how well they agree",
        ),
        Panel(
            "Matching points",
            f"{points} Many points match by chance.",
            _points(views, names, evidence),
            "Both faces, with numbered points",
        ),
        Panel(
            "Part by part",
            "How alike each part is, compared with many other pairs of photos.",
            _parts(evidence),
            ", ".join(f"{part}: {label}" for part, label in evidence.part_labels.items()),
        ),
        Panel(
            "How unusual is this score?",
            "How pairs of photos of this quality usually score.",
            _distributions(evidence.distributions),
            evidence.distributions.in_words,
        ),
    ]


def _faces(views: tuple[View, View], names: list[str], colour: bool) -> Canvas:
    canvas = Canvas(WIDTH, FACE + 24)
    for left, view, name in zip((0, FACE + _GAP), views, names, strict=True):
        picture = Image.fromarray(view.picture)
        canvas.paste((left, 0), picture if colour else picture.convert("L"))
        canvas.text((left + FACE / 2, FACE + 18), shortened(name, 14, FACE), 14, MUTED, "ms")
    return canvas


def _agreement(views: tuple[View, View], names: list[str]) -> Image.Image:
    canvas = _faces(views, names, colour=False)  # skin is orange enough to pass for disagreement
    for left, view in zip((0, FACE + _GAP), views, strict=True):
        canvas.paste((left, 0), Image.fromarray(view.overlay))
    return canvas.image


def _points(views: tuple[View, View], names: list[str], evidence: Evidence) -> Image.Image:
    canvas = _faces(views, names, colour=True)
    for left, view in zip((0, FACE + _GAP), views, strict=True):
        for number, (x, y) in enumerate((view.points[evidence.landmark_pairs] / ZOOM).tolist(), 1):
            canvas.dot((left + x, y), 9.5, INK)
            canvas.dot((left + x, y), 8.5, MARKER)
            canvas.text((left + x, y), str(number), 12, INK, "mm", bold=True)
    return canvas.image


def _parts(evidence: Evidence) -> Image.Image:
    canvas = Canvas(WIDTH, CHART_HEIGHT)
    middle, half = 280, 200
    for row, (part, value) in enumerate(evidence.parts.items()):
        y = 32 + 48 * row
        colour = _PART_COLOURS[evidence.part_words[part]]
        canvas.text((0, y), part.capitalize(), 18, INK, "lm")
        canvas.box((middle - half, y - 13), (middle + half, y + 13), (241, 243, 246))
        if part not in evidence.covered:
            canvas.box((middle, y - 13), (middle + half * value, y + 13), colour)
        canvas.text((middle + half + 14, y), evidence.part_labels[part], 18, colour, "lm", bold=True)
    canvas.line([(middle, 10), (middle, 150)], MUTED)
    canvas.text((middle - half, 172), "like two strangers", 15, DIFFER)
    canvas.text((middle + half, 172), "like one person", 15, AGREE, "rs")
    return canvas.image


def _distributions(distributions: ScoreDistributions) -> Image.Image:
    canvas = Canvas(WIDTH, CHART_HEIGHT)
    top, floor = 50, 152
    low, high = distributions.edges[0], distributions.edges[-1]

    def across(score: float) -> float:
        return float(np.clip((score - low) / (high - low) * WIDTH, 2, WIDTH - 2))

    centres = [across(score) for score in (distributions.edges[1:] + distributions.edges[:-1]) / 2]
    labels = []
    for shares, colour in ((distributions.strangers, DIFFER), (distributions.true_pairs, AGREE)):
        fine = np.linspace(centres[0], centres[-1], 240)
        heights = gaussian_filter1d(np.interp(fine, centres, shares), 6)
        outline = list(
            zip(fine.tolist(), (floor - heights / (heights.max() or 1) * (floor - top)).tolist(), strict=True)
        )
        canvas.polygon([(centres[0], floor), *outline, (centres[-1], floor)], (*colour, 70))
        canvas.line(outline, colour, 2)
        labels.append(float(fine[heights.argmax()]))
    apart = max(0, 130 - (labels[1] - labels[0])) / 2

    zones = [2, across(distributions.different_below), across(distributions.same_from), WIDTH - 2]
    verdicts = (("different", DIFFER, WHITE), ("inconclusive", FAINT, INK), ("same person", AGREE, WHITE))
    for left, right, (word, colour, ink) in zip(zones, zones[1:], verdicts, strict=False):
        canvas.box((left, floor + 4), (right, floor + 28), colour)
        if width_of(word, 14) + 4 < right - left:
            canvas.text(((left + right) / 2, floor + 16), word, 14, ink, "mm", bold=ink is WHITE)

    x = across(distributions.score)
    canvas.line([(x, 20), (x, floor + 4)], INK, 2.5)
    for centre, words, colour in ((labels[0] - apart, "strangers", DIFFER), (labels[1] + apart, "one person", AGREE)):
        half = width_of(words, 15) / 2 + 8
        centre = min(max(centre, half), WIDTH - half)
        if abs(centre - x) < half:  # clear of this pair's line, towards the roomier side
            centre = x + (half if (centre > x and x < WIDTH - 2 * half) or x < 2 * half else -half)
        canvas.text((centre, top - 8), words, 15, colour, "ms", bold=True)
    tag = min(max(x, 42), WIDTH - 43)
    canvas.box((tag - 42, 0), (tag + 42, 23), INK, 5)
    canvas.text((tag, 11.5), "this pair", 15, WHITE, "mm", bold=True)
    return canvas.image
