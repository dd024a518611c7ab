"""People's names: kept as given, and looked up by their composed Unicode form."""

import difflib
import re
import unicodedata

from facegraph.errors import InvalidInputError
from facegraph.gallery.storage import people
from facegraph.gallery.storage.faces import is_id
from facegraph.gallery.storage.store import NotInGalleryError, Store

# A name, or the id of a person.
type Who = str | int

MAX_LENGTH = 500
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "æ": "ae", "œ": "oe", "_": " "})


class NameTakenError(InvalidInputError):
    """A person cannot be renamed, since somebody else has that `name`."""

    name: str = ""


def name_key(name: str) -> str:
    """What makes two spellings one person. Refuses what cannot be a name."""
    if not isinstance(name, str) or not name.strip():
        raise InvalidInputError(f"A name must be text and not empty, but it is {name!r}.")
    if len(name) > MAX_LENGTH:
        raise InvalidInputError(f"The name {name[:30]!r}... is over the limit of {MAX_LENGTH} characters. Shorten it.")
    if re.search("[\0\ud800-\udfff]", name):
        raise InvalidInputError(f"The name {name!r} is not valid text. Rename its file or folder, or give --name.")
    # Word processors and spreadsheets curl apostrophes and harden spaces unasked.
    return unicodedata.normalize("NFC", " ".join(name.split()).replace("\u2019", "'"))


def sorting_key(name: str) -> tuple[str, str]:
    """Alphabetical, with an accented letter beside its plain one."""
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_STROKED)
    return "".join(letter for letter in letters if not unicodedata.combining(letter)), name


def person_id(store: Store, who: Who) -> int | None:
    """Also of a hidden person. An id must be that of somebody who has a face."""
    if is_id(who):
        if not people.has_faces(store, int(who)):
            raise NotInGalleryError(f"{store.name}: no longer has person {who}. They were merged or forgotten.")
        return int(who)
    return people.person_with_key(store, name_key(who))  # type: ignore[arg-type]


def known_person(store: Store, who: Who, hidden_too: bool = False) -> int:
    if (person := person_id(store, who)) is not None and (hidden_too or people.has_faces(store, person)):
        return person
    names = {other.name.casefold(): other.name for other in people.everyone(store)}
    close = difflib.get_close_matches(str(who).casefold(), names, 1)
    remedy = f'Did you mean "{names[close[0]]}"?' if close else "`facegraph people` lists the names."
    raise NotInGalleryError(f'{store.name}: has nobody called "{who}". {remedy}')


def ensure_person(store: Store, who: Who) -> int:
    return person_id(store, who) or people.add_person(store, str(who).strip(), name_key(str(who)))


def display_name(store: Store, who: Who) -> str:
    """As it was first given."""
    return people.name_of_person(store, person_id(store, who) or 0) or str(who).strip()
