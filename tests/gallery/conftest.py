import shutil

import pytest

from facegraph.gallery import Gallery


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
    from facegraph.gallery import batches

    seen, detect = [], batches.detect
    monkeypatch.setattr("facegraph._workers.threads.cores", lambda: 1)
    monkeypatch.setattr(batches, "detect", lambda photo: seen.append(photo) or detect(photo))
    return seen
