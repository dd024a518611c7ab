"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from facegraph.methods import METHOD_NAMES

Photos = Annotated[list[Path], typer.Argument(metavar="PHOTOS...", help="Photos, or folders to search for them.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MethodName = Annotated[str, typer.Option("--method", metavar="|".join(METHOD_NAMES), help="How faces are scored.")]
CalibrationFile = Annotated[
    Path | None, typer.Option("--calibration", metavar="FILE", help="Your own rates, from `facegraph calibrate`.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace an output that facegraph did not write, or was edited.")]
Exclude = Annotated[
    list[str] | None,
    typer.Option("--exclude", metavar="PATTERN", help="Pass over files and folders like 'Trash' or '*.gif'."),
]
Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="A list's encoding if not UTF-8, such as cp1250."),
]
