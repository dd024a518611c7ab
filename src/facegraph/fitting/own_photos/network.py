"""The fused method for a new network, from one folder of people that must serve as both bank and strangers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from facegraph.faces.quality import Quality
from facegraph.fitting.fused import as_bank, fit_fused, with_templates
from facegraph.fitting.own_photos.people import only
from facegraph.fitting.samples import CLEAN, Views
from facegraph.methods.fused import Fused
from facegraph.methods.protocol import Template
from facegraph.models.network import Network

_BANK_A_PERSON = 2
_FOLDS = 10


class _LeftOut(Fused):
    """Scores two faces as if neither person were in the bank.

    With them in it, look-alikes are each other's neighbours and score too low, and rates fitted on them are too lax
    for everyone else. So a template here holds the face's fold, its position without that fold and each fold in
    turn, and then the rest of an ordinary template.
    """

    def score(self, a: Template, b: Template) -> float:
        return super().score(self._facing(a, int(b[0])), self._facing(b, int(a[0])))

    def _facing(self, template: Template, fold: int) -> Template:
        size = len(self.numbers.centre) + 1
        return np.concatenate([template[1 + fold * size :][:size], template[1 + _FOLDS * size :]])


class NetworkFit(NamedTuple):
    """`method` is for use. `left_out` scores the bank's own people, whose templates for it are in `views`."""

    method: Fused
    left_out: Fused
    views: Views


def fit_network(network: Network, records: Views) -> NetworkFit:
    clean = records[CLEAN]
    people = np.unique(clean.person)
    paired = people[np.bincount(clean.person)[people] > 1][::2]
    others = only(records, np.setdiff1d(people, paired))[CLEAN]
    numbers = fit_fused(network, others.values, only(records, paired)).numbers

    # Everyone joins the bank.
    rows = np.concatenate([(clean.person == person).nonzero()[0][:_BANK_A_PERSON] for person in people])
    bank = as_bank(np.array([clean.values[row]["embedding"] for row in rows]), numbers.centre)
    method = Fused(network, replace(numbers, bank=bank))

    bank_folds = np.searchsorted(people, clean.person[rows]) % _FOLDS
    views = with_templates(method, records)
    templates = {name: list(faces.values) for name, faces in views.items()}
    for fold in range(_FOLDS):
        kept = (bank[(bank_folds != fold) & (bank_folds != other)] for other in range(_FOLDS))
        without = [Fused(network, replace(method.numbers, bank=smaller)) for smaller in kept]
        for name, faces in records.items():
            for row in np.isin(faces.person, people[fold::_FOLDS]).nonzero()[0].tolist():
                embedding = faces.values[row]["embedding"]
                strength = method.strength(embedding, Quality(*faces.quality[row]))
                positions = [each.place(embedding, strength).astype(np.float16) for each in without]
                rest = templates[name][row][len(positions[0]) :]
                templates[name][row] = np.concatenate([[fold], *positions, rest], dtype=np.float32)
    views = {name: replace(faces, values=templates[name]) for name, faces in views.items()}
    return NetworkFit(method, _LeftOut(network, method.numbers), views)
