"""One upright page of a picture, at whichever resolutions are asked for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from facegraph._support.arrays import Pixels
from facegraph.images.operations import shrink

_WORKING_PIXELS = 4_000_000


@dataclass(eq=False)
class Photo:
    """`size` is (width, height) once upright. `sha256` is the file's; pictures given as pixels have none.

    `decode(factor)` returns RGB bytes reduced by that factor or by a smaller one, whichever is cheapest.
    It adds to `damage` what it finds lost.
    """

    name: str
    size: tuple[int, int]
    decode: Callable[[int], Pixels]
    page: int = 1
    sha256: str | None = None
    damage: list[str] = field(default_factory=list)
    _copies: list[Pixels] = field(default_factory=list, repr=False)

    @classmethod
    def of_pixels(cls, name: str, pixels: Pixels, page: int = 1, sha256: str | None = None) -> Photo:
        return cls(name, (pixels.shape[1], pixels.shape[0]), lambda _: pixels, page, sha256)

    @property
    def notice(self) -> str:
        """What a damaged file has lost, known once any pixels were read. Empty for a whole one."""
        return " ".join(self.damage)

    @property
    def working_factor(self) -> int:
        """The reduction that serves most needs. Anything finer may mean decoding the file again."""
        return 1 << max(0, math.ceil(math.log(self.size[0] * self.size[1] / _WORKING_PIXELS, 4)))

    def pixels(self, factor: int = 1) -> Pixels:
        """The page with each side divided by `factor`, a power of two, and rounded up."""
        width, height = (math.ceil(side / factor) for side in self.size)
        enough = [copy for copy in self._copies if copy.shape[1] >= width and copy.shape[0] >= height]
        if not enough:
            enough.append(self.decode(factor))
            self._copies += enough
        source = min(enough, key=lambda copy: copy.size)
        if source.shape[:2] != (height, width):
            source = shrink(source, (width, height))
            self._copies.append(source)
        return source
