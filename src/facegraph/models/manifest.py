"""What is known about one network: the `model.json` in its folder."""

import json
from dataclasses import dataclass, fields
from pathlib import Path

from facegraph import data
from facegraph._support.files import write_private

MANIFEST = "model.json"
BUILT_IN_NAME = "built-in"
RATES_FILE = "fused.json"
KNOWN_NAMES = ("mobileface",)


@dataclass(frozen=True)
class Manifest:
    """A network in `folder`. `sha256` is its source file's, and `stored_sha256` that of the ONNX file in the folder.

    A descriptor reads `batch` crops at once, in the `framing` "arcface" or "square". With `mirror`, a face is
    described together with its mirror image. `known_as` names the shipped folder that has numbers fitted to it.
    """

    folder: Path
    name: str
    kind: str
    preset: str
    source: str = ""
    sha256: str = ""
    stored_sha256: str = ""
    framing: str = ""
    batch: int = 1
    mirror: bool = True
    known_as: str = ""

    def __post_init__(self) -> None:
        if not self.framing:  # the first manifests did not say
            object.__setattr__(self, "framing", "square" if self.preset == "facegraph" else "arcface")

    @property
    def path(self) -> Path:
        return self.folder / f"{self.kind}.onnx"

    @property
    def key(self) -> str:
        """Differs between any two networks whose outputs must not be compared."""
        # A known network's converted file may differ with the version of onnx that wrote it, while its outputs do not.
        digest = self.sha256 if self.known_as else self.stored_sha256
        return f"{digest[:16]}-{self.framing}{'-mirrored' * self.mirror}"

    @property
    def fitted_folder(self) -> Path:
        """Where its bank and rates lie: beside it, unless it is known and the user has fitted none."""
        shipped = self.known_as in KNOWN_NAMES and not (self.folder / RATES_FILE).is_file()
        return data.FOLDER / self.known_as if shipped else self.folder

    @property
    def ready(self) -> bool:
        """Whether it can give verdicts. The rates are written last of a descriptor's fitted files."""
        return self.kind != "descriptor" or (self.fitted_folder / RATES_FILE).is_file()

    def save(self) -> None:
        stored = {field.name: getattr(self, field.name) for field in fields(self)[2:]}
        write_private(self.folder / MANIFEST, json.dumps(stored, indent=1).encode())
