import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from sample_photos import orl

import facegraph
from facegraph.faces.cutout import Cutout
from facegraph.images import read_image
from facegraph.images.xmp import Region, write_regions


def test_forget_leaves_no_trace(gallery, lay_out, orl_face):
    root = lay_out({f"Zebulon Quux/{photo}.png": (2, photo) for photo in (1, 2, 3)})
    gallery.enroll("Formerly Known", root / "Zebulon Quux/1.png")
    gallery.rename("Formerly Known", "Zebulon Quux")
    gallery.enroll("Once Merged", orl_face(2, 4))
    gallery.rename("Once Merged", "Zebulon Quux", merge=True)
    gallery.index(root / "Zebulon Quux")
    path = root / "people.db"
    with closing(sqlite3.connect(path)) as connection:
        blobs = [blob for row in connection.execute("SELECT jpeg, templates FROM crops") for blob in row]
        [(codes,)], [(size,)] = map(connection.execute, ("SELECT codes FROM codes", "SELECT code_bytes FROM state"))
    traces = [b"Zebulon", b"Formerly", b"Merged", *(blob[len(blob) // 2 :][:32] for blob in blobs)]
    traces += [codes[face * size :][:32] for face in (1, 2, 3, 4)]
    for number in range(40):  # enough to split pages, which leaves stale copies in them
        gallery.enroll(f"{number} {'x' * 400}", orl_face(10, 1))
    assert sum(trace in path.read_bytes() for trace in traces) >= len(traces) - 2
    preview = gallery.preview_forget("Zebulon Quux")
    assert (preview.confirmed, preview.matching, gallery.forget("Zebulon Quux")) == (2, 2, 4)
    assert not [trace for trace in traces if trace in path.read_bytes()]
    assert list(root.glob("people.db*")) == [path]
    assert path.stat().st_mode & 0o777 == 0o600
    assert len(gallery.people()) == 40


def test_one_photo_is_enough_to_forget_all_of_a_persons(gallery, orl_folder):
    gallery.index([orl_folder / f"s{person}" for person in (1, 6, 30)])
    gallery.enroll("Ada", orl(1, 1)[:, ::-1])
    assert gallery.forget("Ada") == 11
    assert gallery.count_indexed() == 20


def test_forget_spares_others_and_those_said_to_be_others(archive, face_at):
    archive.label(face_at("2-1").id, "Ben")
    archive.label(face_at("2-2").id, "Twin")
    archive.label(face_at("2-3").id, not_name="Ben")
    archive.label(ignored := face_at("2-4").id, ignore=True)
    archive.forget("Ben")
    left = {face.id for photo in archive.together() for face in photo.faces}
    assert {face_at("2-2").id, face_at("2-3").id, *range(6, 16)} <= left
    assert not {1, ignored} & left


def test_forgotten_faces_do_not_come_back(gallery, save, side_by_side):
    pixels = side_by_side((2, 1), (6, 1))
    path, alone = save("in/a.jpg", pixels, quality=95), save("in/b.jpg", side_by_side((2, 2)), quality=95)
    gallery.index(path.parent)
    ben = min(gallery.stored_photo(path).faces, key=lambda face: face.box)
    gallery.label(ben.id, "Ben")
    assert gallery.forget("Ben") == 2
    write_regions(path, [Region("Ben", ben.box)])
    alone.unlink()
    save("in/moved.jpg", side_by_side((2, 2)), quality=95, comment="edited")
    for quality, again in ((95, False), (95, True), (90, False)):
        save("in/a.jpg", pixels, quality=quality)
        gallery.index(path.parent, again=again)
        assert (gallery.count_indexed(), gallery.people()) == (1, [])


@pytest.mark.parametrize("how", ["indexed", "both enrolled", "only the other enrolled"])
def test_the_person_is_painted_out_of_a_neighbours_crop(gallery, save, orl_face, how):
    couple = save("couple.png", np.pad(np.hstack([orl(2, 1)[:, :-8], orl(6, 1)[:, 8:]]), 40, constant_values=60))
    ben, cy = sorted(facegraph.detect(couple), key=lambda face: face.box)
    pixels = read_image(couple)
    whole = Cutout(pixels, (0, 0, *pixels.shape[1::-1]))  # a crop that shows both
    kept = gallery.enroll("Cy", replace(cy, cutout=whole)).id
    gallery.enroll("Ben", orl_face(2, 2) if how == "only the other enrolled" else ben)
    if how == "indexed":
        gallery.index(couple)

    def shows_ben():
        return any(facegraph.compare(face, ben) for face in facegraph.detect(gallery.photo(kept).crop.jpeg))

    assert shows_ben()
    gallery.forget("Ben")
    assert not shows_ben()
    assert facegraph.compare(gallery.photo(kept).face, cy)


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="reads the open files from /proc")  # noqa: PTH112
@pytest.mark.parametrize("in_a_file", [True, False])
def test_nothing_is_spilled_to_a_temporary_folder(tmp_path, orl_face, in_a_file):
    def open_files():
        return {os.path.realpath(entry.path) for entry in os.scandir("/proc/self/fd") if entry.is_file()}

    with facegraph.Gallery(tmp_path / "people.db" if in_a_file else None) as gallery:
        gallery.enroll("Ben", orl_face(2, 1))
        gallery.preview_forget("Ben")
        before, seen = open_files(), set()
        with gallery._store.connection() as connection:
            connection.execute("PRAGMA cache_size = 2")
            connection.set_trace_callback(lambda _: seen.update(open_files()))
        for number in range(5):
            gallery.enroll(f"Other {number}", orl_face(10, 1))
        gallery.forget("Ben")
    assert all(file.startswith(str(tmp_path / "people.db")) for file in seen - before)
    assert bool(seen - before) == in_a_file
