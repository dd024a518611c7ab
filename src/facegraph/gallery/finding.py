"""Which indexed photos show this person?"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facegraph._support.arrays import Floats
from facegraph.faces.quality import quality_of
from facegraph.gallery.batches import Probe
from facegraph.gallery.positions import Snapshot
from facegraph.gallery.records import StoredFace, files_with, stored_faces
from facegraph.gallery.scoring import Judge, Match, Templates
from facegraph.gallery.store import Store
from facegraph.graphs.scaled_distances import distances_to

MOST_REFERENCES = 8
_BLOCK = 48


@dataclass(frozen=True, eq=False)
class Hit(Match):
    """A face in the indexed photo `file`. One that is not `accepted` is listed only because more were asked for."""

    file: str

    @property
    def missing(self) -> bool:
        """Whether the file has been moved or deleted since it was indexed."""
        return not Path(self.file).exists()

    def to_dict(self) -> dict[str, Any]:
        place = {**self.photo.to_dict(), "file": self.file, "missing": self.missing}
        return {**place, **self._figures(), "accepted": self.accepted}


def find_person(
    store: Store, indexed: Snapshot, templates: Templates, references: Sequence[Probe], judge: Judge, top: int | None
) -> list[Hit]:
    """Faces are scored nearest first, each against its nearest reference, until a whole block holds no match."""
    distances = np.stack([distances_to(indexed.positions, reference.position) for reference in references])
    order = distances.min(0).argsort(kind="stable")
    comparisons = len(order) * len(references)
    scored: list[tuple[float, float, StoredFace, Probe]] = []
    for start in range(0, len(order), _BLOCK):
        block, before = order[start : start + _BLOCK], len(scored)
        nearest = distances[:, block].argmin(0)
        for number, reference in enumerate(references):
            faces = stored_faces(store, indexed.ids[block[nearest == number]].tolist())
            scores, rates = templates.score(reference.template, quality_of(reference.face), faces, judge)
            scored += zip(scores.tolist(), rates.tolist(), faces, [reference] * len(faces), strict=True)
        hopeful = judge.risk * len(scored) / comparisons
        if len(scored) >= (top or 0) and all(row[1] > hopeful for row in scored[before:]):
            break
    limit = discovery_limit(np.array([row[1] for row in scored]), comparisons, judge.risk)
    hits: dict[str, Hit] = {}
    for score, rate, face, reference in sorted(scored, key=lambda row: (row[1] > limit, -row[0])):
        if (rate > limit) if top is None else (len(hits) >= top):
            break
        figures = (score, rate <= limit, rate, comparisons, limit)
        for file in files_with(store, face.digest):
            hits.setdefault(file, Hit(face, *figures, reference.face, (reference.template, templates), judge, file))
    return list(hits.values())[:top]


def discovery_limit(rates: Floats, comparisons: int, risk: float) -> float:
    """The laxest pair rate at which strangers are expected to make up at most a share `risk` of the matches.

    This is Benjamini and Hochberg's rule. With nobody to find, anything is listed with a chance of `risk` at most.
    """
    limits = risk * np.arange(1, len(rates) + 1) / comparisons
    return float(limits[np.sort(rates) <= limits].max(initial=risk / comparisons))
