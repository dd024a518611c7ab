"""From photos to the patch maps of the paper's experiments, through the cache."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

import numpy as np

from facegraph._support.arrays import Array, Floats
from facegraph._support.files import file_hash
from facegraph._support.products import unit_length
from facegraph._support.progress import Progress, silent
from facegraph._workers.threads import map_ordered
from facegraph.descriptors.combined import combined
from facegraph.descriptors.gabor import gabor
from facegraph.descriptors.grid import PAPER_CROP, PAPER_GRID, PatchGrid, grey_crop
from facegraph.descriptors.hog import hog
from facegraph.descriptors.lbp import lbp
from facegraph.descriptors.le import LearnedDescriptor
from facegraph.errors import InvalidInputError, UnreadableImageError
from facegraph.evaluation.cache import DescriptorCache
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.models.fitted import digest_of
from facegraph.models.network import active_network
from facegraph.models.registry import active_model

PAPER_DESCRIPTORS = ("lbp", "hog", "gabor", "le")
DESCRIPTORS = (*PAPER_DESCRIPTORS, "combined", "network")
LEARNED_FROM_BANK = ("le", "combined", "network")
BANK_SIZE = 3000
_LEARNING_FACES = 500
_HAND_MADE: dict[str, Callable[[Array, PatchGrid], Floats]] = {"lbp": lbp, "hog": hog, "gabor": gabor}
_NO_FACE = np.zeros(0, np.uint8)


@dataclass(eq=False)
class PatchMaps:
    """Describes photos with any of `DESCRIPTORS`. Whatever is learned comes from the bank, unless `le` is given.

    The bank is the first `bank_size` of `bank_photos` that show a face: by default 3,000, or all if there are fewer.
    """

    bank_photos: Sequence[Path] = field(default=(), repr=False)
    bank_size: int | None = None
    grid: PatchGrid = PAPER_GRID
    find_face: Callable[[Path], Face | None] = central_face
    cache: DescriptorCache = field(default_factory=DescriptorCache)
    progress: Progress = silent
    le: LearnedDescriptor | None = field(default=None, repr=False)
    _crops: dict[Path, Array] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.grid.starts(min(PAPER_CROP.size))
        if self.bank_size is not None and not 1 <= self.bank_size <= len(self.bank_photos):
            raise InvalidInputError(
                f"The bank offers {len(self.bank_photos):,} photos, so its size cannot be {self.bank_size:,}. "
                "Give a larger bank or another size."
            )

    def with_faces(self, photos: Sequence[Path], most: int | None = None) -> list[Path]:
        """Those in which a face is found."""
        found = (photo for photo, crop in zip(photos, map_ordered(self.crop, photos), strict=True) if crop.size)
        return list(self.progress(islice(found, most), "Finding faces", min(most or len(photos), len(photos))))

    @cached_property
    def bank(self) -> list[Path]:
        if not (faces := self.with_faces(self.bank_photos, self.bank_size or BANK_SIZE)):
            raise InvalidInputError("This experiment needs a bank of other people's faces. Name a folder with --bank.")
        return faces

    def crop(self, photo: Path) -> Array:
        """The paper's grey crop, which is empty where no face is found."""
        if photo not in self._crops:
            self._crops[photo] = self._of_face(photo, repr(PAPER_CROP), grey_crop)
        return self._crops[photo]

    def describe(self, descriptor: str, photos: Sequence[Path]) -> Floats:
        """Photos x rows x columns x features, in half precision. Every photo must show a face."""
        return self._stacked(self._describer(descriptor), photos, f"Describing faces ({descriptor})")

    def _describer(self, descriptor: str) -> Callable[[Path], Floats]:
        match descriptor:
            case "lbp" | "hog" | "gabor":
                function = _HAND_MADE[descriptor]
                return partial(self._of_crop, f"{descriptor} {self.grid}", lambda crop: function(crop, self.grid))
            case "le":
                if self.le is None:
                    self.le = LearnedDescriptor.fit(list(map(self.crop, self.bank[:_LEARNING_FACES])), self.grid)
                numbers = digest_of(*vars(self.le.encoder).values(), self.le.mean, self.le.axes)
                return partial(self._of_crop, f"le {self.le.grid} {numbers}", self.le)
            case "combined":
                parts = [self._describer(name) for name in PAPER_DESCRIPTORS]
                return lambda photo: combined(part(photo) for part in parts)
            case "network":
                centre = np.mean([self._network_map(photo) for photo in self.bank[:_LEARNING_FACES]], 0, np.float32)
                return lambda photo: unit_length(self._network_map(photo) - centre)
        raise InvalidInputError(f"There is no descriptor {descriptor!r}. Choose from: {', '.join(DESCRIPTORS)}.")

    def _stacked(self, describe: Callable[[Path], Floats], photos: Sequence[Path], title: str) -> Floats:
        maps = np.empty((len(photos), *describe(photos[0]).shape), np.float16)
        for index, patches in enumerate(self.progress(map_ordered(describe, photos), title, len(photos))):
            maps[index] = patches
        return maps

    def _of_crop(self, settings: str, describe: Callable[[Array], Floats], photo: Path) -> Floats:
        crop = self.crop(photo)
        return self.cache.get(crop.tobytes(), settings, lambda: describe(crop).astype(np.float16))

    def _of_face(self, photo: Path, settings: str, describe: Callable[[Face], Array]) -> Array:
        def compute() -> Array:
            face = self.find_face(photo)
            return _NO_FACE if face is None else describe(face)

        return self.cache.get(content_hash(photo), f"{settings} {self._finder}", compute)

    def _network_map(self, photo: Path) -> Floats:
        network = active_network()
        return self._of_face(photo, network.key, lambda face: face.seen_by(network).patches.astype(np.float16))

    @cached_property
    def _finder(self) -> str:
        return f"{self.find_face.__module__}.{self.find_face.__qualname__} {active_model('detector').key}"


def content_hash(path: Path) -> bytes:
    try:
        return bytes.fromhex(file_hash(path))
    except OSError as error:
        raise UnreadableImageError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
