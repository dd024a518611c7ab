import unicodedata

import pytest

from facegraph import InvalidInputError
from facegraph._support.tables import listed_path, read_records

COLUMNS = {"name": ("person",), "photo": ("file",)}
EXPECTED = [{"name": "Müller, José", "photo": "a b.jpg"}, {"name": "=Ada", "photo": "c.jpg"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'name,photo\n"Müller, José",a b.jpg\n=Ada,c.jpg',
        "Staff, 2027;;\r\n;;\r\nFile;Note; PERSON \r\na b.jpg;;Müller, José\r\n\r\nc.jpg;x;=Ada\r\n;;\r\n",
        "name\tphoto\rMüller, José\ta b.jpg\r=Ada\tc.jpg\r",
        "sep=;\nname;photo\nMüller, José;a b.jpg\n=Ada;c.jpg\n",
    ],
)
def test_lists_as_people_save_them(text, encoding, tmp_path):
    (tmp_path / "list.csv").write_bytes(text.encode(encoding))
    assert [record.values for record in read_records(tmp_path / "list.csv", COLUMNS)] == EXPECTED


@pytest.mark.parametrize("data", [b"", b"Ada,a.jpg\n", b"PK\x03\x04\x00\x81\x8d\x90\xff"])
def test_what_is_no_list_is_refused_by_name(data, tmp_path):
    (tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(InvalidInputError, match=r"list\.csv"):
        read_records(tmp_path / "list.csv", COLUMNS)


def test_windows_paths(tmp_path):
    assert listed_path(tmp_path / "list.csv", r"known\Ada.jpg") == tmp_path / "known/Ada.jpg"


@pytest.mark.parametrize(("on_disk", "listed"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_listed_file_is_found_however_its_accents_are_composed(on_disk, listed, tmp_path):
    (tmp_path / unicodedata.normalize(on_disk, "José.jpg")).write_text("photo")
    assert listed_path(tmp_path / "list.csv", unicodedata.normalize(listed, "José.jpg")).read_text() == "photo"


def test_a_cell_too_long_for_a_file_name_is_left_for_the_reader_to_report(tmp_path):
    assert listed_path(tmp_path / "list.csv", "x" * 5000) == tmp_path / ("x" * 5000)
