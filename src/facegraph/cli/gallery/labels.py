"""`facegraph suggestions`, `label`, `mark` and `undo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph.cli.gallery.common import GalleryFile, open_gallery, place_in_words
from facegraph.cli.options import AsJson
from facegraph.cli.output import notice, say, say_json
from facegraph.errors import InvalidInputError

if TYPE_CHECKING:
    from facegraph.gallery import Step

NameOption = Annotated[str | None, typer.Option("--name", metavar="NAME", help="Who it is.")]


def suggestions(
    gallery: GalleryFile,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Only those for this person.")] = None,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the surest N.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the unnamed faces that look like known people, the surest first. Answer them with `label`."""
    with open_gallery(gallery) as opened:
        listed = opened.suggestions(name, limit=top)
    for face in listed:
        say_json(face.to_dict()) if as_json else say(f"{face.file}: {place_in_words(face)}: {face.suggested}?")
    if not listed.total:
        notice("There are no suggestions. `facegraph cluster` shows the unnamed faces in groups.")


def label(
    gallery: GalleryFile,
    ids: Annotated[list[int], typer.Argument(metavar="FACE_IDS...", help="As `find`, `cluster` and others list them.")],
    name: NameOption = None,
    not_name: Annotated[str | None, typer.Option("--not", metavar="NAME", help="Who it is not.")] = None,
    ignore: Annotated[bool, typer.Option("--ignore", help="Somebody who needs no name.")] = False,
    no_face: Annotated[bool, typer.Option("--no-face", help="It is no face at all.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Take back all that was said of it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Name faces, correct them or set them aside. What you say lasts, whatever is indexed later."""
    with open_gallery(gallery) as opened:
        step = opened.label(ids, name, not_name=not_name, ignore=ignore, no_face=no_face, clear=clear)
    _report(step, f"{step.description}.", as_json)


def mark(
    gallery: GalleryFile,
    photo: Annotated[Path, typer.Argument(metavar="PHOTO", help="An indexed photo.")],
    box: Annotated[str, typer.Option(metavar="LEFT,TOP,WIDTH,HEIGHT", help="In the upright photo's pixels.")],
    name: NameOption = None,
    page: Annotated[int, typer.Option(metavar="N", min=1, help="The page of a file that has several.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Add a face that the detector missed."""
    try:
        left, top, width, height = map(float, box.replace(",", " ").split())
    except ValueError:
        raise InvalidInputError(f'--box takes four numbers, such as 120,80,64,64, not "{box}".') from None
    with open_gallery(gallery) as opened:
        step = opened.mark_face(photo, (left, top, width, height), name, page=page)
        face = opened.photo(step.faces[0])
    say_json(face.to_dict()) if as_json else say(f"{face.file}: {place_in_words(face)}: {face.name or 'unnamed'}")


def undo(gallery: GalleryFile, as_json: AsJson = False) -> None:
    """Take back the last naming, correction, marking or renaming."""
    with open_gallery(gallery) as opened:
        step = opened.undo()
    _report(step, f"Undid: {step.description}.", as_json)


def _report(step: Step, words: str, as_json: bool) -> None:
    say_json(step.to_dict()) if as_json else say(words)
