import os

import pytest
from PIL import Image

from facegraph import InvalidInputError
from facegraph.images.folders import people_in, photo_files


def test_a_messy_tree_gives_each_photo_once_in_natural_order(tmp_path):
    photos = ["2.JPG", "10.jpg", "a/deep/no-suffix", "a/x.heic"]
    for name in [*photos, ".hidden.jpg", "._2.JPG", ".git/1.jpg", "__MACOSX/1.jpg", "2.NEF"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8)).save(tmp_path / name, "PNG")
    for name in ("2.xmp", "film.mp4", "Thumbs.db", "notes.txt"):
        (tmp_path / name).write_bytes(b"BM is how these notes begin" if name == "notes.txt" else b"\0\0\0\x18ftypmp42")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "0-link").symlink_to(tmp_path / "a")
    (tmp_path / "self").symlink_to("self")
    os.mkfifo(tmp_path / "pipe.jpg")
    assert [path.relative_to(tmp_path).as_posix() for path in photo_files([tmp_path])] == photos


def test_named_and_broken_files_are_kept_for_the_reader_to_report(tmp_path):
    (tmp_path / "empty.jpg").touch()
    assert list(photo_files([tmp_path, "missing.txt"])) == [tmp_path / "empty.jpg", type(tmp_path)("missing.txt")]


def test_people(orl_folder, tmp_path):
    people = people_in(orl_folder)
    assert list(people)[:3] == ["s1", "s2", "s3"]
    assert [photo.stem for photo in people["s40"]] == [str(number) for number in range(1, 11)]
    for folder in (tmp_path, tmp_path / "missing"):
        with pytest.raises(InvalidInputError, match=folder.name):
            people_in(folder)
