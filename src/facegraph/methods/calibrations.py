"""Which calibration a comparison uses."""

from facegraph._support.files import PathLike
from facegraph.calibration.model import Calibration
from facegraph.errors import ModelError
from facegraph.methods.protocol import Method


def calibration_for(method: Method, given: Calibration | PathLike | None = None) -> Calibration:
    """The user's calibration or the method's own, refused if it was fitted to other scores."""
    if given is None:
        calibration = method.calibration
    else:
        calibration = given if isinstance(given, Calibration) else Calibration.load(given)
    if calibration.method_key != method.key:
        name = "The calibration" if given is None or isinstance(given, Calibration) else f"{given}: this calibration"
        raise ModelError(
            f"{name} was fitted to another method or model ({calibration.method_key}, not {method.key}). "
            f"Make one with `facegraph calibrate FOLDER --method {method.name}`."
        )
    return calibration
