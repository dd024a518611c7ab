"""`facegraph detect`."""

from pathlib import Path
from typing import Any

import typer

from facegraph.cli.options import AsJson, Photos
from facegraph.cli.output import ERROR, notice, progress, say, say_json
from facegraph.errors import UnreadableImageError

commands = typer.Typer()


@commands.command()
def detect(photos: Photos, as_json: AsJson = False) -> None:
    """List the faces in photos, largest first.

    With --json, each face is one line, and so is each photo without a face (its box is null).
    """
    from facegraph._workers.processes import map_photos
    from facegraph.images.folders import photo_files

    files = list(photo_files(photos))
    failed = not files
    if not files:
        notice(f"error: no photos in {', '.join(map(str, photos))}.")
    for rows in progress(map_photos(_rows, files, len(files)), "Detecting", len(files)):
        if isinstance(rows, UnreadableImageError):
            notice(f"error: {rows}")
            failed = True
            continue
        for row in rows:
            say_json(row) if as_json else say(_in_words(row))
    raise typer.Exit(ERROR if failed else 0)


def _rows(file: Path) -> list[dict[str, Any]] | UnreadableImageError:
    from facegraph.faces import detection

    try:
        faces = detection.detect(file)
    except UnreadableImageError as error:
        return error
    rows = [{**face.to_dict(), "face": number} for number, face in enumerate(faces, 1)]
    return rows or [{"file": str(file), "box": None, "landmarks": None, "face": None}]


def _in_words(row: dict[str, Any]) -> str:
    if row["box"] is None:
        return f"{row['file']}: no face"
    left, top, width, height = row["box"]
    page = f" on page {row['page']}" if row["page"] > 1 else ""
    return f"{row['file']}: face {row['face']}{page}, {width}x{height} at ({left}, {top})"
