"""Run one benchmark: `python -m benchmarks SUBCOMMAND DATA [--model NAME]`.

Every module of this package is a subcommand. Its docstring is the help, and the parameters of its `main` are the
arguments and options, as Typer reads them. It runs in a FACEGRAPH_HOME of its own, where only the chosen model is in
use, so the processes that it starts use that model too.
"""

import argparse
import ast
import pkgutil
from importlib import import_module
from pathlib import Path

import typer

from benchmarks.support.homes import home_with
from facegraph.models.registry import BUILT_IN_NAME

HERE = Path(__file__).parent


def summaries() -> dict[str, str]:
    """Each subcommand's first line of help, read without importing what the benchmark needs."""
    names = [module.name for module in pkgutil.iter_modules([HERE]) if not module.ispkg and module.name != "__main__"]
    docs = (ast.get_docstring(ast.parse((HERE / f"{name}.py").read_bytes())) or "" for name in names)
    return {name.replace("_", "-"): doc.partition("\n")[0] for name, doc in zip(names, docs, strict=True)}


def main() -> None:
    known = summaries()
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        usage="%(prog)s SUBCOMMAND DATA [--model NAME] [options]",
        epilog="subcommands:\n" + "\n".join(f"  {name:20}{summary}" for name, summary in known.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
        allow_abbrev=False,
    )
    parser.add_argument("subcommand", nargs="?", choices=known, metavar="SUBCOMMAND", help="add --help for its options")
    parser.add_argument("--model", default=BUILT_IN_NAME, metavar="NAME", help="a model's name, or its file")
    chosen, rest = parser.parse_known_args()
    if chosen.subcommand is None:
        return parser.print_help()
    with home_with(chosen.model):
        module = import_module(f"benchmarks.{chosen.subcommand.replace('-', '_')}")
        command = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
        command.command(help=module.__doc__)(module.main)
        return command(rest, prog_name=f"{parser.prog} {chosen.subcommand}")


if __name__ == "__main__":
    main()
