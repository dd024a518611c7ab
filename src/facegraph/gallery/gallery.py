"""`Gallery`: the one object through which faces are kept and searched."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from numbers import Integral
from typing import Self

from facegraph._support.files import PathLike
from facegraph._support.progress import Progress, silent
from facegraph.calibration.model import Calibration
from facegraph.errors import GalleryError, InvalidInputError, UnreadableImageError
from facegraph.faces.choice import choose_face
from facegraph.faces.detection import detect
from facegraph.faces.face import Face
from facegraph.gallery import removal
from facegraph.gallery.batches import Paths, Probe, as_paths, files_in, in_groups, probe_of, probes_in, spread
from facegraph.gallery.clustering import Group, check_looseness, cluster_faces
from facegraph.gallery.enrolment import PICK_A_FACE, Enroller, Enrolment, Entry
from facegraph.gallery.finding import MOST_REFERENCES, Hit, find_person
from facegraph.gallery.identification import DEFAULT_CANDIDATES, Identification, IdentifiedPhoto, identify_face
from facegraph.gallery.indexing import IndexedPhoto, index_photos
from facegraph.gallery.names import known_person, rename_person
from facegraph.gallery.positions import Positions, Snapshot
from facegraph.gallery.records import StoredFace, faces_of, stored_faces
from facegraph.gallery.scoring import DEFAULT_RISK, Judge, Templates, judge_for
from facegraph.gallery.store import NotInGalleryError, Store
from facegraph.images import ImageSource
from facegraph.methods.protocol import Method


class Gallery:
    """Known people and indexed photos in one private file. Threads and programs may use it at the same time.

    A missing or empty file becomes a new gallery; with `create=False`, a missing one is an error. A `path` of None
    gives a temporary gallery. Every change is on disk by the time that it is reported.

    In searches, `fmr` is the accepted chance of taking a stranger for somebody, over the whole gallery.
    """

    def __init__(self, path: PathLike | None, *, create: bool = True, progress: Progress = silent) -> None:
        self._store = Store(path, create)
        self._progress = progress
        self._enrolled = Positions(self._store, enrolled=True, progress=progress)
        self._indexed = Positions(self._store, enrolled=False, progress=progress)
        self._templates = Templates(self._store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Gallery({self._store.path and str(self._store.path)!r})"

    def close(self) -> None:
        """Release the file and the memory. Results that read from the file later open it again."""
        self._drop_caches()
        self._store.close()

    def people(self) -> list[str]:
        return list(self.photo_counts())

    def has_people(self) -> bool:
        return bool(self._store.value("SELECT 1 FROM people LIMIT 1"))

    def photo_counts(self) -> dict[str, int]:
        """Each person's number of photos, in alphabetical order."""
        rows = self._store.rows("SELECT name, (SELECT count(*) FROM faces WHERE person = people.id) FROM people")
        return dict(sorted(rows, key=lambda row: (row[0].casefold(), row[0])))

    def photos(self, name: str) -> list[StoredFace]:
        """A person's enrolled faces, oldest first."""
        return stored_faces(self._store, faces_of(self._store, known_person(self._store, name)))

    def photo(self, id: int) -> StoredFace:
        """The enrolled or indexed face with this id."""
        if not isinstance(id, Integral) or not (found := stored_faces(self._store, [int(id)])):
            raise NotInGalleryError(f"{self._store.name}: has no photo {id}. `facegraph people --photos` lists them.")
        return found[0]

    def enroll(self, name: str, photo: ImageSource | Face, *, face: int | None = None) -> Enrolment:
        """Add a photo of a person. `face` picks one of several, counted from 1, largest first."""
        return self._enroller().one(name, photo, face)

    def enroll_all(self, entries: Sequence[Entry], *, scheduler: str | None = None) -> Iterator[Enrolment]:
        """Enrol what `plan_enrolment` has named, as the results are iterated. Bad files are reported, not raised."""
        self._enrolled.current()
        return self._progress(self._enroller().many(entries, scheduler), "Enrolling", len(entries))

    def enroll_indexed(self, name: str, faces: Iterable[StoredFace]) -> list[Enrolment]:
        """Enrol stored faces, such as a group's, without reading their photos."""
        return self._enroller().copies(name, list(faces))

    def rename(self, name: str, new_name: str, *, merge: bool = False) -> None:
        """With `merge`, the new name may be another person's, and the two become one."""
        rename_person(self._store, name, new_name, merge)

    def remove(self, *ids: int) -> None:
        """Delete faces by id, all or none. A person goes with their last photo."""
        removal.remove_faces(self._store, [self.photo(face).id for face in ids])
        self._drop_caches()

    def forget(self, name: str, *, indexed: bool = False) -> int:
        """Erase a person from the file, and return the number of faces erased.

        Indexed copies of their enrolled faces go too. With `indexed`, so does every face that `find` lists for them.
        """
        self._store.scrub()  # finishes an earlier call that was interrupted
        found = self.find(name=name) if indexed and self.count_indexed() else []
        count = removal.erase_person(self._store, name, [hit.photo.id for hit in found])
        self._drop_caches()
        return count

    def identify(
        self,
        photo: ImageSource | Face,
        *,
        method: str | Method = "fused",
        fmr: float = DEFAULT_RISK,
        calibration: Calibration | PathLike | None = None,
        candidates: int = DEFAULT_CANDIDATES,
    ) -> list[Identification]:
        """One answer for each face of the photo, largest first."""
        judge = judge_for(method, calibration, fmr)
        _check_count(candidates, "candidates")
        return self._identify([probe_of(face, judge.fused, judge.method) for face in detect(photo)], judge, candidates)

    def identify_all(
        self,
        photos: Paths,
        *,
        method: str | Method = "fused",
        fmr: float = DEFAULT_RISK,
        calibration: Calibration | PathLike | None = None,
        candidates: int = DEFAULT_CANDIDATES,
        scheduler: str | None = None,
    ) -> Iterator[IdentifiedPhoto]:
        """`identify` for files and folder trees, on every core, as the results are iterated."""
        judge = judge_for(method, calibration, fmr)
        _check_count(candidates, "candidates")
        self._enrolled.current()
        files = files_in(photos)
        work = partial(probes_in, (judge.fused.key, judge.method.key), method)
        sendable = len(files) if isinstance(method, str) else 0  # a program's own method stays in its process
        results = spread(work, zip(map(str, files), files, strict=True), sendable, scheduler)
        # Searches run faster one after another, before the networks have pushed them out of the processor's cache.
        groups = in_groups(self._progress(results, "Identifying", len(files)))
        return (
            IdentifiedPhoto(file, [], str(probes))
            if isinstance(probes, UnreadableImageError)
            else IdentifiedPhoto(file, self._identify(probes, judge, candidates))
            for group in groups
            for file, probes in group
        )

    def index(self, photos: Paths, *, scheduler: str | None = None) -> list[IndexedPhoto]:
        """Remember every face in files and folder trees, unnamed, and follow what has changed in them."""
        return list(self.iter_index(photos, scheduler=scheduler))

    def iter_index(self, photos: Paths, *, scheduler: str | None = None) -> Iterator[IndexedPhoto]:
        """`index`, working as the results are iterated."""
        return index_photos(self._store, as_paths(photos), scheduler, self._progress)

    def count_indexed(self) -> int:
        """The number of indexed faces. Copies of a photo count once."""
        query = "SELECT (SELECT count(*) FROM faces) - (SELECT count(*) FROM faces WHERE person IS NOT NULL)"
        return int(self._store.value(query))

    def find(
        self,
        photo: ImageSource | Face | None = None,
        *,
        name: str | None = None,
        face: int | None = None,
        method: str | Method = "fused",
        fmr: float = DEFAULT_RISK,
        calibration: Calibration | PathLike | None = None,
        top: int | None = None,
    ) -> list[Hit]:
        """The indexed photos that show the person in `photo`, or the enrolled person `name`, best first.

        Strangers are expected to make up at most a share `fmr` of them. `top` lists that many, accepted or not.
        """
        judge = judge_for(method, calibration, fmr)
        if top is not None:
            _check_count(top, "top")
        if photo is not None and name is None:
            faces = [choose_face(photo, face, PICK_A_FACE).face]
        elif name is not None and photo is None:
            enrolled = self.photos(name)
            faces = [stored.face for stored in enrolled[:: -(-len(enrolled) // MOST_REFERENCES)]]
        else:
            raise InvalidInputError("Say whom to find with either a photo or a name (--name), not both.")
        references = [probe_of(reference, judge.fused, judge.method) for reference in faces]
        return find_person(self._store, self._archive(), self._templates, references, judge, top)

    def cluster(self, *, looseness: float = 1.0, calibration: Calibration | PathLike | None = None) -> list[Group]:
        """The indexed faces by person, the largest group first. A `looseness` above 1 merges more."""
        check_looseness(looseness)
        judge = judge_for(calibration=calibration)
        return cluster_faces(self._store, self._archive(), self._templates, judge, looseness, self._progress)

    def _identify(self, probes: list[Probe], judge: Judge, candidates: int) -> list[Identification]:
        while True:
            enrolled = self._enrolled.current(judge.fused.key)
            try:
                return [identify_face(self._store, enrolled, self._templates, one, judge, candidates) for one in probes]
            except NotInGalleryError:  # a shortlisted face was removed meanwhile
                if self._enrolled.current(judge.fused.key).ids.base is enrolled.ids.base:
                    raise

    def _archive(self) -> Snapshot:
        indexed = self._indexed.current()
        if not len(indexed.ids):
            raise GalleryError(f"{self._store.name}: has no indexed faces. Add photos with `facegraph index`.")
        return indexed

    def _enroller(self) -> Enroller:
        return Enroller(self._store, self._enrolled, self._templates)

    def _drop_caches(self) -> None:
        with self._store.locked():
            for cache in (self._enrolled, self._indexed, self._templates):
                cache.clear()


def _check_count(count: int, name: str) -> None:
    if not isinstance(count, Integral) or count < 1:
        raise InvalidInputError(f"{name} must be a whole number from 1, not {count!r}.")
