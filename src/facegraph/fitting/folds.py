"""Which pairs may be learned from when a fold is held out."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from facegraph._support.arrays import Bools, Ints
from facegraph.errors import InvalidInputError
from facegraph.fitting.refitting import IndexedPairs


def people_of(a: Ints, b: Ints, same: Bools) -> Ints:
    """A number for each face's person, as far as chains of true pairs tell."""
    faces = int(max(a.max(), b.max())) + 1
    links = coo_array((np.ones(same.sum()), (a[same], b[same])), (faces, faces))
    person: Ints = connected_components(links, directed=False)[1]
    return person


def training_pairs(pairs: IndexedPairs, held_out: int) -> Bools:
    """The pairs that show nobody from the held-out fold. Where folds share no people, those of all other folds."""
    person, test = people_of(pairs.a, pairs.b, pairs.same), pairs.fold == held_out
    tested = np.isin(person, person[np.r_[pairs.a[test], pairs.b[test]]])
    training: Bools = ~(tested[pairs.a] | tested[pairs.b])
    if len(set(pairs.same[training])) < 2:
        raise InvalidInputError(
            "The folds share so many people that nothing is left to learn from. "
            "List more people, and keep each person's pairs within one fold."
        )
    return training
