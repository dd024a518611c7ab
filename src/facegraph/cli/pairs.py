"""`facegraph pairs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facegraph.cli.options import AsJson, CalibrationFile, Encoding, Exclude, Force
from facegraph.cli.output import ERROR, notice, progress, say, say_json
from facegraph.errors import InvalidInputError

if TYPE_CHECKING:
    from facegraph.comparison.pairs import PairRow

commands = typer.Typer()

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xls", ".ods")


@commands.command()
def pairs(
    photos: Annotated[
        list[Path],
        typer.Argument(metavar="PHOTOS...|LIST.csv", help="Photos and folders, or a list with two columns of photos."),
    ],
    fdr: Annotated[
        float | None,
        typer.Option(metavar="RATE", help="For photos: the share of listed pairs that may be strangers; 0.01."),
    ] = None,
    exclude: Exclude = None,
    fmr: Annotated[
        float | None,
        typer.Option(metavar="RATE", help='For a list: the share of strangers that may be called "same"; 0.001.'),
    ] = None,
    method: Annotated[str | None, typer.Option(metavar="NAME", help="For a list: as for `compare`.")] = None,
    root: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For a list: where its paths start, if not beside it.")
    ] = None,
    encoding: Encoding = None,
    csv: Annotated[Path | None, typer.Option(metavar="OUT.csv", help="Also write the pairs as a table.")] = None,
    force: Force = False,
    calibration: CalibrationFile = None,
    as_json: AsJson = False,
) -> None:
    """List who appears twice, or give a verdict for each row of a list.

    Among photos, the bar rises with the number of pairs tried, so that about 1% of those listed are strangers.
    With --json, each pair is one line.
    """
    from facegraph._support.files import check_output
    from facegraph.comparison import RELATIVES
    from facegraph.comparison.pairs import compare_pairs, find_pairs

    is_list = any(path.suffix.lower() in _TABLE_SUFFIXES and not path.is_dir() for path in photos)
    if is_list and len(photos) > 1:
        raise InvalidInputError("Give either photos and folders, or one list of pairs.")
    for_photos = _given(fdr=fdr, exclude=exclude)
    for_list = _given(fmr=fmr, method=method, root=root, encoding=encoding)
    if unused := for_photos if is_list else for_list:
        raise InvalidInputError(
            f"--{next(iter(unused))} has no effect on {'a list' if is_list else 'photos'}. See --help."
        )
    inputs = [*photos, calibration]
    if csv is not None:
        check_output(csv, force=force, inputs=inputs)

    if is_list:
        table = compare_pairs(photos[0], calibration=calibration, progress=progress, **for_list)
    else:
        table = find_pairs(photos, calibration=calibration, progress=progress, **for_photos)
    if csv is not None:
        table.save(csv, force=force, inputs=inputs)
    same = 0
    for row in table:
        say_json(row.to_dict()) if as_json else say(_in_words(row))
        same += row.verdict == "same"
    notice(*(f"error: {error}" for error in table.errors), *table.notices)
    notice(f'Pairs compared: {table.tried:,}. Called "same": {same:,}.', *[RELATIVES][:same])
    raise typer.Exit(ERROR if table.errors else 0)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _in_words(row: PairRow) -> str:
    from facegraph.comparison import rate_in_words

    a, b = (
        f"{file} (face {face})" if face and face > 1 else file
        for file, face in ((row.file_a, row.face_a), (row.file_b, row.face_b))
    )
    if row.score is None or row.false_match_rate is None:
        return f"{a} and {b}: {row.verdict or 'no verdict'}. {row.reason}"
    grounds = (
        "They are one picture." if row.one_picture else rate_in_words(row.false_match_rate, bool(row.rate_is_bound))
    )
    return f"{a} and {b}: {row.verdict} (score {row.score:.4g}). {grounds}"
