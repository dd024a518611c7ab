import multiprocessing
import os
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
from PIL import Image

import facegraph
from benchmarks.support.kills import jobs_on, kill_often
from facegraph.errors import GalleryError, InvalidInputError
from facegraph.gallery import Gallery, NotInGalleryError
from facegraph.gallery.storage.store import address_of
from facegraph.images.folders import photo_files

FORK = multiprocessing.get_context("fork")
FIXTURE = Path(__file__).with_name("orl-format-1.db")


def sql(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def assert_whole(path):
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    assert len({sql(path, f"SELECT count(*) FROM {table}")[0] for table in ("faces", "crops")}) == 1


@pytest.mark.parametrize("exists", [False, True])
def test_a_new_gallery_is_one_private_file(tmp_path, orl_face, exists):
    path = tmp_path / "odd ?#%41 name.db"
    if exists:
        path.touch(0o644)
    with Gallery(path) as gallery:
        gallery.enroll("Ada", orl_face(1, 1))
        assert list(tmp_path.iterdir()) == [path]
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("kind", ["text", "one byte", "database", "logged database", "newer"])
def test_other_files_are_refused_by_name_and_left_untouched(tmp_path, kind):
    path = tmp_path / "other.db"
    if kind == "newer":
        Gallery(path).close()
        sql(path, "PRAGMA user_version = 3")
    elif "database" in kind:
        sql(path, f"PRAGMA journal_mode = {'WAL' if 'logged' in kind else 'DELETE'}", "CREATE TABLE notes (text)")
    else:
        path.write_text("x" if kind == "one byte" else "shopping list\n" * 99)
    before = path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_mode
    with pytest.raises(GalleryError, match=f"other.db: is {'from a newer' if kind == 'newer' else 'not a facegraph'}"):
        Gallery(path)
    assert (path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_mode) == before
    assert list(tmp_path.iterdir()) == [path]


def test_missing_and_cut_off_galleries(tmp_path):
    with pytest.raises(GalleryError, match="no such gallery"):
        Gallery(tmp_path / "typo.db", create=False)
    assert not list(tmp_path.iterdir())
    (tmp_path / "cut.db").write_bytes(FIXTURE.read_bytes()[:20000])
    with pytest.raises(GalleryError, match=r"cut\.db: is damaged"):
        Gallery(tmp_path / "cut.db").people()


@pytest.fixture
def read_only(monkeypatch):
    """Calling it makes every gallery look read-only, which a file's mode cannot do for root."""
    return lambda: monkeypatch.setattr("facegraph.gallery.storage.store.Store._is_read_only", lambda _: True)


@pytest.mark.parametrize("writable", [True, False])
def test_the_first_format_opens_whole(tmp_path, orl_face, read_only, writable):
    path = Path(shutil.copy(FIXTURE, tmp_path))
    crops = sql(path, "SELECT face, geometry, jpeg FROM crops")
    if not writable:
        read_only()
    with Gallery(path, create=False) as gallery:
        assert gallery.photo_counts() == {"Ada": 2, "Zoë": 1, "李明": 1}
        assert [(face, *gallery.photo(face).crop) for face, *_ in crops] == crops
        assert [gallery.identify(orl_face(person, 3))[0].name for person in (1, 2, 3)] == ["Ada", "Zoë", "李明"]
        assert {hit.file for hit in gallery.find(orl_face(4, 3))} == {"/archive/s4/1.png", "/archive/s4/2.png"}
        if writable:
            assert gallery.enroll("Ben", orl_face(6, 1)).id == len(crops) + 1
        else:
            with pytest.raises(GalleryError, match="cannot be changed"):
                gallery.enroll("Ben", orl_face(6, 1))
    assert (path.read_bytes() == FIXTURE.read_bytes()) != writable
    assert list(tmp_path.iterdir()) == [path]


def test_migration_stores_a_face_once_and_keeps_a_second_name(tmp_path):
    path = shutil.copy(FIXTURE, tmp_path)
    columns = "model, position, quality, digest, path, page, x, y, width, height, follows_file, number"
    for name in ("Ada", "Zoë"):  # the indexed face 5 was enrolled too, under two names
        copy_crop = "INSERT INTO crops SELECT last_insert_rowid(), geometry, jpeg FROM crops WHERE face = 5"
        sql(
            path,
            f"INSERT INTO faces SELECT NULL, (SELECT id FROM people WHERE name = '{name}'), "
            f"{columns} FROM faces WHERE id = 5",
            copy_crop,
        )
    with Gallery(path) as gallery:
        assert (gallery.photo_counts(), gallery.count_indexed()) == ({"Ada": 3, "Zoë": 2, "李明": 1}, 3)
        assert [(face.id, face.name) for face in gallery.stored_photo("/archive/s4/1.png").faces] == [
            (8, "Ada"),
            (9, "Zoë"),
        ]
    assert_whole(path)


def test_the_second_format_opens_with_its_decisions(tmp_path):
    with Gallery(shutil.copy(FIXTURE.with_name("orl-format-2.db"), tmp_path), create=False) as gallery:
        assert gallery.photo_counts() == {"Ada": 2, "Dee": 1, "Zoë": 1, "李明": 1}
        assert [hit.file for hit in gallery.find(name="Dee")] == ["/archive/s4/1.png"]
        assert [face.file for face in gallery.ignored()] == ["/archive/s5/1.png"]


@pytest.mark.parametrize("writable", [True, False])
def test_another_model_describes_everyone_again(
    archive, face_at, tmp_path, orl_folder, other_model, read_only, writable
):
    archive.label(face_at("2-1").id, "Ben")
    archive.label(face_at("2-2").id, not_name="Ben")
    archive.label(face_at("6-1").id, ignore=True)

    def standing():
        faces = [face for photo in archive.together() for face in photo.faces]
        return [(face.id, face.name, face.mark, face.crop) for face in faces]

    before, score = standing(), archive.identify(orl_folder / "s2/6.png")[0].candidates[0].score
    other_model()
    if not writable:
        read_only()
    [found] = archive.identify(orl_folder / "s2/6.png")
    assert (found.name, found.candidates[0].score) == ("Ben", pytest.approx(score, abs=0.08))
    assert standing() == before
    assert face_at("2-2").id not in [hit.photo.id for hit in archive.find(name="Ben")]
    assert (sql(tmp_path / "people.db", "SELECT model FROM state") == [("another",)]) == writable


@pytest.mark.parametrize(
    "damage", ["templates = x'0102'", "qualities = x'01'", "templates = 'text'", "qualities = x''"]
)
def test_a_damaged_template_is_made_again_from_the_crop(gallery, tmp_path, orl_face, damage):
    gallery.enroll("Ben", orl_face(2, 1))
    gallery.close()
    sql(tmp_path / "people.db", f"UPDATE crops SET {damage}")
    assert gallery.identify(orl_face(2, 2))[0].name == "Ben"


@pytest.mark.parametrize(
    "damage", ["UPDATE codes SET codes = x'010203'", "UPDATE blocks SET tags = 'text'", "DELETE FROM state"]
)
def test_other_damage_is_called_that(gallery, tmp_path, orl_face, damage):
    gallery.enroll("Ben", orl_face(2, 1))
    gallery.close()
    sql(tmp_path / "people.db", damage)
    with pytest.raises(GalleryError, match="is damaged"):
        gallery.identify(orl_face(2, 2))


def test_windows_paths_become_addresses_without_a_host(tmp_path):
    assert address_of(PureWindowsPath(r"\\nas\share\a b.db")) == "file:////nas/share/a%20b.db"
    assert address_of(PureWindowsPath(r"C:\a#.db")) == "file:///C:/a%23.db"
    with Gallery(f"/{tmp_path}/two slashes.db") as gallery:
        assert gallery.people() == []


def test_scanning_the_gallerys_folder_keeps_its_write_lock(gallery, tmp_path):
    script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
    with gallery._store.writing():
        assert list(photo_files([tmp_path])) == []
        other = subprocess.run([sys.executable, "-c", script, tmp_path / "people.db"], capture_output=True, check=False)
    assert b"locked" in other.stderr


def test_an_indexed_face_takes_under_16_kb(gallery, tmp_path, orl_folder):
    gallery.index(orl_folder / "s1")
    before = (tmp_path / "people.db").stat().st_size
    for person in (2, 3, 4):  # large and noisy, which is the worst for a crop
        for photo in range(1, 11):
            face = Image.open(orl_folder / f"s{person}/{photo}.png").convert("RGB").resize((368, 448))
            noise = np.random.default_rng(photo).integers(-12, 12, (848, 768, 3))
            noisy = (np.pad(face, ((200, 200), (200, 200), (0, 0)), "edge") + noise).clip(0, 255).astype(np.uint8)
            Image.fromarray(noisy).save(tmp_path / f"{person}-{photo}.bmp")
    added = sum(result.faces for result in gallery.index(tmp_path))
    assert added >= 25
    assert ((tmp_path / "people.db").stat().st_size - before) / added < 16_000


def test_names_survive_and_accents_have_one_owner(gallery, orl_face):
    names = ["=1+1", 'O\'Brien, "Pat"', "李明", "مريم", "a'); DROP TABLE people; --", "007", "Zoë"]
    for name in names:
        gallery.enroll(name, orl_face(1, 1))
    gallery.enroll(unicodedata.normalize("NFD", "Zoë"), orl_face(1, 2))
    assert gallery.enroll('O\u2019Brien,\xa0 "Pat"', orl_face(1, 1)).outcome == "unchanged"
    assert gallery.photo_counts() == {**dict.fromkeys(names, 1), "Zoë": 2}
    for bad in ("", "  ", "a\0b", "\udcff", "x" * 501, None):
        with pytest.raises(InvalidInputError):
            gallery.enroll(bad, orl_face(1, 1))


def test_rename_merge_and_remove(gallery, orl_face):
    first, second = (gallery.enroll(name, orl_face(1, photo)).id for name, photo in (("Ada", 1), ("Eve", 3)))
    with pytest.raises(InvalidInputError, match="--merge"):
        gallery.rename("Eve", "Ada")
    with pytest.raises(NotInGalleryError, match='Did you mean "Ada"'):
        gallery.rename("ada", "Bea")
    gallery.rename("Eve", "Ada", merge=True)
    gallery.rename("Ada", "Bea")
    assert [candidate.name for candidate in gallery.identify(orl_face(1, 7))[0].candidates] == ["Bea"]
    with pytest.raises(NotInGalleryError):
        gallery.remove(first, 10**30)
    gallery.remove(second)
    assert [photo.id for photo in gallery.photos("Bea")] == [first]
    gallery.remove(first)
    assert gallery.people() == []
    assert gallery.enroll("Ben", orl_face(2, 1)).id > second


def enrol_and_acknowledge(path, face, prefix, pipe, count=10**6):
    with Gallery(path) as gallery:
        for number in range(count):
            gallery.enroll(f"{prefix}-{number}", face)
            os.write(pipe, f"{prefix}-{number}\n".encode())


def acknowledged(reading, writing):
    os.close(writing)
    with os.fdopen(reading) as lines:
        return set(lines.read().split())


def test_killing_a_writer_loses_nothing_acknowledged(gallery, tmp_path, orl_face):
    gallery.enroll("warm", orl_face(1, 1))
    moments, done = random.Random(0), set()
    for attempt in range(10):
        path = tmp_path / f"killed{attempt // 5}.db"  # some kills fall while the file is being made
        pipe = os.pipe()
        writer = FORK.Process(target=enrol_and_acknowledge, args=(path, orl_face(1, 1), attempt, pipe[1]))
        writer.start()
        first = os.read(pipe[0], 1).decode() if attempt % 5 else ""
        time.sleep(moments.uniform(0, 0.03))
        writer.kill()
        writer.join()
        os.close(pipe[1])
        with os.fdopen(pipe[0]) as lines:
            done = (done if attempt % 5 else set()) | set((first + lines.read()).split())
        with Gallery(path) as reopened:
            assert done <= set(reopened.people())
        assert_whole(path)
    assert len(done) >= 4


@pytest.mark.parametrize("job", ["index", "label", "migration", "forget"])
def test_killed_jobs_lose_nothing_that_they_reported(lay_out, tmp_path, job):
    photos = lay_out({f"in/{person}-{photo}.png": (person, photo) for person in (2, 6) for photo in (1, 2, 3)}) / "in"
    assert kill_often(jobs_on(photos, tmp_path)[job], 4, tmp_path).faults == []


def test_two_writers_and_a_reader(gallery, tmp_path, orl_face):
    gallery.enroll("Ben", orl_face(2, 1))
    pipe = os.pipe()
    jobs = [(tmp_path / "people.db", orl_face(1, 1), prefix, pipe[1], 25) for prefix in "ab"]
    writers = [FORK.Process(target=enrol_and_acknowledge, args=job) for job in jobs]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        assert gallery.identify(orl_face(2, 2))[0].name == "Ben"
        time.sleep(0.01)
    assert [writer.exitcode for writer in writers] == [0, 0]
    assert set(gallery.people()) == acknowledged(*pipe) | {"Ben"}
    assert len(gallery.identify(orl_face(1, 1), candidates=99)[0].candidates) == 51


def test_a_full_disk_loses_nothing(gallery, tmp_path, orl_face):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
        with pytest.raises(GalleryError, match="Free some disk space"):
            enrol_and_acknowledge(tmp_path / "people.db", orl_face(1, 1), "a", pipe[1], 100)

    pipe = os.pipe()
    writer = FORK.Process(target=fill)
    writer.start()
    writer.join()
    assert writer.exitcode == 0
    assert set(gallery.people()) == acknowledged(*pipe) != set()
    gallery._store.rows("PRAGMA max_page_count = 1")
    with pytest.raises(GalleryError, match="disk is full"):
        [gallery.enroll("Ben", orl_face(2, photo)) for photo in range(1, 11)]
    assert_whole(tmp_path / "people.db")
    gallery.close()
    assert gallery.enroll("Cy", orl_face(3, 1)).outcome == "added"


def test_one_object_serves_threads_and_a_forked_child(gallery, orl_face):
    def work(person):
        gallery.enroll(f"s{person}", orl_face(person, 1))
        return gallery.identify(orl_face(person, 1))[0].name

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(1, 9))) == [f"s{person}" for person in range(1, 9)]
    child = FORK.Process(target=work, args=(9,))
    child.start()
    child.join()
    assert gallery.identify(orl_face(9, 1))[0].name == "s9"
    assert facegraph.compare(gallery.photos("s9")[0].face, orl_face(9, 1))
