import os
import sqlite3
import subprocess
import sys

import pytest
from PIL import Image

from facegraph import InvalidInputError
from facegraph._support.databases import keep_unopened
from facegraph.images.folders import Scan, people_in, photo_files
from facegraph.images.writing import picture_bytes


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


def tree(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"content")


def names_in(scan, root):
    return [path.relative_to(root).as_posix() for path in scan]


def test_what_is_passed_over_is_counted_by_kind(tmp_path, monkeypatch):
    tree(tmp_path, "a.jpg", "A.CR2", "a.MOV", "a.jpg.xmp", "b.nef", "c.mp4", "d.pdf", "e.psd", "f.psd")
    tree(tmp_path, "#recycle/a.jpg", "@Recently-Snapshot/1/a.jpg", "$Recycle.Bin/a.jpg", ".hidden/a.jpg")
    for kind in ("PNG", "JPEG"):
        (tmp_path / f"why.{kind}").write_bytes(picture_bytes(Image.new("RGB", (8, 8)), kind))
    (tmp_path / "gone.jpg").symlink_to("nowhere")
    scan = Scan([tmp_path], films=True)
    assert names_in(scan, tmp_path) == ["a.jpg", "b.nef", "c.mp4", "d.pdf"]
    assert scan.passed_over == {
        "bin, snapshot or system folder": 3,
        "own picture": 2,
        "other file": 2,
        "camera raw twin": 1,
        "motion photo clip": 1,
        "hidden folder": 1,
        "broken link": 1,
    }
    monkeypatch.setitem(sys.modules, "rawpy", None)
    scan = Scan([tmp_path])
    assert names_in(scan, tmp_path) == ["a.jpg", "d.pdf"]
    (notice,) = scan.notices()
    for part in ("1 camera raw file (install the 'formats' extra", "1 film (only photos", "2 other files (.psd)"):
        assert part in notice
    assert names_in(Scan([tmp_path / "why.PNG"]), tmp_path) == ["why.PNG"]


@pytest.mark.parametrize(
    ("pattern", "gone"),
    [
        ("trash", {"Trash/1.jpg", "x/Trash/2.jpg"}),
        ("x/Trash/", {"x/Trash/2.jpg"}),
        ("*.GIF", {"x/3.gif"}),
        ("[old]", {"[old]/4.jpg"}),
        ("{root}/Trash", {"Trash/1.jpg"}),
        ("*album*", set()),
    ],
)
def test_exclusion(pattern, gone, tmp_path):
    root, names = tmp_path / "album", {"Trash/1.jpg", "x/Trash/2.jpg", "x/3.gif", "[old]/4.jpg", "x/no trash.jpg"}
    tree(root, *names)
    scan = Scan([root], [pattern.format(root=root)])
    assert set(names_in(scan, root)) == names - gone
    assert scan.passed_over.total() == len(gone)


def test_a_scan_leaves_an_open_gallerys_lock_alone(tmp_path):
    class Store:
        connection = sqlite3.connect(tmp_path / "people", isolation_level=None)

    keep_unopened(tmp_path / "people", store := Store())
    store.connection.executescript("create table t (x); begin immediate")
    assert list(Scan([tmp_path])) == []
    rival = "import sqlite3; sqlite3.connect('people', 0).execute('begin immediate')"
    assert (
        "locked" in subprocess.run([sys.executable, "-c", rival], cwd=tmp_path, capture_output=True, text=True).stderr
    )
    store.connection.close()
