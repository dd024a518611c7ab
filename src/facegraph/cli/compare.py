"""`facegraph compare`."""

from pathlib import Path
from typing import Annotated

import typer

from facegraph.cli.options import AsJson, CalibrationFile, Force, MethodName
from facegraph.cli.output import notice, say, say_json
from facegraph.errors import InvalidInputError
from facegraph.methods import DEFAULT_METHOD

commands = typer.Typer()

_EXIT_CODES = {"same": 0, "different": 1, "inconclusive": 3}
_FACE_HELP = "Which face of {}: 1 is the largest, as `detect` lists them."


@commands.command()
def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="A photo, or a folder of photos of one person.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The other photo or folder.")],
    method: MethodName = DEFAULT_METHOD,
    fmr: Annotated[
        float, typer.Option(metavar="RATE", help='The share of strangers that may be called "same".')
    ] = 1e-3,
    face_a: Annotated[int | None, typer.Option(metavar="N", help=_FACE_HELP.format("A"))] = None,
    face_b: Annotated[int | None, typer.Option(metavar="N", help=_FACE_HELP.format("B"))] = None,
    explain: Annotated[
        Path | None, typer.Option(metavar="OUT.png|OUT.html", help="Write a picture or a report that shows why.")
    ] = None,
    notes: Annotated[
        list[str] | None, typer.Option("--notes", metavar="TEXT", help="Your own words for the report. Repeatable.")
    ] = None,
    force: Force = False,
    calibration: CalibrationFile = None,
    as_json: AsJson = False,
) -> None:
    """Tell whether photos show the same person.

    Either side may be a folder of one person's photos, which are pooled into one verdict.
    Exits with 0 for same, 1 for different, 3 for inconclusive and 2 on an error.
    """
    from facegraph import comparison

    if explain is not None:
        comparison.check_report_path(explain, force, [a, b])
    elif notes:
        raise InvalidInputError("--notes go into the report. Add --explain OUT.html.")
    result = comparison.compare(a, b, method=method, fmr=fmr, face_a=face_a, face_b=face_b, calibration=calibration)
    notice(*result.notices)
    if explain is not None:
        result.save(explain, "\n".join(notes or ()), force=force)
        notice(f"Wrote {explain}.")
    if as_json:
        say_json(result.to_dict() | ({} if explain is None else {"evidence": result.evidence.to_dict()}))
    else:
        say(result.title, *result.summary)
    raise typer.Exit(_EXIT_CODES[result.verdict])
