"""The shipped weights and fitted numbers, which `training/` rebuilds."""

from pathlib import Path

FOLDER = Path(__file__).parent
BUILT_IN = FOLDER / "built-in"
METHODS = FOLDER / "methods"
