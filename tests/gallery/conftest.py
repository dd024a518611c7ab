import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from facegraph.gallery import Gallery, describing
from facegraph.methods import search_method


@pytest.fixture
def gallery(tmp_path):
    with Gallery(tmp_path / "people.db") as opened:
        yield opened


@pytest.fixture
def lay_out(tmp_path, orl_folder):
    """lay_out({"known/Ada/1.png": (person, photo)}) copies ORL photos under tmp_path, and returns that."""

    def copy(files):
        for name, (person, photo) in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(orl_folder / f"s{person}" / f"{photo}.png", tmp_path / name)
        return tmp_path

    return copy


@pytest.fixture
def decoded(monkeypatch):
    """The photos that batches have looked for faces in. One core keeps the work in this process."""
    seen, read_pages = [], describing.read_pages
    monkeypatch.setattr("facegraph._workers.threads.cores", lambda: 1)
    monkeypatch.setattr(describing, "read_pages", lambda photo: seen.append(photo) or read_pages(photo))
    return seen


@pytest.fixture
def save(tmp_path):
    """save(name, pixels, **options) writes a picture under tmp_path, and returns its path."""

    def write(name, pixels, **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name, **options)
        return tmp_path / name

    return write


@pytest.fixture
def archive(gallery, lay_out):
    """A gallery with five indexed photos of each of three people, at in/PERSON-PHOTO.png."""
    gallery.index(
        lay_out({f"in/{one}-{photo}.png": (one, photo) for one in (2, 6, 30) for photo in range(1, 6)}) / "in"
    )
    return gallery


@pytest.fixture
def face_at(gallery, tmp_path):
    """face_at("2-1") is the stored face of in/2-1.png, as it stands now."""
    return lambda stem: gallery.stored_photo(tmp_path / f"in/{stem}.png").faces[0]


@pytest.fixture
def other_model(monkeypatch):
    """Calling it puts in use a method with the same scores from other templates: mixing the two gives nonsense."""

    def change():
        old = search_method()
        place = type(old).place
        monkeypatch.setattr(type(old), "place", lambda *given: _mirrored(place(*given)))
        new = replace(old)
        vars(new).update(key="another", calibration=replace(old.calibration, method_key="another"))
        monkeypatch.setattr("facegraph.methods.fused._load", lambda _: new)

    return change


def _mirrored(position):
    return np.append(-position[:-1], position[-1])
