"""The list of commands."""

from typing import Annotated

import typer

from facegraph import __version__
from facegraph.cli import compare, detect, evaluate, gallery, models, pairs, serve

app = typer.Typer(
    help="Tell whether photos show the same person, how often a stranger would score that high, and why.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (compare, pairs, detect, gallery, models, evaluate, serve):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"facegraph {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass
