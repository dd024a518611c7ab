"""One picture that explains a comparison."""

from facegraph.calibration.model import Verdict
from facegraph.evidence.drawing.canvas import FAINT, INK, MUTED, ZOOM, Canvas, wrapped
from facegraph.evidence.drawing.panels import CHART_HEIGHT, FACE, WIDTH, panels_of
from facegraph.evidence.drawing.report import Report
from facegraph.evidence.drawing.views import AGREE, DIFFER
from facegraph.images.writing import picture_bytes

VERDICT_COLOURS = {Verdict.SAME: AGREE, Verdict.DIFFERENT: DIFFER, Verdict.INCONCLUSIVE: MUTED}
_EDGE, _BETWEEN, _HEADING = 32, 40, 56
_TEXT = 2 * WIDTH + _BETWEEN
_NOTICE = (138, 75, 0)
_MOST_NOTICES, _MOST_NOTE_LINES = 6, 40


def picture_of(report: Report) -> bytes:
    """A PNG. The notes end its small print."""
    rate, *rest = report.summary
    notices = list(report.notices[-_MOST_NOTICES:])
    if more := len(report.notices) - len(notices):
        notices.append(f"The report lists {more} more of these notices.")
    paragraphs = [(rate, 19, INK), (" ".join(rest), 16, INK), *((notice, 16, _NOTICE) for notice in notices)]
    lead = [(line, size, ink) for words, size, ink in paragraphs for line in wrapped(words, size, _TEXT - 20)]
    notes = wrapped(f"{report.grounds} {report.notes}", 13, _TEXT)[:_MOST_NOTE_LINES]
    faces_top = 98 + 24 * len(lead)
    charts_top = faces_top + _HEADING + FACE + 42
    notes_top = charts_top + _HEADING + CHART_HEIGHT + 14
    canvas = Canvas(_TEXT + 2 * _EDGE, notes_top + 19 * len(notes) + 24)

    colour = VERDICT_COLOURS[report.verdict]
    canvas.box((_EDGE, 28), (_EDGE + 6, faces_top - 22), colour)
    canvas.text((_EDGE + 20, 60), report.headline, 38, colour, bold=True)
    for row, (line, size, ink) in enumerate(lead):
        canvas.text((_EDGE + 20, 94 + 24 * row), line, size, ink)
    for index, panel in enumerate(panels_of(report)):
        left, top = _EDGE + index % 2 * (WIDTH + _BETWEEN), charts_top if index // 2 else faces_top
        canvas.text((left, top + 20), panel.title, 21, INK, bold=True)
        canvas.text((left, top + 43), panel.caption, 15, MUTED)
        canvas.paste((left, top + _HEADING), panel.image)
    canvas.line([(_EDGE, notes_top), (_EDGE + _TEXT, notes_top)], FAINT)
    for row, line in enumerate(notes):
        canvas.text((_EDGE, notes_top + 24 + 19 * row), line, 13, MUTED)
    return picture_bytes(canvas.image.reduce(ZOOM), "PNG")
