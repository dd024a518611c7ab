"""Galleries to measure on: of real faces that are described once, and of any number of synthetic ones."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.support.datasets import lfw_halves
from facegraph._support.arrays import Floats, Ints
from facegraph._workers.threads import map_ordered
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.gallery import Gallery
from facegraph.gallery.archive.pictures import store_reading
from facegraph.gallery.describing import Reading, read_faces
from facegraph.gallery.storage.photos import save_file
from facegraph.gallery.storage.records import HALF, Points, codes_of, points_of
from facegraph.methods import search_method

_DONORS = 400
_FACES_A_PHOTO = 2
_AT_ONCE = 20_000


def central_reading(photo: Path) -> Reading | None:
    """A photo's subject alone, as `index` would store it."""
    face = central_face(photo)
    reading = face and read_faces(search_method().key, True, face)
    return reading if isinstance(reading, Reading) else None


def read_people(people: Mapping[str, list[Path]]) -> list[tuple[str, Reading]]:
    """Each photo's subject with their name, in a random order. Photos without a face are left out."""
    photos = [(name, photo) for name, own in people.items() for photo in own]
    readings = list(map_ordered(central_reading, [photo for _, photo in photos]))
    order = np.random.default_rng(0).permutation(len(photos)).tolist()
    return [(photos[place][0], reading) for place in order if (reading := readings[place])]


def add_readings(gallery: Gallery, readings: Iterable[Reading]) -> list[int]:
    """Index what has been described already. Returns each photo's id."""
    workspace, photos = gallery._workspace, []
    readings = list(readings)
    workspace.use(search_method(), next(record.description for each in readings for record in each.records))
    with workspace.store.writing():
        for reading in readings:
            photos.append(photo := store_reading(workspace.store, reading, None))
            save_file(workspace.store, f"/archive/{photo}.jpg", photo, "")
    return photos


def real_pairs(data: Path, count: int = _DONORS) -> list[tuple[Face, Face]]:
    people = [photos for photos in lfw_halves(data / "lfw")[1].values() if len(photos) > 1][:count]
    faces = map_ordered(central_face, [photo for photos in people for photo in photos[:2]])
    return [(a, b) for a, b in zip(faces, faces, strict=True) if a and b]


class Synthesiser:
    """Draws faces whose positions vary as real ones do, between people and within one. The rest is a real donor's."""

    def __init__(self, pairs: Sequence[tuple[Face, Face]]) -> None:
        self._method = method = search_method()
        read = partial(read_faces, method.key, True)
        sides = [[read(pair[side]).records[0] for pair in pairs] for side in (0, 1)]  # type: ignore[union-attr]
        self.donors = [record for record in sides[0] if record.description.views().qualities[0].recognisable]
        self._views = [record.description.views() for record in self.donors]
        first, second = (np.array([method.position(one.description.views()[0][0]) for one in side]) for side in sides)
        self._own, self._qualities, self._lighting = points_of(self._views, method)
        directions = [side[:, :-1] / np.linalg.norm(side[:, :-1], axis=1, keepdims=True) for side in (first, second)]
        self._likeness = float(np.einsum("ij,ij->i", *directions).mean())
        # A few hundred faces overstate the main axes, so their variances are evened out until strangers spread as
        # the real ones do.
        variances, axes = np.linalg.eigh(np.cov(np.vstack(directions).T))
        wanted = np.square(directions[0] @ directions[0].T)[np.triu_indices(len(first), 1)].mean()
        even, shares = 1 / len(variances), variances.clip(0) / variances.sum()
        kept = np.sqrt(np.clip((wanted - even) / (shares @ shares - even), 0, 1))
        self._root = (axes * np.sqrt(kept * shares + (1 - kept) * even)).T.astype(np.float32)

    def positions(self, people: Ints, seed: int) -> Floats:
        """One for each entry of `people`. A person's number gives the same look under any `seed`."""
        shape = (people.max() + 1, len(self._root))
        looks = np.random.default_rng(0).standard_normal(shape, np.float32)
        random, positions = np.random.default_rng(seed + 1), np.empty((len(people), shape[1] + 1), np.float32)
        for start in range(0, len(people), _AT_ONCE):
            part = people[start : start + _AT_ONCE]
            noise = random.standard_normal((len(part), shape[1]), np.float32) * (1 / self._likeness - 1) ** 0.5
            vectors, like = (
                (looks[part] + noise) @ self._root,
                self._own[random.integers(len(self._own), size=len(part))],
            )
            vectors *= (np.linalg.norm(like[:, :-1], axis=1) / np.linalg.norm(vectors, axis=1))[:, None]
            positions[start : start + _AT_ONCE] = np.c_[vectors, like[:, -1]]
        return positions

    def add(self, gallery: Gallery, positions: Floats, names: Ints, complete: set[int] | None = None) -> None:
        """Index a face for each position, confirmed as the person of that number in `names` where it is not 0.

        To spare the disk, only the places in `complete` get a template and a crop, if it is given.
        """
        store = gallery._store
        gallery._workspace.use(self._method, self.donors[0].description)
        first_face, first_photo = (
            store.value(f"SELECT coalesce(max(id), 0) + 1 FROM {t}") for t in ("faces", "photos")
        )
        for start in range(0, len(positions), _AT_ONCE):
            places = range(start, min(start + _AT_ONCE, len(positions)))
            photos = range(first_photo + start // _FACES_A_PHOTO, first_photo + places[-1] // _FACES_A_PHOTO + 1)
            with store.writing():
                people = ((number, f"Person {number}") for number in set(names[places].tolist()) - {0})
                store.run_for_each("INSERT OR IGNORE INTO people (id, name, key) VALUES (?1, ?2, ?2)", people)
                dated = ((photo, f"{1950 + photo * 7919 % 75}-06-01T12:00:00") for photo in photos)
                store.run_for_each("INSERT INTO photos VALUES (?, 1, ?, 250, 250)", dated)
                store.run_for_each(
                    "INSERT INTO files VALUES (?, ?, '', 0)", ((b"/archive/%d.jpg" % n, n) for n in photos)
                )
                faces, crops, donors = [], [], np.array(places) % len(self.donors)
                codes = codes_of(
                    Points(positions[start : places.stop], self._qualities[donors], self._lighting[donors])
                )
                for place, donor in zip(places, donors.tolist(), strict=True):
                    face, record, ([template], _) = first_face + place, self.donors[donor], self._views[donor]
                    photo, number = divmod(place, _FACES_A_PHOTO)
                    faces.append((face, first_photo + photo, number + 1, *record.box, int(names[place]) or None))
                    if complete is None or place in complete:
                        self._method.position(template)[:] = positions[place]
                        crops.append(
                            (face, record.description.qualities, template.astype(HALF).tobytes(), *record.crop)
                        )
                columns = "id, photo, number, x, y, width, height, person, page, in_index, digest"
                store.run_for_each(f"INSERT INTO faces ({columns}) VALUES ({'?, ' * 8}1, 1, x'')", faces)
                store.run_for_each("INSERT INTO crops VALUES (?, ?, ?, ?, ?)", crops)
                store.run_for_each(
                    "REPLACE INTO unpacked VALUES (?, ?)",
                    ((row[0], code.tobytes()) for row, code in zip(faces, codes, strict=True)),
                )


def family_of(faces: int, seed: int = 0, people: int = 50_000) -> Ints:
    """Whose each face is. As in a family's archive, a few people have thousands, and most have one or none."""
    shares = 1 / np.arange(1, people + 1)
    owners = np.random.default_rng(seed).choice(people, faces, p=shares / shares.sum())
    twice = np.flatnonzero(owners[: faces - 1 : _FACES_A_PHOTO] == owners[1::_FACES_A_PHOTO])
    owners[twice * _FACES_A_PHOTO] += 1  # nobody is in a photo twice
    return owners


def synthetic_archive(data: Path, path: Path, faces: int, people: int, named_share: float = 0.5) -> None:
    """A gallery that is grouped and has suggestions. Its most photographed `people` have that share confirmed."""
    owners = family_of(faces)
    known = np.argsort(-np.bincount(owners), kind="stable")[:people]
    is_named = np.random.default_rng(1).random(faces) < named_share
    is_named[np.unique(owners, return_index=True)[1]] = True
    synthesiser = Synthesiser(real_pairs(data))
    with Gallery(path) as gallery:
        synthesiser.add(gallery, synthesiser.positions(owners, 0), (owners + 1) * (is_named & np.isin(owners, known)))
        gallery.organise()
