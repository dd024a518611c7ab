"""`facegraph enroll`, `people`, `rename`, `remove` and `forget`."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph.cli.gallery.common import (
    DryRun,
    FaceNumber,
    GalleryFile,
    Name,
    Scheduler,
    check_any_exists,
    counted,
    no_photos,
    open_gallery,
    place_in_words,
    tally,
)
from facegraph.cli.options import AsJson, Encoding, Exclude
from facegraph.cli.output import ERROR, notice, say, say_json

if TYPE_CHECKING:
    from facegraph.gallery import Enrolment


def enroll(
    gallery: GalleryFile,
    photos: Annotated[
        list[Path], typer.Argument(metavar="PHOTOS...", help="Photos, folders, or CSV lists with name and file.")
    ],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Whom all of the photos show.")] = None,
    face: FaceNumber = None,
    exclude: Exclude = None,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Add photos of known people to a gallery.

    Without --name, known/Ada/1.jpg and known/Ada.jpg both show Ada. Running it again skips what is unchanged.
    """
    from facegraph.gallery import Outcome, plan_enrolment

    check_any_exists(photos)
    entries = plan_enrolment(photos, name, face, exclude=exclude, encoding=encoding, on_notice=notice)
    if not entries:
        raise no_photos(photos)
    outcomes: Counter[str] = Counter()
    with open_gallery(gallery, create=True) as opened:
        for result in opened.enroll_all(entries, scheduler=scheduler):
            outcomes[result.outcome] += 1
            report_problems(result)
            if as_json:
                say_json(result.to_dict())
            elif result.outcome in (Outcome.ADDED, Outcome.REPLACED):
                say(f"{result.file}: {result.outcome} for {result.name}")
    notice(f"{counted(outcomes.total(), 'photo')}: {tally(outcomes)}.")
    raise typer.Exit(ERROR if outcomes[Outcome.FAILED] or outcomes[Outcome.SKIPPED] == outcomes.total() else 0)


def report_problems(result: Enrolment) -> None:
    notice(*(f"warning: {text}" for text in result.notices))
    if result.reason is not None:
        notice(f"{'error' if result.outcome == 'failed' else 'skipped'}: {result.reason}")


def people(
    gallery: GalleryFile,
    photos: Annotated[bool, typer.Option("--photos", help="List each person's photos, with their ids.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the people in a gallery."""
    with open_gallery(gallery) as opened:
        for person in opened.persons():
            if photos:
                for photo in opened.photos(person.id):
                    say_json(photo.to_dict()) if as_json else say(f"{person.name}: photo {photo.id}, {photo.file}")
            elif as_json:
                say_json({"name": person.name, "photos": person.confirmed, "suggested": person.suggested})
            else:
                more = f", {person.suggested:,} more suggested" if person.suggested else ""
                say(f"{person.name}: {counted(person.confirmed, 'photo')}{more}")
        if unnamed := opened.counts().unnamed:
            notice(f"It also holds {counted(unnamed, 'indexed face')}, unnamed.")


def rename(
    gallery: GalleryFile,
    name: Name,
    new_name: Annotated[str, typer.Argument(metavar="NEW_NAME", help="What to call them.")],
    merge: Annotated[bool, typer.Option("--merge", help="If NEW_NAME is taken, make the two one person.")] = False,
    as_json: AsJson = False,
) -> None:
    """Give a person another name."""
    with open_gallery(gallery) as opened:
        opened.rename(name, new_name, merge=merge)
    say_json({"name": new_name, "old_name": name}) if as_json else say(f"{name} is now {new_name}.")


def remove(
    gallery: GalleryFile,
    ids: Annotated[list[int], typer.Argument(metavar="IDS...", help="Ids that `people --photos` lists.")],
    as_json: AsJson = False,
) -> None:
    """Take single faces out of a gallery. An indexed face that has a name only loses the name. The files stay."""
    with open_gallery(gallery) as opened:
        photos = [opened.photo(face) for face in dict.fromkeys(ids)]
        opened.remove(*ids)
    for photo in photos:
        whose = f" from {photo.name}" if photo.name else ""
        say_json(photo.to_dict()) if as_json else say(f"Removed photo {photo.id}{whose}, {photo.file}")


def forget(
    gallery: GalleryFile,
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first, even in a terminal.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Erase a person for good: their name, and every face that is tied to them or matches them."""
    with open_gallery(gallery) as opened:
        erasure = opened.preview_forget(name)
        notice(
            f"This erases the name {erasure.name}, {counted(erasure.confirmed, 'confirmed face')} and "
            f"{counted(erasure.matching, 'matching face')}, and paints them out of other people's crops."
        )
        if dry_run:
            for face in map(opened.photo, erasure.faces):
                say_json(face.to_dict()) if as_json else say(f"{face.file}: {place_in_words(face)}")
            return
        if not yes and sys.stdin.isatty() and not typer.confirm("It cannot be undone. Go on?", err=True):
            notice("Nothing was erased.")
            raise typer.Exit(ERROR)
        faces = opened.forget(name)
    if as_json:
        say_json({"name": erasure.name, "faces": faces, "beyond_reach": erasure.beyond_reach})
    else:
        say(f"Forgot {erasure.name}: {counted(faces, 'face')} erased.")
    notice(*erasure.beyond_reach)
