import os
import sqlite3
from contextlib import closing

import pytest

from facegraph import InvalidInputError
from facegraph._support.files import file_hash, write_output


def test_only_our_own_unedited_output_is_replaced_unasked(tmp_path):
    (table := tmp_path / "t.csv").touch()
    write_output(table, b"one")
    write_output(table, b"two")
    assert (table.read_bytes(), table.stat().st_mode & 0o777) == (b"two", 0o600)
    table.write_bytes(b"Ada")
    with pytest.raises(InvalidInputError, match="--force"):
        write_output(table, b"three")
    assert table.read_bytes() == b"Ada"
    write_output(table, b"three", force=True)
    assert table.read_bytes() == b"three"


def test_force_spares_inputs_by_any_name_and_galleries(tmp_path):
    (photo := tmp_path / "a.png").write_bytes(b"photo")
    (tmp_path / "soft.png").symlink_to(photo)
    (tmp_path / "hard.png").hardlink_to(photo)
    with closing(sqlite3.connect(tmp_path / "people.csv")) as database:
        database.execute("create table t (x)")
    for name, cause in [("a.png", "input"), ("soft.png", "input"), ("hard.png", "input"), ("people.csv", "gallery")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InvalidInputError, match=cause):
            write_output(tmp_path / name, b"new", force=True, inputs=[b"pixels", "missing.jpg", photo])
        assert (tmp_path / name).read_bytes() == before


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_output(tmp_path / "t.csv", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InvalidInputError, match="No space"):
        write_output(tmp_path / "t.csv", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_links_and_pipes_are_written_through(tmp_path):
    (link := tmp_path / "link").symlink_to("real")
    write_output(link, b"data")
    assert link.is_symlink()
    assert (tmp_path / "real").read_bytes() == b"data"
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_output(tmp_path / "pipe", b"data")
        assert reader.read() == b"data"


@pytest.mark.parametrize("name", [".", "missing/t.csv", "x" * 300])
def test_impossible_places_are_refused(name, tmp_path):
    with pytest.raises(InvalidInputError):
        write_output(tmp_path / name, b"data", force=True)


def test_the_hash_is_sha_256(tmp_path):
    (tmp_path / "a").write_bytes(b"a" * 1_000_000)  # a test vector of FIPS 180
    assert file_hash(tmp_path / "a") == "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"
