"""Scanning search codes. The signs of a vector's values, one bit each, pick a shortlist, which is then scored."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from facegraph._support.arrays import Array, Floats, Ints
from facegraph._support.jit import kernel, summing_kernel

WORDS_AT_ONCE = 8
EXCLUDED = 30_000  # a handicap that no shortlist admits


@intrinsic  # type: ignore[untyped-decorator]
def _ones(_context: Any, word: Any) -> Any:
    """The number of set bits."""
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@kernel
def shortlists(signs: Array, handicaps: Array, blocks: Ints, queries: Array, before: Ints, size: int) -> Ints:
    """For each query, about `size` faces whose signs differ least from its own, padded with -1.

    `signs` is blocks x words x faces, so that one instruction serves several faces. `handicaps` is blocks x faces,
    in bits. Only the numbered `blocks` are read, and for each query only the faces with ids below `before`.
    """
    lanes = signs.shape[2]
    faces = np.full((len(queries), 2 * size + lanes), -1, np.int64)
    differences = np.empty(faces.shape, np.int64)
    counts, limits = np.zeros(len(queries), np.int64), np.full(len(queries), EXCLUDED, np.int64)
    bits = np.empty(lanes, np.int64)
    for block in blocks:
        for query in range(len(queries)):
            present = min(before[query] - block * lanes, lanes)
            if (
                present <= 0
                or _count_differences(signs[block], handicaps[block], queries[query], bits) >= limits[query]
            ):
                continue
            count, limit = counts[query], limits[query]
            for lane in range(present):
                if bits[lane] < limit:
                    faces[query, count], differences[query, count] = block * lanes + lane, bits[lane]
                    count += 1
            if count > 2 * size:
                limits[query], count = _keep_best(faces[query], differences[query], count, size), size
            counts[query] = count
    for query in range(len(queries)):
        if counts[query] > size:
            _keep_best(faces[query], differences[query], counts[query], size)
    return faces[:, :size].copy()


@summing_kernel
def rough_scores(vectors: Array, scales: Floats, crowding: Floats, faces: Ints, position: Floats) -> Floats:
    """The score of one position with each of `faces`. The padding -1 scores minus infinity."""
    scores = np.full(len(faces), -np.inf, np.float32)
    for place, face in enumerate(faces):
        if face >= 0:
            total, vector = np.float32(0), vectors[face]
            for column in range(len(vector)):
                total += np.float32(vector[column]) * position[column]
            scores[place] = total * scales[face] - crowding[face] - position[-1]
    return scores


@kernel
def _count_differences(signs: Array, handicaps: Array, query: Array, bits: Ints) -> int:
    """Fill `bits` for one block, and return the least."""
    for lane in range(len(bits)):
        bits[lane] = handicaps[lane]
    for first in range(0, len(query), WORDS_AT_ONCE):
        words, own = signs[first : first + WORDS_AT_ONCE], query[first : first + WORDS_AT_ONCE]
        for lane in range(len(bits)):
            total = np.uint64(0)
            for word in range(WORDS_AT_ONCE):
                total += _ones(words[word, lane] ^ own[word])
            bits[lane] += np.int64(total)
    least = EXCLUDED
    for lane in range(len(bits)):
        least = min(least, bits[lane])
    return least


@kernel
def _keep_best(faces: Ints, differences: Ints, count: int, size: int) -> int:
    """Move the best `size` of the first `count` to the front, and return the worst difference among them."""
    least, most = differences[:count].min(), differences[:count].max()
    tally = np.zeros(most - least + 1, np.int64)
    for place in range(count):
        tally[differences[place] - least] += 1
    limit, ties = least, size
    while tally[limit - least] < ties:
        ties -= int(tally[limit - least])
        limit += 1
    kept = 0
    for place in range(count):
        ties -= int(differences[place] == limit)
        if differences[place] < limit or (differences[place] == limit and ties >= 0):
            faces[kept], differences[kept] = faces[place], differences[place]
            kept += 1
    return int(limit)
