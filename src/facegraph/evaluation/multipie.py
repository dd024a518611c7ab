"""Multi-PIE, split by subject as in Lu, Zhao and Tang 2013, section 4."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from facegraph.errors import InvalidInputError
from facegraph.evaluation.banks import shuffled
from facegraph.evaluation.pairs import LabelledPair, pairs_among
from facegraph.images.folders import photo_files

_NAME = re.compile(r"(?P<subject>[0-9]{3})_[0-9]{2}_[0-9]{2}_(?P<camera>[0-9]{3})_[0-9]{2}(?![0-9])")
_PARTS = {"S1": range(1, 101), "S2": range(101, 301), "S3": range(301, 347)}


@dataclass(frozen=True)
class MultiPie:
    """Photos by subject number."""

    folder: Path
    subjects: dict[int, list[Path]]

    @classmethod
    def read(cls, folder: Path, cameras: Collection[str] = ()) -> MultiPie:
        """The multi-view photos anywhere under `folder`, from all cameras or from those named, such as 05_1."""
        if not folder.is_dir():
            raise InvalidInputError(f"{folder}: is no folder. Check the path.")
        wanted, seen, subjects = {camera.replace("_", "") for camera in cameras}, set(), defaultdict(list)
        for photo in photo_files([folder]):
            if "highres" in photo.relative_to(folder).parts:  # the set's portraits, which are named otherwise
                continue
            name = _NAME.match(photo.name)
            if name is None or not any(int(name["subject"]) in part for part in _PARTS.values()):
                raise InvalidInputError(
                    f"{photo}: is not named subject_session_recording_camera_lighting, as in 001_01_01_051_06.png, "
                    "with a subject from 001 to 346. Rename it or move it away."
                )
            seen.add(name["camera"])
            if not wanted or name["camera"] in wanted:
                subjects[int(name["subject"])].append(photo)
        if missing := sorted(wanted - seen):
            raise InvalidInputError(f"{folder}: has no camera {missing[0]}. It has: {', '.join(sorted(seen))}.")
        return cls(folder, dict(sorted(subjects.items())))

    def bank_photos(self) -> list[Path]:
        """S1, in a fixed random order."""
        return shuffled([photo for photos in self._part("S1").values() for photo in photos])

    def test_pairs(self) -> list[LabelledPair]:
        """S2: ten folds of 500 true pairs and 500 pairs of strangers."""
        return pairs_among(self._part("S2"), 500)

    def development_pairs(self) -> list[LabelledPair]:
        """S3: ten folds of 100 true pairs and 100 pairs of strangers."""
        return pairs_among(self._part("S3"), 100)

    def _part(self, name: str) -> dict[str, list[Path]]:
        numbers = _PARTS[name]
        if people := {str(subject): photos for subject, photos in self.subjects.items() if subject in numbers}:
            return people
        raise InvalidInputError(
            f"{self.folder}: has no photo of part {name}, subjects {numbers[0]:03} to {numbers[-1]}. Add them."
        )
