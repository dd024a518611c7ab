"""HTML pages of thumbnails. They load nothing from elsewhere and run no script."""

import base64
from collections.abc import Sequence
from html import escape
from pathlib import Path

from facegraph.faces.alignment import square_layout
from facegraph.gallery.archive.groups import Group
from facegraph.gallery.search.finding import Hit
from facegraph.gallery.storage.faces import StoredFace
from facegraph.gallery.storage.records import jpeg_of

_THUMBNAIL = square_layout(96, margin=0.15)
_SHOWN_A_GROUP = 48
_SHOWN_IN_ALL = 10_000  # about 40 MB, which browsers still open quickly
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px system-ui, sans-serif; margin: 1.5rem }
section { content-visibility: auto; contain-intrinsic-size: auto 180px }
h2 { font-size: 1.05rem; margin: 1.4rem 0 .5rem }
small { font-weight: normal; opacity: .7; margin-left: .5em }
div { display: flex; flex-wrap: wrap; gap: 6px }
a { width: 96px; color: inherit; font-size: 11px; text-decoration: none; overflow: hidden; white-space: nowrap;
    text-overflow: ellipsis }
img { display: block; border-radius: 4px }
</style>
"""


def contact_sheet(groups: Sequence[Group]) -> str:
    """Of a large group it shows an even sample, from the most typical face to the least."""
    each = min(max(_SHOWN_IN_ALL // max(len(groups), 1), 4), _SHOWN_A_GROUP)
    sections, alone, room, listed = [], [], _SHOWN_IN_ALL, 0
    for group in groups:
        if room <= 0:
            break
        size = len(group.faces)
        if size == 1 and group.name is None:
            alone.append(_thumbnail(group.faces[0], group.faces[0].file, f"Group {group.number}"))
        else:
            shown = group.faces if size <= each else [group.faces[i * (size - 1) // (each - 1)] for i in range(each)]
            count = f"{size:,} faces" + (f", {len(shown)} shown" if len(shown) < size else "")
            sections.append(
                _section(group.title, count, [_thumbnail(face, face.file, face.name or "") for face in shown])
            )
        room, listed = room - min(size, each), listed + 1
    if alone:
        sections.append(_section("Seen once", f"{len(alone):,} groups of one face", alone))
    summary = f"{sum(len(group.faces) for group in groups):,} faces in {len(groups):,} groups."
    if listed < len(groups):
        summary += f" The largest {listed:,} are shown; --csv lists them all."
    advice = "Look a group over before you name it: its least typical faces come last. Each face shows its id."
    return _page("Faces by person", f"{summary} {advice}", sections)


def hit_sheet(hits: Sequence[Hit], title: str) -> str:
    """What `find` has found, in its order, with confirmed faces apart from the others."""
    kinds: dict[str, list[str]] = {"Confirmed": [], "Matching": [], "Nearest, but no match": []}
    for hit in hits[:_SHOWN_IN_ALL]:
        kind = list(kinds)[0 if hit.confirmed else 1 if hit.accepted else 2]
        kinds[kind].append(_thumbnail(hit.photo, hit.file, (hit.photo.taken or "")[:10]))
    summary = f"Faces found: {len(hits):,}." + f" The first {_SHOWN_IN_ALL:,} are shown." * (len(hits) > _SHOWN_IN_ALL)
    return _page(title, summary, [_section(kind, f"{len(shown):,}", shown) for kind, shown in kinds.items() if shown])


def _page(title: str, summary: str, sections: list[str]) -> str:
    heading = f"<title>{escape(title)}</title>\n<h1>{escape(title)}</h1>\n"
    return f"{_HEAD}{heading}<p>{summary}</p>\n{''.join(sections)}</html>\n"


def _section(title: str, remark: str, thumbnails: list[str]) -> str:
    return f"<section><h2>{escape(title)} <small>{remark}</small></h2><div>\n{''.join(thumbnails)}</div></section>\n"


def _thumbnail(stored: StoredFace, file: str, remark: str) -> str:
    jpeg = base64.b64encode(jpeg_of(stored.face.aligned(_THUMBNAIL), 80)).decode()
    path = Path(file).absolute()
    address = path.as_uri() + ("" if stored.time is None else f"#t={stored.time:.1f}")
    width, height = _THUMBNAIL.size
    return (
        f'<a href="{escape(address)}" title="{escape(file)}"><img alt="Face {stored.number} of" '
        f'width="{width}" height="{height}" src="data:image/jpeg;base64,{jpeg}">'
        f"{escape(path.name)}<br>{stored.id} {escape(remark)}</a>\n"
    )
