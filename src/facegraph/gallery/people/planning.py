"""Whose photo is this? Names from folders, file names and lists. docs/galleries.md states the rule."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from facegraph.calibration.model import Verdict
from facegraph.comparison import compare
from facegraph.errors import InvalidInputError, NoFaceError, SeveralFacesError, UnreadableImageError
from facegraph.faces.choice import choose_face
from facegraph.faces.face import Face
from facegraph.gallery.describing import Paths, as_paths, files_in
from facegraph.gallery.people.checks import seem_unlike
from facegraph.gallery.people.enrolment import Entry
from facegraph.gallery.people.lists import LIST_SUFFIXES, read_list
from facegraph.gallery.people.names import name_key
from facegraph.methods.protocol import quality_of

# Words that cameras, programs and people use for photos and their folders. A label of nothing else is no name.
_NOT_NAMES_TEXT = """
img dsc dscn dscf pxl mvimg pict imgp cimg gopr dji wa dcim camera roll canon nikon apple whatsapp signal fb
screenshot screen shot scan scans scanned image images photo photos foto fotos picture pictures pic pics portrait
portraits selfie selfies headshot headshots passport profile avatar face faces frame front side left right file copy
of at new old untitled unnamed download downloads desktop documents tmp temp folder my all known unknown people person
persons staff team family friends students employees gallery data dataset train test enroll enrol archive export
edited original originals raw jpg jpeg png webp heic
"""
_NOT_NAMES = frozenset(_NOT_NAMES_TEXT.split())
_COUNTER = re.compile(r"(?:[ _-]+\d+| ?\(\d+\)|[ _-]+[Cc]opy)+$")
_DATE = re.compile(r"(19|20)\d\d([-_. ]?\d\d){0,2}")
_BADGE = re.compile(r"\d{3,9}|[A-Za-z]{1,3}\d{3,6}")
_SAMPLE = 4
_REMEDY = "Give --name NAME if they show one person. Otherwise lay them out as known/Ada/1.jpg, or list them in a CSV."


def plan_enrolment(
    paths: Paths,
    name: str | None = None,
    face: int | None = None,
    *,
    exclude: Iterable[str] | None = (),
    encoding: str | None = None,
    on_notice: Callable[[str], object] | None = None,
) -> list[Entry]:
    """The photos under `paths` with their people, for `Gallery.enroll_all`.

    `paths` are photos, folders and CSV lists in `encoding`. `name` is whom they all show, and `face` picks a face of
    a single photo. `exclude` holds shell patterns to pass over, and `on_notice` is told what was passed over.
    Raises InvalidInputError for an ambiguous layout or a faulty list, before anything is enrolled.
    """
    entries: list[Entry] = []
    loose: dict[Path, list[Path]] = defaultdict(list)
    for path in as_paths(paths):
        if path.suffix.lower() in LIST_SUFFIXES and not os.path.isdir(path):  # noqa: PTH112 (never raises)
            if name is not None or face is not None:
                raise InvalidInputError(f"{path}: a list gives its own names and faces. Leave out --name and --face.")
            entries += read_list(path, encoding)
        elif name is not None:
            entries += [Entry(name, file) for file in files_in([path], exclude, on_notice)]
        elif os.path.isdir(path):  # noqa: PTH112
            entries += _from_folder(path, files_in([path], exclude, on_notice))
        elif os.path.exists(path):  # noqa: PTH110
            loose[path.parent].append(path)
        else:
            entries.append(Entry("?", path))  # reading it reports the cause
    for folder, files in loose.items():
        # Photos picked out of a folder say little about it, so it has to be written like a name.
        entries += _from_loose_files(folder, files, folder.name if _is_proper(folder.name) else None)
    if face is not None:
        if len(entries) != 1:
            raise InvalidInputError(f"--face picks a face in one photo, but {len(entries)} were given.")
        entries = [entries[0]._replace(face=face)]
    for entry in entries:
        name_key(entry.name)
    return list(dict.fromkeys(entries))


def _from_folder(folder: Path, found: list[Path]) -> list[Entry]:
    own_name = Path(os.path.abspath(folder)).name  # noqa: PTH100 (Path.absolute keeps "..")
    loose: list[Path] = []
    nested: dict[str, list[Path]] = defaultdict(list)
    for file in found:
        if file == folder:
            return [Entry("?", file)]  # reading it reports the cause
        top, *below = file.relative_to(folder).parts
        (nested[top] if below else loose).append(file)
    if not nested:
        return _from_loose_files(folder, loose, own_name if _is_name(own_name) else None)
    if all(_DATE.match(top) or (_words(top) and not _is_name(top) and not top[-1].isdigit()) for top in nested):
        raise _ambiguous(folder, f'its folders, such as "{next(iter(nested))}", are not named after people')
    for top, files in nested.items():
        inner = [file.relative_to(folder / top).parts for file in files]
        holds_people = len({parts[0] for parts in inner if _is_name(_bare(parts[0]))}) > 1
        if holds_people and not _is_proper(top) and _verdict_on(_one_each(files, inner)) == Verdict.DIFFERENT:
            raise InvalidInputError(f"{folder / top}: seems to hold several people. Enrol that folder itself.")
    entries = [Entry(top, file) for top, files in nested.items() for file in files]
    entries += _by_file_name(folder, loose)
    if _is_proper(own_name):
        _check_several_people(folder, own_name, entries)
    return entries


def _from_loose_files(folder: Path, files: list[Path], person: str | None) -> list[Entry]:
    """`person` is the folder's name, if it could be somebody's."""
    if person is not None and files:
        own = _words(person)
        if all(not _is_name(label := _bare(file.name)) or _words(label)[: len(own)] == own for file in files):
            if _verdict_on(files) != Verdict.DIFFERENT:
                return [Entry(person, file) for file in files]
            if not all(_is_badge(_bare(file.name)) for file in files):
                raise _ambiguous(folder, "its photos carry no names, and seem to show different people")
            return _by_file_name(folder, files)
    entries = _by_file_name(folder, files)
    if person is not None:
        _check_several_people(folder, person, entries)
    return entries


def _by_file_name(folder: Path, files: list[Path]) -> list[Entry]:
    people: dict[str, list[Path]] = defaultdict(list)
    for file in files:
        if not (_is_name(label := _bare(file.name)) or _is_badge(label)):
            raise _ambiguous(folder, f'"{file.name}" is not named after a person')
        people[label].append(file)
    for label, own in people.items():
        if _verdict_on(own) == Verdict.DIFFERENT:
            raise _ambiguous(folder, f'the photos called "{label}" seem to show different people')
    if _verdict_on([own[0] for label, own in people.items() if _is_badge(label)]) == Verdict.SAME:
        raise _ambiguous(folder, "its numbered photos seem to show one person")
    return [Entry(label, file) for label, own in people.items() for file in own]


def _check_several_people(folder: Path, person: str, entries: list[Entry]) -> None:
    """The folder might be `person`'s, and what it holds be named after places or events."""
    one_each = {entry.name: entry.file for entry in reversed(entries)}
    verdict = _verdict_on(list(one_each.values()))
    if entries and _is_proper(person) and not any(map(_is_proper, one_each)) and verdict != Verdict.DIFFERENT:
        raise _ambiguous(folder, f'either "{person}" or "{entries[0].name}" could be the name')
    if verdict == Verdict.SAME:
        first, second = list(one_each)[-1:-3:-1]
        raise _ambiguous(folder, f'"{first}" and "{second}" would be two people, but seem to be one')


def _verdict_on(files: Sequence[Path]) -> Verdict:
    """What most pairs among a few of these photos are."""
    faces = []
    for file in files[:: len(files) // _SAMPLE or 1][:_SAMPLE] if len(files) > 1 else ():
        try:
            faces.append(choose_face(file).face)
        except UnreadableImageError, NoFaceError, SeveralFacesError:
            continue  # enrolling it reports the cause
    verdicts = [_leaning(a, b) for a, b in itertools.combinations(faces, 2)]
    same, different = verdicts.count(Verdict.SAME), verdicts.count(Verdict.DIFFERENT)
    if same > different and 3 * same >= len(verdicts):
        return Verdict.SAME
    return Verdict.DIFFERENT if different > same and 3 * same < len(verdicts) else Verdict.INCONCLUSIVE


def _leaning(a: Face, b: Face) -> Verdict:
    """A layout is questioned on weaker grounds than a verdict of "different" needs."""
    pair = compare(a, b)
    qualities = (quality_of(face, pair.scorer) for face in (a, b))
    return Verdict.DIFFERENT if seem_unlike(pair.calibration, pair.score, *qualities) else pair.verdict


def _one_each(files: list[Path], inner: Iterable[tuple[str, ...]]) -> list[Path]:
    return list({parts[0]: file for file, parts in zip(files, inner, strict=True)}.values())


def _bare(file_name: str) -> str:
    """Without its extension and a counter: "Ada (2).jpg" gives "Ada"."""
    return _COUNTER.sub("", re.sub(r"\.\w{2,4}$", "", file_name))


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name_key(label).casefold()) if label.strip() else []


def _is_name(label: str) -> bool:
    """Not a number, a date, a camera's file name, an identifier with a long number, or a word like "photo"."""
    is_code = re.search(r"\d{3}|^[0-9a-fA-F-]{16,}$", label)
    return not is_code and any(word not in _NOT_NAMES for word in _words(label))


def _is_badge(label: str) -> bool:
    """A staff or student number, such as 1001 or E1001, and neither a date nor a camera's count."""
    is_date = len(label) >= 8 and _DATE.fullmatch(label)
    return bool(_BADGE.fullmatch(label)) and not is_date and not _NOT_NAMES.intersection(_words(label))


def _is_proper(label: str) -> bool:
    """A name that is not all in lower case."""
    return _is_name(label) and not label.islower()


def _ambiguous(folder: Path, cause: str) -> InvalidInputError:
    return InvalidInputError(f"{folder}: cannot tell whose photos these are: {cause}. {_REMEDY}")
