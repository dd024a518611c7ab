"""Results go to stdout, progress and notices to stderr. Names and paths cannot steer the terminal."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

ERROR = 2
_PIPE_CLOSED = 141  # what a shell reports for SIGPIPE
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def say(*lines: str) -> None:
    """Print each argument as one line of results."""
    if not _write(sys.stdout, lines):
        sys.exit(_PIPE_CLOSED)


def say_json(value: Any) -> None:
    say(json.dumps(value, allow_nan=False))


def notice(*lines: str) -> None:
    _write(sys.stderr, lines)


def progress[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Pass items through, with a progress bar where stderr is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        yield from bar.track(items, total, description=description)


def _write(stream: TextIO, lines: Iterable[str]) -> bool:
    """Whether anybody still reads."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        for line in lines:
            shown = _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], line)
            stream.write(shown.encode(encoding, "backslashreplace").decode(encoding) + "\n")
        stream.flush()
    except BrokenPipeError:  # typer would exit with 1, which reads as "different"
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python complains when it exits
        return False
    return True
