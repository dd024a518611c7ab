"""One picture that explains a comparison."""

import io
from typing import TYPE_CHECKING

from PIL import Image

from facegraph.calibration.model import Verdict
from facegraph.evidence.drawing.canvas import FAINT, INK, MUTED, ZOOM, Canvas, wrapped
from facegraph.evidence.drawing.panels import CHART_HEIGHT, FACE, WIDTH, panels_of
from facegraph.evidence.drawing.views import AGREE, DIFFER

if TYPE_CHECKING:
    from facegraph.comparison import Comparison

VERDICT_COLOURS = {Verdict.SAME: AGREE, Verdict.DIFFERENT: DIFFER, Verdict.INCONCLUSIVE: MUTED}
_EDGE, _BETWEEN, _HEADING = 32, 40, 56
_TEXT = 2 * WIDTH + _BETWEEN


def picture_of(result: "Comparison", credit: str = "") -> bytes:
    """A PNG. `credit` ends its small print."""
    lead = [result.rate_in_words, *wrapped("" if result else result.reason, 19, _TEXT - 20)]
    caution = "A match is a lead for a person to check, not proof."
    notes = wrapped(f"{result.evidence.scored} {result.evidence.illustration} {caution} {credit}", 13, _TEXT)
    faces_top = 96 + 26 * len(lead)
    charts_top = faces_top + _HEADING + FACE + 42
    notes_top = charts_top + _HEADING + CHART_HEIGHT + 14
    canvas = Canvas(_TEXT + 2 * _EDGE, notes_top + 19 * len(notes) + 24)

    colour = VERDICT_COLOURS[result.verdict]
    canvas.box((_EDGE, 28), (_EDGE + 6, faces_top - 22), colour)
    canvas.text((_EDGE + 20, 60), result.headline, 38, colour, bold=True)
    for row, line in enumerate(lead):
        canvas.text((_EDGE + 20, 94 + 26 * row), line, 19)
    for index, panel in enumerate(panels_of(result)):
        left, top = _EDGE + index % 2 * (WIDTH + _BETWEEN), charts_top if index // 2 else faces_top
        canvas.text((left, top + 20), panel.title, 21, INK, bold=True)
        canvas.text((left, top + 43), panel.caption, 15, MUTED)
        canvas.paste((left, top + _HEADING), panel.image)
    canvas.line([(_EDGE, notes_top), (_EDGE + _TEXT, notes_top)], FAINT)
    for row, line in enumerate(notes):
        canvas.text((_EDGE, notes_top + 24 + 19 * row), line, 13, MUTED)
    return png_bytes(canvas.image.reduce(ZOOM))


def png_bytes(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=3)
    return file.getvalue()
