"""`Gallery`'s calls that index an archive and list its groups, faces and photos."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator

from numpy.typing import ArrayLike

from facegraph._support.files import PathLike
from facegraph._support.progress import Progress
from facegraph.calibration.model import Calibration
from facegraph.gallery.archive import presence, regions
from facegraph.gallery.archive.grouping import check_looseness
from facegraph.gallery.archive.groups import Group, all_groups, unnamed_group
from facegraph.gallery.archive.indexing import IndexedPhoto, index_photos
from facegraph.gallery.archive.scanning import BackgroundScan
from facegraph.gallery.calls.base import GalleryBase
from facegraph.gallery.describing import Paths, as_paths, files_in
from facegraph.gallery.people.labels import known_group
from facegraph.gallery.people.names import Who, known_person
from facegraph.gallery.search.matches import judge_for
from facegraph.gallery.storage import listings
from facegraph.gallery.storage.decisions import Step
from facegraph.gallery.storage.faces import StoredFace, is_id
from facegraph.gallery.storage.listings import Counts, Listing, Window
from facegraph.gallery.storage.photos import StoredPhoto, file_at, stored_photos
from facegraph.gallery.storage.store import NotInGalleryError
from facegraph.methods import search_method

type Notify = Callable[[str], object]


class ArchiveCalls(GalleryBase):
    def index(
        self,
        photos: Paths,
        *,
        exclude: Iterable[str] | None = (),
        again: bool = False,
        scheduler: str | None = None,
        on_notice: Notify | None = None,
    ) -> list[IndexedPhoto]:
        """Remember every face in photos, films and folder trees, and follow what has changed in them.

        Names in XMP are taken as confirmed. New faces join groups, and known people as suggestions. `exclude` holds
        shell patterns to pass over, and `on_notice` is told what was passed over. `again` searches known photos once
        more, for faces that an earlier detector missed. `scheduler` is a Dask cluster's address.
        """
        return list(self.iter_index(photos, exclude=exclude, again=again, scheduler=scheduler, on_notice=on_notice))

    def iter_index(
        self,
        photos: Paths,
        *,
        exclude: Iterable[str] | None = (),
        again: bool = False,
        scheduler: str | None = None,
        on_notice: Notify | None = None,
    ) -> Iterator[IndexedPhoto]:
        """`index`, working as the results are iterated. Each is on disk by then."""
        roots = as_paths(photos)

        def results() -> Iterator[IndexedPhoto]:
            files = files_in(roots, exclude, on_notice, films=True)
            yield from index_photos(self._workspace, roots, files, again, scheduler, self._workspace.progress)
            self._organise()

        return results()

    def scan(self, photos: Paths, *, exclude: Iterable[str] | None = ()) -> BackgroundScan:
        """Start `index` in the background. It groups and suggests as it goes, and can be paused."""
        roots = as_paths(photos)

        def indexer(progress: Progress, on_notice: Notify) -> Generator[IndexedPhoto]:
            files = files_in(roots, exclude, on_notice, films=True)
            yield from index_photos(self._workspace, roots, files, False, None, progress)

        started = BackgroundScan(self._store, indexer, self._organise)
        self._scans = [*(scan for scan in self._scans if scan.is_running), started]
        return started

    def prune(self, folders: Paths = (), *, dry_run: bool = False) -> list[str]:
        """Drop the photos that are away, under `folders` or everywhere, with their names. Returns their paths."""
        return presence.prune(self._store, as_paths(folders), dry_run)

    def mark_face(self, photo: int | PathLike, box: ArrayLike, name: Who | None = None, *, page: int = 1) -> Step:
        """Add a face that the detector missed to an indexed photo, given by id or path. It is the step's first face.

        `box` is (left, top, width, height) in the upright photo's pixels. Raises InvalidInputError if it lies outside
        or the file has changed, and NoFaceError if the picture is blank there.
        """
        return regions.mark_face(self._workspace, self.stored_photo(photo), box, name, page)

    def count_indexed(self) -> int:
        """The number of indexed faces. Copies of a photo count once."""
        return listings.count_indexed(self._store)

    def counts(self) -> Counts:
        """How many photos, people and faces in each state there are."""
        self._freshen()
        return listings.counts(self._store)

    def cluster(self, *, looseness: float = 1.0, calibration: Calibration | PathLike | None = None) -> list[Group]:
        """All indexed faces by person, named or not, the largest group first. Ignored faces are left out.

        A `looseness` above 1 merges more. With another one than last time, or another `calibration`, faces are grouped
        anew, and a group keeps its number only if it stays much the same. Raises GalleryError if nothing is indexed.
        """
        check_looseness(looseness)
        judge = judge_for(calibration=calibration)
        self._check_indexed()
        self._organise((looseness, judge.calibration))
        return all_groups(self._store, self._workspace.codes(judge.search))

    def groups(
        self, *, min_size: int = 1, sample: int = 8, offset: int = 0, limit: int | None = None
    ) -> Listing[Group]:
        """The groups of unnamed faces, the largest first, each with its `sample` most typical faces."""
        self._freshen()
        numbers = listings.unnamed_groups(self._store, min_size, Window(offset, limit))
        codes = self._workspace.codes(search_method())
        return Listing(
            [unnamed_group(self._store, codes, number, Window(0, sample)) for number in numbers], numbers.total
        )

    def group(self, number: int, *, offset: int = 0, limit: int | None = None) -> Group:
        """One group's unnamed faces."""
        self._freshen()
        codes = self._workspace.codes(search_method())
        return unnamed_group(self._store, codes, known_group(self._store, number), Window(offset, limit))

    def suggestions(self, name: Who | None = None, *, offset: int = 0, limit: int | None = None) -> Listing[StoredFace]:
        """The faces that are suggested for one person, or for anybody, the surest first."""
        self._freshen()
        person = None if name is None else known_person(self._store, name)
        return listings.suggestions(self._store, person, Window(offset, limit))

    def faces_of(
        self, name: Who, *, suggested: bool = False, offset: int = 0, limit: int | None = None
    ) -> Listing[StoredFace]:
        """A person's confirmed faces, or else the `suggested` ones, by date. Those without a date come last."""
        self._freshen()
        return listings.faces_by_date(self._store, known_person(self._store, name), suggested, Window(offset, limit))

    def together(
        self, names: Iterable[Who] = (), *, suggested: bool = True, offset: int = 0, limit: int | None = None
    ) -> Listing[StoredPhoto]:
        """The photos in which all these people are confirmed or `suggested`, by date. Without names, every photo."""
        self._freshen()
        people = [known_person(self._store, name) for name in ([names] if isinstance(names, str) else names)]
        return listings.photos_with(self._store, people, suggested, Window(offset, limit))

    def ignored(self, *, offset: int = 0, limit: int | None = None) -> Listing[StoredFace]:
        """The faces that are ignored or marked as no face, the newest first."""
        return listings.marked(self._store, Window(offset, limit))

    def stored_photo(self, photo: int | PathLike) -> StoredPhoto:
        """The photo with this id, or the indexed one at this path, with its faces."""
        if isinstance(photo, str | os.PathLike):
            row = file_at(self._store, presence.located(as_paths(photo)[0]))
            ids = [row.photo] if row else []
        else:
            ids = [int(photo)] if is_id(photo) else []
        if not (found := stored_photos(self._store, ids)):
            raise NotInGalleryError(f"{self._store.name}: has no photo {photo}. Add it with `facegraph index`.")
        return found[0]
