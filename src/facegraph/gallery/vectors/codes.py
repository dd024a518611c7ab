"""Every face's search code, in memory, and the nearest faces to a position."""

import copy
import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Array, Bools, Floats, Ints
from facegraph.gallery.storage.blocks import FACES_A_BLOCK, TAG, Block
from facegraph.gallery.storage.records import FLAWS, Points, code_type
from facegraph.gallery.vectors.kernels import EXCLUDED, WORDS_AT_ONCE, rough_scores, shortlists

# A search scores at least this many faces, and this share of all. The others are ruled out by their signs.
_FEWEST_SCORED, _SHARE_SCORED = 4096, 1 / 256
_BITS_AT_ONCE = 64 * WORDS_AT_ONCE


class Nearest(NamedTuple):
    """For each query, face ids and their rough scores, best first. Where faces run out, ids are -1."""

    faces: Ints
    scores: Floats


class Codes:
    """Arrays that are indexed by face id. Where no search may find a face, its scale is 0."""

    def __init__(self, code_bytes: int, lighting_values: int) -> None:
        self._type = code_type(max(code_bytes - code_type(0, lighting_values).itemsize, 0), lighting_values)
        self._values = self._type["vector"].shape[0]
        self.vectors: Array = np.zeros((0, self._values), np.int8)
        self.scales: Floats = np.zeros(0, np.float32)
        self.crowding: Floats = np.zeros(0, np.float32)
        self.qualities: Floats = np.zeros((0, FLAWS), np.float32)
        self.lighting: Floats = np.zeros((0, lighting_values), np.float16)
        self.tags: Array = np.zeros(0, TAG)
        self.signs: Array = np.zeros((0, math.ceil(self._values / _BITS_AT_ONCE) * WORDS_AT_ONCE, FACES_A_BLOCK), "u8")

    def updated(self, blocks: Iterable[Block], block_count: int) -> Codes:
        """These codes with the changed `blocks`. Raises ValueError if one is damaged."""
        new = copy.copy(self)
        for selection in ("every", "named", "listed", "unnamed"):
            vars(new).pop(selection, None)
        if block_count > len(new.signs):
            room = block_count + len(new.signs) // 4
            new.signs = _extended(new.signs, room)
            for name in ("vectors", "scales", "crowding", "qualities", "lighting", "tags"):
                setattr(new, name, _extended(getattr(new, name), room * FACES_A_BLOCK))
        for block in blocks:
            new._unpack(block)
        if not all(np.isfinite(values).all() for values in (new.scales, new.crowding, new.qualities)):
            raise ValueError("a search code is not finite")
        return new

    @cached_property
    def every(self) -> Selection:
        return Selection(self, np.ones(len(self.tags), bool))

    @cached_property
    def named(self) -> Selection:
        return Selection(self, self.tags["person"] > 0)

    @cached_property
    def listed(self) -> Selection:
        return Selection(self, self.tags["indexed"])

    @cached_property
    def unnamed(self) -> Selection:
        return Selection(self, self.tags["indexed"] & (self.tags["person"] == 0))

    def held(self, faces: Iterable[int]) -> Ints:
        """Without the faces that were added after these codes were read."""
        ids = np.fromiter(faces, np.int64)
        return ids[ids < len(self.scales)]

    def positions(self, faces: Ints) -> Floats:
        """N x (D + 1), within the rounding of the codes."""
        positions = np.empty((len(faces), self._values + 1), np.float32)
        np.multiply(self.vectors[faces], self.scales[faces, None], out=positions[:, :-1])
        positions[:, -1] = self.crowding[faces]
        return positions

    def points(self, faces: Ints) -> Points:
        return Points(self.positions(faces), self.qualities[faces], self.lighting[faces].astype(np.float32))

    def scores(self, faces: Ints, position: Floats) -> Floats:
        return rough_scores(self.vectors, self.scales, self.crowding, faces, position)

    def signs_of(self, vectors: Array) -> Array:
        """N x D values as N x words of bits."""
        packed = np.zeros((len(vectors), self.signs.shape[1] * 8), np.uint8)
        packed[:, : math.ceil(self._values / 8)] = np.packbits(vectors > 0, axis=1)
        return packed.view(np.uint64)

    def _unpack(self, block: Block) -> None:
        start = block.number * FACES_A_BLOCK
        self.tags[start : start + FACES_A_BLOCK] = np.frombuffer(block.tags, TAG)
        if block.codes is not None:
            codes = np.frombuffer(block.codes, self._type)
            part = slice(start, start + len(codes))
            self.vectors[part], self.qualities[part] = codes["vector"], codes["quality"]
            self.scales[part], self.crowding[part] = codes["scale"], codes["crowding"]
            self.lighting[part] = codes["lighting"]
            self.signs[block.number, :, : len(codes)] = self.signs_of(self.vectors[part]).T


class Selection:
    """Faces to search among. Copies and unrecognisable faces are always left out."""

    def __init__(self, codes: Codes, wanted: Bools) -> None:
        self._codes = copy.copy(codes)  # the arrays alone: a cycle would keep them in memory after their use
        self.faces: Ints = np.flatnonzero(wanted & (codes.scales > 0) & ~codes.tags["copy"])

    @cached_property
    def people(self) -> int:
        return int(np.count_nonzero(np.bincount(self._codes.tags["person"][self.faces])))

    def nearest(self, positions: Floats, count: int) -> Nearest:
        """The `count` best faces for each of N x (D + 1) positions. It is exact among a few thousand faces."""
        scored = max(_FEWEST_SCORED, int(_SHARE_SCORED * len(self.faces)))
        scored = max(scored // math.isqrt(len(positions)), 4 * count)  # several queries back each other up
        if len(self.faces) <= 2 * scored:
            return self._best(positions, [self.faces] * len(positions), min(count, len(self.faces)))
        return self.nearest_by_signs(positions, count, scored, np.full(len(positions), len(self._codes.scales)))

    def nearest_by_signs(self, positions: Floats, count: int, scored: int, before: Ints) -> Nearest:
        """The best of `scored` shortlisted faces, among those whose ids are below each position's `before`."""
        handicaps, blocks = self._handicaps
        queries = self._codes.signs_of(positions[:, :-1])
        return self._best(positions, shortlists(self._codes.signs, handicaps, blocks, queries, before, scored), count)

    def _best(self, positions: Floats, lists: Iterable[Ints], count: int) -> Nearest:
        found = Nearest(np.empty((len(positions), count), np.int64), np.empty((len(positions), count), np.float32))
        for row, faces in enumerate(lists if count else ()):
            scores = self._codes.scores(faces, positions[row])
            best = scores.argpartition(-count)[-count:]
            best = best[(-scores[best]).argsort()]
            found.faces[row], found.scores[row] = faces[best], scores[best]
        return found

    @cached_property
    def _handicaps(self) -> tuple[Array, Ints]:
        """A cosine falls by about pi / D with each sign that differs, so crowding can be counted in signs too."""
        handicaps = np.full(len(self._codes.scales), EXCLUDED, np.int16)
        handicaps[self.faces] = self._codes.crowding[self.faces] * (self._codes.vectors.shape[1] / math.pi)
        by_block = handicaps.reshape(-1, FACES_A_BLOCK)
        return by_block, np.flatnonzero(by_block.min(1) < EXCLUDED)


def _extended(array: Array, length: int) -> Array:
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
