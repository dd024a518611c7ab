"""What every method offers. Galleries, calibration, the command line and the web page know only this."""

from dataclasses import dataclass
from typing import Protocol, TypeGuard

import numpy as np

from facegraph._support.arrays import Array, Floats
from facegraph.calibration.model import Calibration
from facegraph.faces.alignment import Layout
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality, measured_quality

# One plain array, of the same shape and type for every face, so that any method's can be stored the same way.
type Template = Array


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


class SearchMethod(Method, Protocol):
    """A method that can search many faces at once. Its templates are float32 values that float16 holds exactly."""

    def position(self, template: Template) -> Floats:
        """A vector of length at most 1, then how crowded the space is around it: see `rough_score`."""

    def lighting(self, template: Template) -> Floats:
        """A few values for the photo's light and colour."""

    def lighting_loss(self, a: Floats, b: Floats) -> Floats:
        """How much lower than the rough score the score is for these two `lighting`s. Rows broadcast."""

    def quality(self, face: Face) -> Quality:
        """The face's measured quality, made worse where the method's own network sees less of a face."""


def rough_score(a: Floats, b: Floats) -> Floats:
    """Most of the score, for every position of `a` against every one of `b`. Alike lighting makes the whole lower."""
    rough: Floats = a[..., :-1] @ b[..., :-1].T - np.add.outer(a[..., -1], b[..., -1])
    return rough


def can_search(method: Method) -> TypeGuard[SearchMethod]:
    return hasattr(method, "position")


def quality_of(face: Face, method: Method) -> Quality:
    """The face's quality as `method`'s calibration expects it, computed once."""
    return face.cached(f"quality:{method.key}", method.quality if can_search(method) else measured_quality)


def template_of(face: Face, method: Method) -> Template:
    """The face's template, computed once."""
    return face.cached(f"template:{method.key}", method.describe)
