"""Closed-set identification: which of the known people does each probe photo show?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from facegraph._support.arrays import Array, Floats
from facegraph._support.files import PathLike
from facegraph._support.plots import new_figure, save_figure
from facegraph._support.progress import Progress, silent
from facegraph._workers.threads import map_ordered
from facegraph.errors import InvalidInputError, NoFaceError
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.methods.protocol import Method
from facegraph.methods.whole_image import Search, read_pattern


class Split(NamedTuple):
    """Photos by person. Everyone in `probes` is also in `references`."""

    references: Mapping[str, Sequence[Path]]
    probes: Mapping[str, Sequence[Path]]


class Matcher(Protocol):
    """What identification needs. Describing gives None for a photo without a face."""

    @property
    def name(self) -> str: ...

    def describe_reference(self, photo: Path) -> Array | None: ...

    def describe_candidate(self, photo: Path) -> Array | None: ...

    def score(self, reference: Array, candidate: Array) -> float: ...


@dataclass(frozen=True)
class FaceMatcher:
    """A method on the detected face of each photo."""

    method: Method
    find_face: Callable[[Path], Face | None] = central_face

    @property
    def name(self) -> str:
        return self.method.name

    def describe_reference(self, photo: Path) -> Array | None:
        face = self.find_face(photo)
        return None if face is None else self.method.describe(face)

    describe_candidate = describe_reference

    def score(self, reference: Array, candidate: Array) -> float:
        return self.method.score(reference, candidate)


@dataclass(frozen=True)
class WholeImageMatcher:
    """The 2019 paper's recogniser. With `whiten`, references lose their background; only that needs the detector."""

    search: Search
    whiten: bool = True
    name: str = "cliques on whole images"

    def describe_reference(self, photo: Path) -> Array | None:
        try:
            return read_pattern(photo, "auto" if self.whiten else "keep").directions
        except NoFaceError:
            return None

    def describe_candidate(self, photo: Path) -> Array | None:
        return read_pattern(photo).directions

    def score(self, reference: Array, candidate: Array) -> float:
        return len(self.search(reference, candidate))


@dataclass(frozen=True, eq=False)
class RankResults:
    """`ranks[i]` is the place of the right person for `probes[i]`, from 1.

    A tie takes the worse place. Where no face was found in the probe or in any of its references, it is infinite.
    """

    method: str
    people: int
    references: int
    probes: Sequence[Path] = field(repr=False)
    ranks: Floats = field(repr=False)

    @property
    def cmc(self) -> Floats:
        """The cumulative match characteristic: the share of probes at rank 1, within rank 2, and so on."""
        places = np.bincount(self.ranks[np.isfinite(self.ranks)].astype(int), minlength=self.people + 1)
        return np.asarray(places[1:].cumsum() / len(self.ranks))

    @property
    def correct(self) -> int:
        return int((self.ranks == 1).sum())

    @property
    def rank1(self) -> float:
        return self.correct / len(self.ranks)

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "people": self.people,
            "references": self.references,
            "probes": len(self.probes),
            "probes_without_face": int(np.isinf(self.ranks).sum()),
            "correct": self.correct,
            "rank1": self.rank1,
            "cmc": self.cmc.tolist(),
            "missed": [str(photo) for photo, rank in zip(self.probes, self.ranks, strict=True) if rank > 1],
        }

    def __str__(self) -> str:
        cmc = self.cmc
        return "\n".join(
            [
                f"{self.method}: {len(self.probes):,} probes, {self.references:,} references, {self.people:,} people",
                f"rank 1: {self.rank1:.2%} ({self.correct:,} of {len(self.probes):,})",
                *(f"rank {rank}: {cmc[rank - 1]:.2%}" for rank in (5, 10) if rank < self.people),
                f"probes without a face or a usable reference, counted as errors: {np.isinf(self.ranks).sum()}",
            ]
        )

    def save_plot(self, path: PathLike, *, force: bool = False) -> None:
        """Draw the CMC curve, beside that of guessing."""
        figure, ranks = new_figure(), np.arange(1, self.people + 1)
        axes = figure.subplots()
        axes.step(ranks, 100 * self.cmc, where="post", label=f"{self.method}: {self.rank1:.1%} at rank 1")
        axes.plot(ranks, 100 * ranks / self.people, ":", color="grey", label="guessing")
        axes.set(xlabel="Rank", ylabel="Probes whose person is within that rank (%)", ylim=(0, 101))
        axes.set_title(f"{len(self.probes):,} probes among {self.people:,} people")
        axes.locator_params(axis="x", integer=True)
        axes.legend(loc="lower right")
        save_figure(figure, path, force)


def split_people(people: Mapping[str, Sequence[Path]], references: int = 1) -> Split:
    """Each person's first photos are the references, and the rest the probes."""
    if references < 1:
        raise InvalidInputError(f"Each person needs 1 reference or more, not {references}.")
    probes = {name: photos[references:] for name, photos in people.items() if len(photos) > references}
    if not probes:
        raise InvalidInputError(
            f"Nobody has more than {references} photo(s), so none is left to test. Add photos or use fewer references."
        )
    return Split({name: photos[:references] for name, photos in people.items()}, probes)


def sample_people(people: Mapping[str, Sequence[Path]], count: int = 100, seed: int = 0) -> Split:
    """The 2019 paper's experiment: `count` people at random, each with one reference and one candidate at random."""
    names = [name for name, photos in people.items() if len(photos) > 1]
    if not 2 <= count <= len(names):
        raise InvalidInputError(
            f"Cannot draw {count} people: it takes 2 or more, and {len(names)} have two photos. Set --people."
        )
    rng, drawn = np.random.default_rng(seed), {}
    for person in rng.choice(len(names), count, replace=False):
        photos = people[names[person]]
        drawn[names[person]] = [photos[index] for index in rng.choice(len(photos), 2, replace=False)]
    return split_people(drawn)


def identify_with(split: Split, matcher: Matcher, progress: Progress = silent) -> RankResults:
    """Rank the people for each probe by their best reference."""
    if len(split.references) < 2 or not any(split.probes.values()) or split.probes.keys() - split.references.keys():
        raise InvalidInputError("Identification needs references of two people or more, and probes of those people.")
    number = {name: index for index, name in enumerate(split.references)}
    references = [(number[name], photo) for name, photos in split.references.items() for photo in photos]
    probes = [(number[name], photo) for name, photos in split.probes.items() for photo in photos]
    described = map_ordered(lambda item: (item[0], matcher.describe_reference(item[1])), references)
    known = list(progress(described, "Describing references", len(references)))

    def rank(probe: tuple[int, Path]) -> float:
        person, candidate = probe[0], matcher.describe_candidate(probe[1])
        best = np.full(len(number), -np.inf)
        for owner, reference in known:
            if reference is not None and candidate is not None:
                best[owner] = max(best[owner], matcher.score(reference, candidate))
        return float((best >= best[person]).sum()) if best[person] > -np.inf else np.inf

    ranks = np.array(list(progress(map_ordered(rank, probes), "Identifying", len(probes))))
    return RankResults(matcher.name, len(number), len(references), [photo for _, photo in probes], ranks)
