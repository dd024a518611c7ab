"""Which refitter a method has."""

from facegraph.fitting.fused import FusedRefitter
from facegraph.fitting.patches import PatchesRefitter
from facegraph.fitting.refitting import Refitter, Unfitted
from facegraph.methods.fused import Fused
from facegraph.methods.patches import Patches
from facegraph.methods.protocol import Method


def refitter_for(method: Method) -> Refitter:
    if isinstance(method, Fused):
        return FusedRefitter(method)
    return PatchesRefitter() if isinstance(method, Patches) else Unfitted(method)
