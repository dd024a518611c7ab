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
        name, command = "The calibration", f"facegraph calibrate FOLDER --method {method.name}"
        if given is not None and not isinstance(given, Calibration):
            name, command = f"{given}: this calibration", f"{command} --output {given}"
        raise ModelError(
            f"{name} was fitted to another method or model, or to earlier "
            f"weights ({calibration.method_key}, not {method.key}). Renew it with `{command}`."
        )
    return calibration
