"""One printable page that explains a comparison, with what is needed to repeat it. It loads and runs nothing."""

import base64
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

from facegraph import __version__
from facegraph.calibration.model import one_in
from facegraph.evidence.drawing.panels import Panel, panels_of
from facegraph.evidence.drawing.picture import VERDICT_COLOURS, png_bytes
from facegraph.faces.face import Face
from facegraph.faces.quality import measured_quality

if TYPE_CHECKING:
    from facegraph.comparison import Comparison

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2026; background: #fff }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 2.2em; margin: 0 }
h2 { font-size: 1.15em; margin: 1.1em 0 .2em; break-after: avoid }
p, ul { margin: .2em 0 }
header p { font-size: 1.15em }
.panels { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 26rem), 1fr)); gap: 0 2.2em }
figure { margin: 0; break-inside: avoid }
figcaption p { color: #5a616b; margin: 0 0 .5em }
img { width: 100% }
table { border-collapse: collapse; width: 100%; table-layout: fixed; break-inside: avoid }
th, td { text-align: left; vertical-align: top; padding: .15em .8em .15em 0; border-top: 1px solid #dee1e6 }
th { font-weight: 600; width: 11em }
td, header p { overflow-wrap: anywhere }
@page { margin: 12mm }
@media print {
  body { font-size: 8pt; line-height: 1.3; margin: 0; padding: 0 }
  .panels { grid-template-columns: 1fr 1fr }
}
"""
_LIMITS = (
    "A match is a lead for a person to check, not proof of identity.",
    "The rate says how often strangers score this high. It is not the chance that these are different people, and "
    "among many comparisons some strangers will reach it.",
    "Twins and close relatives score higher than strangers. Large age gaps, covered faces, profiles and poor photos "
    "lower the scores of one person.",
    "The rates were measured on the data named above, and may differ for other kinds of photo.",
    "Nothing here detects an edited, generated or rephotographed face.",
    "Colours and bars also answer to expression, light and make-up. One part alone is weak evidence.",
)


def page_of(result: "Comparison") -> bytes:
    """UTF-8 HTML."""
    evidence = result.evidence
    lead = "".join(f"<p>{escape(line)}</p>" for line in (result.rate_in_words, result.reason, *result.notices))
    parts = (
        (part.capitalize(), "covered" if part in evidence.covered else evidence.part_words[part], f"{value:+.2f}")
        for part, value in evidence.parts.items()
    )
    first, second = _facts(result.face_a), _facts(result.face_b)
    page = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Face comparison: {result.headline}</title><style>{_STYLE}</style></head>
<body><header><h1 style="color: rgb{VERDICT_COLOURS[result.verdict]}">{result.headline}</h1>{lead}</header>
<main><div class="panels">{"".join(map(_figure, panels_of(result)))}</div>
<h2>What went into the score</h2><p>{escape(evidence.scored)} {escape(evidence.illustration)}</p>
<h2>Parts, from -1 (like strangers) to +1 (like one person)</h2>{_table(parts)}
<h2>Photos</h2>{_table((name, first[name], second[name]) for name in first)}
<h2>Settings</h2>{_table(_settings(result))}
<h2>Limits</h2><ul>{"".join(f"<li>{limit}</li>" for limit in _LIMITS)}</ul></main></body></html>
"""
    return page.encode(errors="backslashreplace")  # a file's name need not be valid Unicode


def image_tag(png: bytes, description: str) -> str:
    return f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}" alt="{escape(description)}">'


def _figure(panel: Panel) -> str:
    caption = f"<figcaption><h2>{panel.title}</h2><p>{panel.caption}</p></figcaption>"
    return f"<figure>{caption}{image_tag(png_bytes(panel.image), panel.title)}</figure>"


def _table(rows: Iterable[tuple[str, ...]]) -> str:
    lines = (
        f'<tr><th scope="row">{escape(name)}</th>{"".join(f"<td>{escape(cell)}</td>" for cell in cells)}</tr>'
        for name, *cells in rows
    )
    return f"<table>{''.join(lines)}</table>"


def _facts(face: Face) -> dict[str, str]:
    left, top, width, height = face.box
    return {
        "File": face.file or "not named",
        "SHA-256": face.sha256 or "none: not read from a file",
        "Face": f"{width} x {height} pixels at ({left}, {top}), page {face.page}",
        "Flaws": ", ".join(measured_quality(face).flaws()) or "none found",
    }


def _settings(result: "Comparison") -> list[tuple[str, str]]:
    distributions = result.evidence.distributions
    return [
        ("Version", f"facegraph {__version__}"),
        ("Method", f"{result.method} ({result.scorer.key})"),
        (
            "Score",
            f"{result.score:.4g}; different below {distributions.different_below:.4g}, same from {distributions.same_from:.4g}",
        ),
        ("Accepted rate (fmr)", f"{result.fmr:g}, or {one_in(result.fmr)} pairs of strangers called the same"),
        ("Rates measured on", result.calibration.fitted_on or "not recorded"),
    ]
