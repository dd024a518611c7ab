"""`Gallery`'s calls that search."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from facegraph._support.files import PathLike
from facegraph.calibration.model import Calibration
from facegraph.errors import InvalidInputError, UnreadableImageError
from facegraph.faces.choice import choose_face
from facegraph.faces.face import Face
from facegraph.gallery.calls.base import GalleryBase, check_count
from facegraph.gallery.describing import as_list, files_in, in_groups, probing, sightings_in, spread
from facegraph.gallery.people.enrolment import PICK_A_FACE
from facegraph.gallery.people.names import Who, known_person
from facegraph.gallery.search.finding import Date, Hit, Period, find_person, in_all
from facegraph.gallery.search.identification import (
    DEFAULT_CANDIDATES,
    Candidate,
    Identification,
    IdentifiedPhoto,
    candidates_for,
    identify_faces,
)
from facegraph.gallery.search.matches import DEFAULT_RISK, Judge, judge_for
from facegraph.gallery.storage.store import NotInGalleryError
from facegraph.gallery.vectors.references import References
from facegraph.images import ImageSource, name_of
from facegraph.methods import DEFAULT_METHOD
from facegraph.methods.protocol import Method

type Probe = ImageSource | Face


class SearchCalls(GalleryBase):
    def identify(
        self,
        photo: Probe,
        *,
        method: str | Method = DEFAULT_METHOD,
        fmr: float = DEFAULT_RISK,
        calibration: Calibration | PathLike | None = None,
        candidates: int = DEFAULT_CANDIDATES,
    ) -> list[Identification]:
        """One answer for each face of a photo, largest first, or for each appearance in a film.

        `fmr` is the accepted chance of giving a stranger a name, over the whole gallery. Each answer lists that many
        `candidates`. `method` and `calibration` are as for `compare`. Raises UnreadableImageError.
        """
        judge = judge_for(method, calibration, fmr)
        check_count(candidates, "candidates")
        return identify_faces(self._workspace, sightings_in(photo, lambda one: one).faces, judge, candidates)

    def identify_all(
        self,
        photos: Probe | Iterable[Probe],
        *,
        method: str | Method = DEFAULT_METHOD,
        fmr: float = DEFAULT_RISK,
        calibration: Calibration | PathLike | None = None,
        candidates: int = DEFAULT_CANDIDATES,
        exclude: Iterable[str] | None = (),
        scheduler: str | None = None,
        on_notice: Callable[[str], object] | None = None,
    ) -> Iterator[IdentifiedPhoto]:
        """`identify` for many pictures, files and folder trees, on every core, as the results are iterated.

        Bad files are reported, not raised. `exclude`, `scheduler` and `on_notice` are as for `index`.
        """
        judge = judge_for(method, calibration, fmr)
        check_count(candidates, "candidates")
        self._workspace.codes(judge.search)
        given, scan = as_list(photos), partial(files_in, exclude=exclude, on_notice=on_notice, films=True)
        if is_sendable := all(isinstance(one, str | os.PathLike) for one in given):
            given = scan(map(Path, given))
        else:
            given = [
                each for one in given for each in (scan([Path(one)]) if isinstance(one, str | os.PathLike) else [one])
            ]
        jobs = ((one.file if isinstance(one, Face) else name_of(one), one) for one in given)
        work = probing((judge.search.key, judge.method.key), method)
        # A program's own method and its pictures stay in its process.
        count = len(given) if is_sendable and isinstance(method, str) else 0
        results = spread(work, jobs, count, scheduler if is_sendable else None)
        # Searches run faster one after another, before the networks have pushed them out of the processor's cache.
        return (
            IdentifiedPhoto(file, [], str(seen))
            if isinstance(seen, UnreadableImageError)
            else IdentifiedPhoto(file, identify_faces(self._workspace, seen, judge, candidates))
            for group in in_groups(self._workspace.progress(results, "Identifying", len(given)))
            for file, seen in group
        )

    def find(
        self,
        photo: Probe | None = None,
        *,
        name: Who | Iterable[Who] | None = None,
        face: int | None = None,
        since: Date | None = None,
        until: Date | None = None,
        method: str | Method = DEFAULT_METHOD,
        fmr: float = DEFAULT_RISK,
        calibration: Calibration | PathLike | None = None,
        top: int | None = None,
    ) -> list[Hit]:
        """The indexed photos that show the person in `photo`, or the person `name`, best first. No photo is opened.

        Several names mean all of them, and give a hit for each of their faces. `since` and `until` are dates, or text
        such as "1987" or "1987-06"; with either, undated photos are left out. Strangers are expected to make up at
        most a share `fmr` of the hits. `top` lists that many files, accepted or not. `face` picks a face of `photo`.
        Raises GalleryError if nothing is indexed.
        """
        judge, period = judge_for(method, calibration, fmr), Period.between(since, until)
        if top is not None:
            check_count(top, "top")
        names = [] if name is None else as_list(name)
        if (photo is None) == (not names):
            raise InvalidInputError("Say whom to find with either a photo or a name (--name), not both.")
        people = list(dict.fromkeys(known_person(self._store, who) for who in names))
        probe = None if photo is None else choose_face(photo, face, PICK_A_FACE).face
        self._check_indexed()
        self._freshen()
        sought: list[tuple[References, int | None]] = [(self._references(person, judge), person) for person in people]
        if probe is not None:
            sought.append((References.of([probe], self._workspace.points([probe], judge.search), judge.search), None))
        lists = [find_person(self._workspace, references, person, judge, top) for references, person in sought]
        hits = [hit for hit in in_all(lists) if period.holds(hit.photo.taken)]
        listed = set(list(dict.fromkeys(hit.file for hit in hits))[:top])
        return [hit for hit in hits if hit.file in listed]

    def explain(self, face: int, name: Who | None = None) -> Candidate:
        """How the face with this id scores against a person: `name`, or else the one that it has or is suggested as.

        The rate is for that person alone. The result's `comparison()` gives the evidence.
        """
        stored, judge = self.photo(face), judge_for()
        if (who := (stored.suggested_person or stored.person) if name is None else name) is None:
            raise InvalidInputError(f"Face {face} has no name and no suggestion. Say whom to compare it with.")
        person = known_person(self._store, who)
        self._references(person, judge)
        return candidates_for(self._workspace, self._workspace.codes(judge.search), [stored], judge, 1, [person])[0]

    def _references(self, person: int, judge: Judge) -> References:
        if (found := self._workspace.references(self._workspace.codes(judge.search), person, judge.search)) is None:
            raise NotInGalleryError(f"{self._store.name}: person {person} was removed meanwhile. Search again.")
        return found
