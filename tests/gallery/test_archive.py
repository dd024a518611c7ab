import datetime
import os
import shutil
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facegraph.errors import InvalidInputError
from facegraph.gallery import Gallery, contact_sheet, describing
from facegraph.gallery.archive import indexing

PEOPLE = (2, 6, 10, 14, 22, 27)


def changes(gallery, folder):
    return {Path(result.file).name: result.outcome for result in gallery.index(folder)}


@pytest.fixture(scope="module")
def indexed(orl_folder):
    with Gallery(None) as gallery:
        gallery.index(orl_folder / f"s{person}" for person in PEOPLE)
        yield gallery


def test_the_index_follows_files_without_decoding_them_again(gallery, lay_out, decoded):
    root = lay_out({f"in/{name}.png": (person, 1) for person, name in enumerate("abcde", 1)}) / "in"
    assert set(changes(gallery, root).values()) == {"added"}
    decoded.clear()
    (root / "a.png").rename(root / "moved.png")
    (root / "b.png").unlink()
    shutil.copy(root / "c.png", root / "copy.png")
    times = (root / "d.png").stat()
    lay_out({"in/d.png": (9, 1)})
    os.utime(root / "d.png", ns=(times.st_atime_ns, times.st_mtime_ns))
    expected = {"moved": "moved", "b": "removed", "c": "unchanged", "copy": "added", "d": "replaced", "e": "unchanged"}
    assert changes(gallery, root) == {f"{name}.png": change for name, change in expected.items()}
    assert gallery.count_indexed() == 4
    assert [Path(hit.file).name for hit in gallery.find(root / "c.png")] == ["c.png", "copy.png"]
    assert decoded == [root / "d.png"]


def test_swapped_files_keep_their_faces(gallery, lay_out, decoded, orl_face):
    root = lay_out({"in/a.png": (1, 1), "in/b.png": (10, 1)}) / "in"
    gallery.index(root)
    lay_out({"in/a.png": (10, 1), "in/b.png": (1, 1)})
    gallery.index(root)
    assert [Path(hit.file).name for hit in gallery.find(orl_face(1, 1))] == ["b.png"]
    assert len(decoded) == 2


def test_other_and_unplugged_folders_stay_indexed(gallery, lay_out, orl_face):
    root = lay_out({"disk/a.png": (1, 1), "disk2/b.png": (2, 1)})
    gallery.index([root / "disk", root / "disk2"])
    shutil.rmtree(root / "disk2")
    assert changes(gallery, [root / "disk", root / "disk2"]) == {
        "a.png": "unchanged",
        "disk2": "failed",
        "b.png": "away",
    }
    assert [hit.missing for hit in gallery.find(orl_face(2, 2))] == [True]


@pytest.mark.parametrize("absence", ["empty", "missing", "dangling link", "empty inner folder"])
def test_a_disk_that_is_away_loses_nothing(gallery, lay_out, decoded, absence):
    root = lay_out({"all/disk/a.png": (2, 1), "all/disk/b.png": (6, 1), "all/c.png": (10, 1)})
    disk = root / "all/disk"
    scanned = root / "all" if absence == "empty inner folder" else disk
    gallery.index(scanned)
    before = [photo.to_dict() for photo in gallery.together()]
    disk.rename(root / "unplugged")
    if absence != "missing":
        disk.symlink_to(root / "nowhere") if absence == "dangling link" else disk.mkdir()
    assert {"a.png": "away", "b.png": "away"}.items() <= changes(gallery, scanned).items()
    assert gallery.counts().away == 2
    if absence != "missing":
        disk.unlink() if absence == "dangling link" else disk.rmdir()
    (root / "unplugged").rename(disk)
    decoded.clear()
    assert set(changes(gallery, scanned).values()) == {"unchanged"}
    assert ([photo.to_dict() for photo in gallery.together()], decoded) == (before, [])


def test_a_backup_is_no_move_but_a_renamed_folder_is(gallery, lay_out):
    root = lay_out({"disk/a.png": (2, 1)})
    gallery.index(root / "disk")
    shutil.copytree(root / "disk", root / "backup")
    (root / "disk").rename(root / "renamed")
    assert changes(gallery, root / "backup") == {"a.png": "added"}
    assert gallery.stored_photo(root / "disk/a.png").files == [str(root / "backup/a.png"), str(root / "disk/a.png")]
    assert changes(gallery, root / "renamed") == {"a.png": "moved"}
    assert gallery.together().items[0].files == [str(root / "backup/a.png"), str(root / "renamed/a.png")]


def test_only_prune_drops_a_named_photo_that_was_deleted(archive, face_at, tmp_path):
    archive.label(face_at("2-1").id, "Ben")
    for stem in ("2-1", "6-1"):
        (tmp_path / f"in/{stem}.png").unlink()
    assert {"2-1.png": "away", "6-1.png": "removed"}.items() <= changes(archive, tmp_path / "in").items()
    assert archive.prune(dry_run=True) == [str(tmp_path / "in/2-1.png")]
    assert (archive.prune(tmp_path / "elsewhere"), archive.people()) == ([], ["Ben"])
    archive.prune(tmp_path / "in")
    assert (archive.people(), archive.count_indexed(), archive.suggestions().total) == ([], 13, 0)


@pytest.mark.parametrize("edit", ["comment", "moved with a comment", "recompressed", "framed", "searched again"])
def test_decisions_outlast_edits(gallery, save, side_by_side, tmp_path, edit):
    pixels = side_by_side((2, 1), (6, 1), (10, 1))
    path = save("in/a.jpg", pixels, quality=95)
    gallery.index(path.parent)
    ben, cy, other = sorted(gallery.stored_photo(path).faces, key=lambda face: face.box)
    gallery.label([ben.id, other.id], "Ben")
    gallery.label(other.id, not_name="Ben")
    gallery.label(cy.id, ignore=True)
    if edit == "moved with a comment":
        path.unlink()
    if edit == "framed":  # which gives new faces, as the picture has another size
        save("in/a.jpg", np.pad(pixels, 16, constant_values=60), quality=95)
    elif edit != "searched again":
        path = save(
            "in/b.jpg" if "moved" in edit else "in/a.jpg",
            pixels,
            quality=90 if edit == "recompressed" else 95,
            comment="x",
        )
    gallery.index(path.parent, again=edit == "searched again")
    now = sorted(gallery.stored_photo(path).faces, key=lambda face: face.box)
    assert [(face.name, face.mark) for face in now] == [("Ben", None), (None, "ignored"), (None, None)]
    assert [result.outcome for result in gallery.enroll_indexed("Ben", now)] == ["unchanged", "skipped", "skipped"]
    assert ([face.id for face in now] == [ben.id, cy.id, other.id]) == (edit != "framed")
    assert (gallery.photo_counts(), gallery.count_indexed()) == ({"Ben": 1}, 3)


def test_another_picture_at_a_path_takes_no_name_and_loses_none(gallery, lay_out):
    path = lay_out({"in/a.png": (2, 1)}) / "in/a.png"
    gallery.index(path)
    gallery.label(1, "Ben")
    lay_out({"in/a.png": (6, 1)})
    assert changes(gallery, path) == {"a.png": "replaced"}
    assert ([face.name for face in gallery.stored_photo(path).faces], gallery.people()) == ([None], ["Ben"])


def test_near_copies_count_once_and_share_decisions(gallery, save, side_by_side, lay_out):
    root = lay_out({f"in/z{photo}.png": (2, photo) for photo in (2, 3)}) / "in"
    for quality in range(75, 99):
        save(f"in/{quality}.jpg", side_by_side((2, 1)), quality=quality)
    gallery.index(root)
    [group] = gallery.cluster()
    assert (gallery.count_indexed(), group.size, len(group.places())) == (3, 3, 26)
    gallery.label(gallery.stored_photo(root / "90.jpg").faces[0].id, "Ben")
    assert (gallery.photo_counts(), sum(hit.confirmed for hit in gallery.find(name="Ben"))) == ({"Ben": 1}, 24)
    (root / "75.jpg").unlink()
    gallery.index(root)
    gallery.prune()
    assert (gallery.count_indexed(), gallery.photo_counts()) == (3, {"Ben": 1})


def test_dates_order_and_limit(gallery, save, side_by_side):
    for photo, date in enumerate(("1990:12:31 23:00:00", None, "1987:06:21 10:00:00", "2001:01:01 00:00:00"), 1):
        exif = Image.Exif()
        exif.get_ifd(0x8769).update({0x9003: date} if date else {})
        gallery.index(save(f"{photo}.jpg", side_by_side((2, photo)), exif=exif, quality=95))
    gallery.label([1, 2, 3, 4], "Ben")
    assert [face.id for face in gallery.faces_of("Ben")] == [3, 1, 4, 2]
    limits = [("1990", None), (None, 1990), ("1987-06-22", "1990-12"), (datetime.date(2001, 1, 1), None)]
    found = [{hit.photo.id for hit in gallery.find(name="Ben", since=since, until=until)} for since, until in limits]
    assert found == [{1, 4}, {1, 3}, {1}, {4}]
    for since in ("June", "1990-13", "2005", "87"):
        with pytest.raises(InvalidInputError, match="date"):
            gallery.find(name="Ben", since=since, until="2000")


def test_a_missed_face_is_marked_and_lasts(gallery, save, side_by_side, monkeypatch):
    path = save("a.png", side_by_side((2, 1), (6, 1)))
    with monkeypatch.context() as patch:
        patch.setattr(
            describing, "faces_on", lambda page, real=describing.faces_on: [f for f in real(page) if f.box.left < 152]
        )
        gallery.index(path)
    step = gallery.mark_face(path, (188, 50, 80, 90), "Cy")
    assert gallery.identify(side_by_side((6, 1)))[0].name == "Cy"
    assert gallery.mark_face(path, (190, 52, 78, 88)).faces == step.faces
    gallery.index(path, again=True)
    assert {face.id: face.name for face in gallery.stored_photo(path).faces} == {1: None, step.faces[0]: "Cy"}
    gallery.undo(), gallery.undo()
    assert (gallery.count_indexed(), gallery.people()) == (1, [])


def test_a_scan_runs_in_the_background_pauses_and_lists_what_it_cannot_read(gallery, lay_out, monkeypatch):
    root = lay_out({f"in/{photo}.png": (2, photo) for photo in range(1, 7)}) / "in"
    (root / "torn.jpg").write_bytes(b"\xff\xd8\xff")
    (root / "notes.txt").touch()
    monkeypatch.setattr("facegraph.gallery.describing._GROUP_SIZE", 1)
    paused, write = threading.Event(), indexing._write
    monkeypatch.setattr(indexing, "_write", lambda *given: paused.wait() and write(*given))
    scan = gallery.scan(root)
    scan.pause()
    paused.set()
    assert not scan.wait(0.3)
    assert (scan.status().state, scan.status().done <= 1) == ("paused", True)
    scan.stop()
    assert (scan.status().state, gallery.count_indexed()) == ("stopped", 1)
    (scan := gallery.scan(root)).wait()
    status = scan.status()
    assert (status.state, status.done, status.total, status.faces, len(status.latest)) == ("done", 7, 7, 6, 6)
    assert ([Path(file).name for file, _ in status.unreadable], ".txt" in status.passed_over[0]) == (["torn.jpg"], True)
    assert gallery.groups().total


def test_a_film_gives_appearances_with_their_times(gallery, tmp_path, side_by_side, orl_face):
    av = pytest.importorskip("av")
    with av.open(tmp_path / "film.mp4", "w") as film:
        stream = film.add_stream("mpeg4", 10, width=152, height=172, bit_rate=10**6)
        for person in (2, 6, 2):
            for _ in range(10):
                film.mux(stream.encode(av.VideoFrame.from_ndarray(side_by_side((person, 1)), "gray")))
        film.mux(stream.encode())
    gallery.enroll("Ben", orl_face(2, 2))
    assert [(found.name, round(found.time)) for found in gallery.identify(tmp_path / "film.mp4")] == [
        ("Ben", 0),
        (None, 1),
        ("Ben", 2),
    ]
    gallery.index(tmp_path)
    assert sorted(round(hit.to_dict()["time"]) for hit in gallery.find(name="Ben")) == [0, 2]
    gallery.forget("Ben")
    gallery.index(tmp_path, again=True)
    assert gallery.count_indexed() == 1


def test_an_interrupted_run_resumes(gallery, orl_folder, decoded, monkeypatch):
    monkeypatch.setattr("facegraph.gallery.describing._GROUP_SIZE", 3)
    results = gallery.iter_index(orl_folder / "s1")
    next(results)
    results.close()
    done = gallery.count_indexed()
    assert 0 < done < 10
    assert Counter(changes(gallery, orl_folder / "s1").values()) == {"unchanged": done, "added": 10 - done}
    assert len(decoded) == 10


def test_find_lists_one_persons_photos_best_first(indexed, orl_face):
    hits = indexed.find(orl_face(6, 1))
    assert [Path(hit.file).parent.name for hit in hits] == ["s6"] * 10
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert hits[3].comparison()
    assert indexed.find(orl_face(35, 1)) == []
    assert [hit.accepted for hit in indexed.find(orl_face(6, 1), top=55)] == [True] * 10 + [False] * 45


def test_tiny_indexes_and_odd_names_in_the_contact_sheet(gallery, lay_out):
    for count, (name, face) in enumerate({'<b>"x.png': (2, 1), "other.png": (10, 1)}.items(), 1):
        gallery.index(lay_out({f"in/{name}": face}) / "in")
        assert [len(group.faces) for group in gallery.cluster()] == [1] * count
    page = contact_sheet(gallery.cluster())
    assert page.count("<img") == 2
    assert "<b>" not in page
    assert "&lt;b&gt;&quot;x.png" in page
