"""`Gallery`: the one object through which faces are kept and searched. Its calls stand beside their subjects."""

from facegraph.gallery.calls.archive import ArchiveCalls
from facegraph.gallery.calls.export import ExportCalls
from facegraph.gallery.calls.people import PeopleCalls
from facegraph.gallery.calls.search import SearchCalls


class Gallery(PeopleCalls, ArchiveCalls, SearchCalls, ExportCalls):
    """Known people and indexed photos in one private file. Threads and programs may use it at the same time.

    A missing or empty file becomes a new gallery; with `create=False`, a missing one is an error. A `path` of None
    gives a temporary gallery in memory. `progress` is shown long jobs. Every change is on disk when it is reported.

    Wherever a call takes a person's `name`, it takes their id too. An id never makes a new person. Lists take `offset`
    and `limit`. An unknown name or id raises NotInGalleryError, a bad argument InvalidInputError, and trouble with
    the file GalleryError.
    """
