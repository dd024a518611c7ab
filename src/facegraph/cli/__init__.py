"""The command line: parse, call, print. Commands import the library inside their bodies, to keep --help instant."""

import atexit
import gc
import os
import sys
import warnings

from facegraph._workers.own_process import tune_own_process
from facegraph.cli.app import app
from facegraph.cli.output import ERROR, notice
from facegraph.errors import FaceGraphError, is_lack_of_memory


def main() -> None:
    tune_own_process()
    warnings.showwarning = _show_warning
    atexit.register(gc.freeze)  # a last search for garbage would take a tenth of a short call
    try:
        app(prog_name="facegraph")
    except (FaceGraphError, OSError) as error:
        notice(f"error: {error}")
        sys.exit(ERROR)
    except Exception as error:  # Python's own exit code, 1, would read as "different"
        if os.environ.get("FACEGRAPH_DEBUG"):
            raise
        if is_lack_of_memory(error):
            notice("error: out of memory. Close other programs, or use smaller photos.")
        else:
            notice(f"error: a fault in facegraph ({error!r}). Run again with FACEGRAPH_DEBUG=1 for the details.")
        sys.exit(ERROR)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    notice(f"warning: {message}")
