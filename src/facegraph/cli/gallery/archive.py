"""`facegraph index`, `xmp` and `prune`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from facegraph.cli.gallery.common import (
    DryRun,
    GalleryFile,
    Scheduler,
    check_any_exists,
    counted,
    no_photos,
    open_gallery,
    tally,
)
from facegraph.cli.options import AsJson, Exclude, Photos
from facegraph.cli.output import ERROR, notice, say, say_json

Folders = Annotated[list[Path] | None, typer.Argument(metavar="[FOLDERS...]", help="Only the photos under these.")]


def index(
    gallery: GalleryFile,
    photos: Photos,
    exclude: Exclude = None,
    again: Annotated[bool, typer.Option("--again", help="Search known photos too, for faces missed before.")] = False,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Remember every face in an archive's photos and films, with the names that their XMP gives.

    Running it again resumes, and follows files that were changed, moved or deleted.
    """
    from facegraph.gallery import Change

    if not gallery.exists():
        check_any_exists(photos)
    outcomes: Counter[str] = Counter()
    passed_over: list[str] = []
    with open_gallery(gallery, create=True) as opened:
        results = opened.iter_index(
            photos, exclude=exclude, again=again, scheduler=scheduler, on_notice=passed_over.append
        )
        for result in results:
            outcomes[result.outcome] += 1
            notice(*(f"warning: {text}" for text in result.notices))
            if result.reason is not None:
                notice(f"error: {result.reason}")
            if as_json:
                say_json(result.to_dict())
            elif result.outcome == Change.REMOVED:
                say(f"{result.file}: removed")
            elif result.outcome not in (Change.UNCHANGED, Change.FAILED, Change.AWAY):
                say(f"{result.file}: {result.outcome}, {counted(result.faces, 'face')}")
        counts = opened.counts()
    notice(*passed_over)
    if away := outcomes[Change.AWAY]:
        notice(f"warning: {counted(away, 'photo')} not there, and kept as away. `facegraph prune` drops them for good.")
    if outcomes.total() == away:
        raise no_photos(photos)
    states = f"{counts.unnamed:,} unnamed, {counts.suggested:,} of those with a suggestion"
    notice(
        f"{counted(outcomes.total(), 'photo')}: {tally(outcomes)}.",
        f"The index holds {counted(counts.faces, 'face')}: {states}.",
    )
    raise typer.Exit(ERROR if outcomes[Change.FAILED] else 0)


def xmp(gallery: GalleryFile, folders: Folders = None, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Write confirmed names to XMP sidecars, for photo managers. All else in them stays, and no photo is touched."""
    outcomes: Counter[str] = Counter()
    with open_gallery(gallery) as opened:
        for sidecar in opened.write_xmp(dry_run=dry_run, under=folders or None):
            outcome = "to write" if dry_run and sidecar.outcome == "written" else sidecar.outcome
            outcomes[outcome] += 1
            if sidecar.reason is not None:
                notice(f"error: {sidecar.reason}")
            if as_json:
                say_json({**sidecar.to_dict(), "dry_run": dry_run})
            elif sidecar.outcome == "written":
                changes = [*sidecar.names, *(f"no longer {name}" for name in sidecar.removed)]
                say(f"{sidecar.file}: {outcome} ({', '.join(changes)})")
        away = opened.counts().away
    notice(
        f"{counted(outcomes.total(), 'sidecar')}: {tally(outcomes)}."
        if outcomes
        else "No indexed photo has a confirmed name."
    )
    if away:
        notice(f"Left out: {counted(away, 'photo')} that `index` found to be away.")
    raise typer.Exit(ERROR if outcomes["failed"] else 0)


def prune(gallery: GalleryFile, folders: Folders = None, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Drop the photos that `index` found to be away, with their faces, names and corrections."""
    with open_gallery(gallery) as opened:
        files = opened.prune(folders or (), dry_run=dry_run)
    for file in files:
        say_json({"file": file, "dry_run": dry_run}) if as_json else say(file)
    notice(f"{'Would drop' if dry_run else 'Dropped'} {counted(len(files), 'file')} from the index.")
