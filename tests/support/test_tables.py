import os
import unicodedata

import pytest

from facegraph import InvalidInputError
from facegraph._support.tables import as_typed, csv_bytes, listed_path, read_records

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


def names_in(tmp_path, text, saved_as="utf-8", **options):
    (tmp_path / "list.csv").write_bytes(text.encode(saved_as))
    return [record.values["name"] for record in read_records(tmp_path / "list.csv", COLUMNS, **options)]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Surname,Photo\nJohn,Smith,a.jpg",
        "Last_Name,First_Name,Photo\nSmith,John,a.jpg",
        "Name,First name,Photo\nSmith,John,a.jpg",
        "Name,Surname,Photo\nJohn Smith,Smith,a.jpg",
        "Name,Given name,Family name,Photo\n,John,Smith,a.jpg",
        "Person,First,Middle,Last,Photo\nJohn Smith,John,,Smith,a.jpg",
    ],
)
def test_first_and_last_names_are_joined(text, tmp_path):
    assert names_in(tmp_path, text) == ["John Smith"]


def test_two_columns_of_one_name_are_asked_about(tmp_path):
    with pytest.raises(InvalidInputError, match="several columns"):
        names_in(tmp_path, "Name,Name,Photo\nJohn,Smith,a.jpg")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", "Dvořák Jiří Kovač Kučera Petrović Kamiński Wałęsa Erdős Bălan"),
        ("mac_roman", "José Müller Martín Álvaro Óscar Muñoz François Zoë"),
        ("cp1254", "Erdoğan Y\u0131lmaz Ayşe İpek"),
        ("cp1257", "Jānis Pēteris Eglė"),
        ("cp1251", "Иван Ян"),
        ("cp850", "José Müller Muñoz Martín"),
        ("gbk", "张伟 王芳 李"),
        ("shift_jis", "山田太郎 さくら 林"),
    ],
)
def test_an_uncertain_encoding_is_refused_until_it_is_named(encoding, names, tmp_path):
    for name in names.split():
        text = f"name,photo\n{name},a.jpg"
        with pytest.raises(InvalidInputError, match=r"line 2.*--encoding"):
            names_in(tmp_path, text, encoding)
        assert names_in(tmp_path, text, encoding, encoding=encoding) == [name]


def test_usual_western_names_need_no_option(tmp_path):
    names = [
        "Muñoz",
        "François",
        "Zoë",
        "Søren",
        "Hélène",
        "Irène",
        "João",
        "Émile",
        "Åsa",
        "Weiß",
        "O\u2019Neil",
        "Ada?",
    ]
    assert names_in(tmp_path, "name,photo\n" + ",a.jpg\n".join(names), "cp1252") == names


@pytest.mark.parametrize("name", ["Dvo?ák", "?ukasz", "??", "JosÃ©", "Jos\ufffd"])
def test_a_name_that_an_earlier_save_garbled_is_refused(name, tmp_path):
    with pytest.raises(InvalidInputError, match=r"line 2.*garbled"):
        names_in(tmp_path, f"name,photo\n{name},a.jpg")


def test_what_we_write_is_inert_in_a_spreadsheet_and_reads_back(tmp_path):
    (photo := tmp_path / os.fsdecode(b"caf\xe9.jpg")).touch()
    names = ["=1+1", "'@x", 'Ada "A", L']
    (table := tmp_path / "t.csv").write_bytes(csv_bytes([["name", "photo"], *([name, photo] for name in names)]))
    rows = [record.values for record in read_records(table, COLUMNS)]
    assert rows[0]["name"] == "'=1+1"
    assert [(as_typed(row["name"]), listed_path(table, row["photo"])) for row in rows] == [(n, photo) for n in names]
