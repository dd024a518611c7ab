"""The report: one printable page, with what is needed to repeat the comparison. It loads and runs nothing."""

import base64
import itertools
from collections.abc import Iterable, Sequence
from html import escape

from PIL import Image

from facegraph import __version__
from facegraph.calibration.model import one_in
from facegraph.evidence.drawing.originals import marked, original_of, pages_of
from facegraph.evidence.drawing.panels import Panel, panels_of
from facegraph.evidence.drawing.picture import VERDICT_COLOURS
from facegraph.evidence.drawing.report import Report, ReportedFace
from facegraph.images import ImageSource, Photo
from facegraph.images.writing import picture_bytes
from facegraph.models.registry import active_model

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2026; background: #fff; overflow-wrap: anywhere }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 2.2em; margin: 0 }
h2 { font-size: 1.3em; margin: 1.2em 0 .3em; border-bottom: 1px solid #dee1e6; break-after: avoid }
h3 { font-size: 1.05em; margin: .7em 0 .2em; break-after: avoid }
p, ul { margin: .2em 0 }
header p:first-of-type { font-size: 1.25em }
.notice { border-left: .25em solid #b07d00; padding-left: .6em; font-weight: 600; margin: .4em 0 }
.notes { white-space: pre-wrap }
figure { margin: 0; break-inside: avoid }
.photos { display: grid; grid-template-columns: repeat(auto-fill, minmax(14em, 1fr)); gap: 1em }
.photos img { display: block; width: 100%; height: 14em; object-fit: contain; object-position: left bottom }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 2.2em }
.pair .photos { grid-template-columns: 1fr }
.pair .photos img { height: 22em }
.photos p, .panels p { color: #5a616b; margin: 0 }
.photos code { font-size: .8em }
.photos .remark { color: #8a4b00; font-weight: 600 }
.panels { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 26rem), 1fr)); gap: 0 2.2em }
.panels img { width: 100%; margin-top: .5em }
table { border-collapse: collapse; width: 100%; table-layout: fixed; break-inside: avoid }
th, td { text-align: left; vertical-align: top; padding: .15em .8em .15em 0 }
th { font-weight: 600; width: 11em }
@page { margin: 14mm; @bottom-right { content: "Page " counter(page) " of " counter(pages); font: 8pt sans-serif } }
@media print {
  body { font-size: 8.5pt; line-height: 1.3; margin: 0; padding: 0 }
  .panels { grid-template-columns: 1fr 1fr; break-inside: avoid }
  .photos { grid-template-columns: repeat(5, 1fr) }
  .photos img { height: 11.5em }
}
"""
_LIMITS = (
    "The rate says how often strangers score this high. It is not the chance that these are different people, and "
    "among many comparisons some strangers will reach it.",
    "The likelihood ratio weighs one person against unrelated strangers. It is not the odds that this is one person, "
    "and it does not hold against a relative.",
    "Twins and close relatives score higher than strangers. Large age gaps, covered faces, profiles and poor photos "
    "lower the scores of one person.",
    "The rates were measured on the data named above, and may differ for other kinds of photo.",
    "Nothing here detects an edited, generated or rephotographed face.",
    "Colours and bars also answer to expression, light and make-up. One part alone is weak evidence.",
)
# The longest side of a photo, in pixels. Many photos are kept smaller, so that the page stays a few megabytes.
_LARGE, _SMALL, _FEW = 1200, 400, 12


def page_of(report: Report, photos: Iterable[ImageSource] = ()) -> bytes:
    """UTF-8 HTML. `photos` are originals that the report's faces may have come from."""
    at_hand, count = list(pages_of(photos)), sum(map(len, report.sides))
    sides = "".join(
        f'<section><h3>{title}</h3><div class="photos">'
        f"{''.join(_photo(each, at_hand, _LARGE if count <= _FEW else _SMALL) for each in side)}</div></section>"
        for title, side in zip(("First side", "Second side"), report.sides, strict=True)
    )
    notes = f'<h2>Notes</h2><p class="notes">{escape(report.notes)}</p>' if report.notes.strip() else ""
    headline = escape(report.headline)
    page = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Face comparison: {headline}</title><style>{_STYLE}</style></head>
<body><header><h1 style="color: rgb{VERDICT_COLOURS[report.verdict]}">{headline}</h1>
{_paragraphs(report.summary)}{_paragraphs(report.notices, "notice")}</header>
<main>{notes}<h2>Photos</h2><div class="{"pair" if count == 2 else ""}">{sides}</div>
<h2>Evidence</h2><div class="panels">{"".join(map(_panel, panels_of(report)))}</div>{_paragraphs([report.grounds])}
<h2>Settings</h2>{_settings(report)}
<h2>Limits</h2><ul>{"".join(f"<li>{limit}</li>" for limit in _LIMITS)}</ul></main></body></html>
"""
    return page.encode(errors="backslashreplace")  # a file's name need not be valid Unicode


def image_tag(picture: bytes, kind: str, description: str) -> str:
    return f'<img src="data:image/{kind};base64,{base64.b64encode(picture).decode()}" alt="{escape(description)}">'


def _paragraphs(lines: Iterable[str], style: str = "") -> str:
    return "".join(f'<p class="{style}">{escape(line)}</p>' for line in lines if line)


def _photo(reported: ReportedFace, at_hand: Sequence[Photo], side: int) -> str:
    face, picture, digest = reported.face, "", ""
    facts = [f"Weight {reported.weight:.0%}", f"Seems {' and '.join(reported.flaws)}" if reported.flaws else ""]
    if face is None:
        facts.append("A saved template, without a picture")
    else:
        left, top, width, height = face.box
        facts.append(f"Face {width} x {height} at ({left}, {top})" + (f", page {face.page}" if face.page > 1 else ""))
        page = original_of(face, itertools.chain(pages_of([reported.picture]), at_hand))
        if page is None:
            facts.append("Cropped: the original was not at hand, or has changed")
        image = Image.fromarray(face.cutout.pixels) if page is None else marked(page, face, side)
        picture = image_tag(picture_bytes(image, "JPEG"), "jpeg", reported.name)
        digest = f"<p>SHA-256 <code>{face.sha256}</code></p>" if face.sha256 else "<p>Not a file, so no hash</p>"
    remark = _paragraphs([reported.remark[:1].upper() + reported.remark[1:]], "remark")
    caption = f"<strong>{escape(reported.name)}</strong>{remark}{_paragraphs(facts)}{digest}"
    return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"


def _panel(panel: Panel) -> str:
    caption = f"<figcaption><h3>{panel.title}</h3><p>{panel.caption}</p></figcaption>"
    return f"<figure>{caption}{image_tag(picture_bytes(panel.image, 'PNG'), 'png', panel.description)}</figure>"


def _settings(report: Report) -> str:
    descriptor, detector = (active_model(kind).name for kind in ("descriptor", "detector"))
    rows = {
        "Version": f"facegraph {__version__}",
        "Model": f"{descriptor}, with the {detector} detector",
        "Method": f"{report.method.name} ({report.method.key})",
        "Score": report.evidence.distributions.in_words,
        "Rate for a match": f'{one_in(report.fmr)} pairs of strangers may be called "same" (fmr {report.fmr:.3g})',
        "Rates measured on": report.calibration.fitted_on or "not recorded",
    }
    lines = (f'<tr><th scope="row">{name}</th><td>{escape(value)}</td></tr>' for name, value in rows.items())
    return f"<table>{''.join(lines)}</table>"
