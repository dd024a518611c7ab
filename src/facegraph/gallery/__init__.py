"""Collections of faces: known people to identify, and archives to search, group and name."""

from facegraph.gallery.archive.groups import Group
from facegraph.gallery.archive.indexing import Change, IndexedPhoto
from facegraph.gallery.archive.scanning import BackgroundScan, ScanStatus
from facegraph.gallery.export.contact_sheet import contact_sheet, hit_sheet
from facegraph.gallery.export.copying import copy_photos
from facegraph.gallery.export.sidecars import Sidecar
from facegraph.gallery.gallery import Gallery
from facegraph.gallery.people.enrolment import Enrolment, Entry, Outcome
from facegraph.gallery.people.erasure import Erasure
from facegraph.gallery.people.names import NameTakenError, name_key
from facegraph.gallery.people.planning import plan_enrolment
from facegraph.gallery.search.finding import Hit
from facegraph.gallery.search.identification import DEFAULT_CANDIDATES, Candidate, Identification, IdentifiedPhoto
from facegraph.gallery.search.matches import DEFAULT_RISK, Match
from facegraph.gallery.storage.decisions import Step
from facegraph.gallery.storage.faces import StoredFace
from facegraph.gallery.storage.listings import Counts, Listing
from facegraph.gallery.storage.people import Person
from facegraph.gallery.storage.photos import StoredPhoto
from facegraph.gallery.storage.store import NotInGalleryError

__all__ = [
    "DEFAULT_CANDIDATES",
    "DEFAULT_RISK",
    "BackgroundScan",
    "Candidate",
    "Change",
    "Counts",
    "Enrolment",
    "Entry",
    "Erasure",
    "Gallery",
    "Group",
    "Hit",
    "Identification",
    "IdentifiedPhoto",
    "IndexedPhoto",
    "Listing",
    "Match",
    "NameTakenError",
    "NotInGalleryError",
    "Outcome",
    "Person",
    "ScanStatus",
    "Sidecar",
    "Step",
    "StoredFace",
    "StoredPhoto",
    "contact_sheet",
    "copy_photos",
    "hit_sheet",
    "name_key",
    "plan_enrolment",
]
