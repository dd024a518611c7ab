"""What every method offers. Galleries, calibration, the command line and the web page know only this."""

from dataclasses import dataclass
from typing import Protocol, TypeAlias

from facegraph._support.arrays import Array, Floats
from facegraph.calibration.model import Calibration
from facegraph.faces.alignment import Layout
from facegraph.faces.face import Face

# One plain array, of the same shape and type for every face, so that any method's can be stored the same way.
Template: TypeAlias = Array


@dataclass(frozen=True, eq=False)
class Agreement:
    """How well two faces agree at each place of a grid: rows x columns `values`, higher being more alike.

    In the crop that `layout` makes of either face, the first cell's centre is `origin` (x, y) and cells lie `step`
    pixels apart. `scored` says whether these very values went into the score or only illustrate it.
    """

    values: Floats
    layout: Layout
    origin: tuple[float, float]
    step: float
    scored: bool


class Method(Protocol):
    @property
    def name(self) -> str:
        """What users pass as `method=`."""

    @property
    def key(self) -> str:
        """Changes with whatever changes a template or a score. Templates under different keys are never compared."""

    @property
    def calibration(self) -> Calibration:
        """The rates that were measured for these scores."""

    def describe(self, face: Face) -> Template: ...

    def score(self, a: Template, b: Template) -> float:
        """Finite, symmetric, and higher for faces more alike."""

    def evidence(self, a: Face, b: Face) -> Agreement: ...


def template_of(face: Face, method: Method) -> Template:
    """The face's template, computed once."""
    return face.cached(f"template:{method.key}", method.describe)
