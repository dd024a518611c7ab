"""Charts. They need the `plots` extra, and neither a display nor pyplot's global state."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from facegraph._support.files import PathLike, check_output, write_output
from facegraph.errors import InvalidInputError, needs_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf")


def new_figure(width: float = 6.0, height: float = 4.5) -> Figure:
    """An empty figure of that many inches."""
    with needs_extra("plots", "Drawing a plot"):
        from matplotlib.figure import Figure
    return Figure((width, height), dpi=130, layout="constrained")


def check_plot_path(path: PathLike, force: bool = False) -> None:
    """Raise now whatever would stop `save_figure` after the long work."""
    target = Path(path)
    if target.suffix[1:].lower() not in _FORMATS:
        raise InvalidInputError(f"{target}: a plot's name must end in .png, .svg or .pdf.")
    if not target.parent.is_dir():
        raise InvalidInputError(f"{target}: its folder does not exist. Create it, or choose another place.")
    check_output(target, force=force)
    new_figure()


def save_figure(figure: Figure, path: PathLike, force: bool = False) -> None:
    """Write the figure in the format that the name's ending says. Only `force` replaces a user's own file."""
    check_plot_path(path, force)
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(path).suffix[1:].lower())
    write_output(path, picture.getvalue(), force=force)
