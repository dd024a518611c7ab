import csv
import json
import signal
import subprocess
import sys

import pytest
from PIL import Image

from facegraph.cli import main
from facegraph.gallery import Gallery

KNOWN = {"known/=Ada/1.png": (1, 1), "known/=Ada/2.png": (1, 3), "known/Ben.png": (2, 1)}


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in tmp_path, and gives its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FACEGRAPH_DEBUG", "1")

    def call(command):
        monkeypatch.setattr(sys, "argv", ["facegraph", *command.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return call


def objects(text):
    return [json.loads(line) for line in text.splitlines()]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_from_enrolment_to_forgetting(cli, lay_out):
    root = lay_out({**KNOWN, "new/a.png": (1, 7), "new/more/a.png": (35, 1)})
    Image.new("L", (99, 99)).save(root / "new/wall.png")
    assert cli("enroll g.db known")[0] == 0
    assert "3 unchanged" in cli("enroll g.db known")[2]
    code, out, _ = cli("identify g.db new --json --csv out.csv --annotate boxed --explain why")
    assert code == 0
    assert [(row["name"], row["box"] is None) for row in objects(out)] == [("=Ada", False), (None, False), (None, True)]
    assert [(row["name"], row["note"]) for row in rows(root / "out.csv")] == [("'=Ada", ""), ("", ""), ("", "no face")]
    assert sorted(path.name for path in (root / "boxed").iterdir())[1:] == ["a.identified.jpg"]
    assert [path.name for path in (root / "why").iterdir()] == ["a.face1.evidence.png"]
    assert cli("rename g.db Ben Bo")[0] == 0
    assert cli(f"remove g.db {objects(cli('people g.db --photos --json')[1])[0]['id']}")[0] == 0
    assert objects(cli("people g.db --json")[1]) == [
        {"name": name, "photos": 1, "suggested": 0} for name in ("=Ada", "Bo")
    ]
    assert [cli("forget g.db =Ada")[0] for _ in range(2)] == [0, 2]
    assert cli("people g.db")[1] == "Bo: 1 photo\n"


def test_annotating_twice_keeps_each_photos_result(cli, lay_out):
    root = lay_out({**KNOWN, "one/a.png": (2, 2), "two/a.png": (6, 1)})
    for folder in ("one", "two", "one", "two"):
        assert cli(f"identify known {folder} --annotate boxed")[0] == 0
    assert len({path.read_bytes() for path in (root / "boxed").iterdir()}) == len(list((root / "boxed").iterdir())) == 2
    assert "2 own pictures" in cli("identify known boxed one")[2]


def test_tables_replace_nothing_of_the_users_and_are_whole_when_the_pipe_closes(cli, lay_out, monkeypatch):
    root = lay_out({**KNOWN, "new/a.png": (2, 2), "new/b.png": (6, 1)})
    (root / "mine.csv").write_text("typed by hand")
    assert [cli(f"{command} --csv mine.csv")[0] for command in ("cluster new", "identify known new")] == [2, 2]
    assert (root / "mine.csv").read_text() == "typed by hand"
    for module, command in (("cluster", "cluster new"), ("identify", "identify known new")):
        monkeypatch.setattr(f"facegraph.cli.gallery.{module}.say", lambda *_: sys.exit(141))
        assert cli(f"{command} --csv mine.csv --force")[0] == 141
        assert len(rows(root / "mine.csv")) == 2


def test_one_photo_is_grouped_and_not_taken_for_a_gallery(cli, lay_out):
    root = lay_out({"a.png": (2, 1)})
    (root / "empty.jpg").touch()
    assert cli("cluster a.png")[:2] == (0, f"Group 1: 1 face\n  {root / 'a.png'}: face 1, id 1\n")
    assert (cli("cluster empty.jpg")[0], (root / "empty.jpg").read_bytes()) == (2, b"")


def test_naming_correcting_finding_and_handing_on(cli, lay_out, save, side_by_side):
    root = lay_out({"in/a.png": (2, 1), "in/b.png": (2, 2), "in/c.png": (6, 1), "in/skip/d.png": (6, 2)})
    both = save("in/both.png", side_by_side((2, 3), (6, 4)))
    assert "1 excluded folder" in cli("index g.db in --exclude skip")[2]
    ids = {row["file"][-5]: row["id"] for group in objects(cli("cluster g.db --json")[1]) for row in group["faces"]}
    assert cli(f"label g.db {ids['a']} --name Ada")[1] == "Named 1 face Ada.\n"
    cli(f"label g.db {ids['c']} --name Cy")
    assert f"b.png: face 1, id {ids['b']}: Ada?" in cli("suggestions g.db")[1]
    assert "(Ada)" in cli("cluster g.db")[1]
    assert cli(f"label g.db {ids['b']} --name Ada --ignore")[0] == 2
    cli(f"label g.db {ids['b']} --not Ada")
    assert "b.png" not in cli("find g.db --name Ada")[1]
    assert cli("undo g.db")[1] == "Undid: Marked 1 face as not Ada.\n"
    found = objects(cli("find g.db --name Ada --name Cy --json --copy-to out --html sheet.html")[1])
    assert [row["file"] for row in found] == [str(both)] * 2
    assert [path.read_bytes() for path in (root / "out").iterdir()] == [both.read_bytes()]
    assert (root / "sheet.html").read_text().count("<img") == 2
    assert "2 to write" in cli("xmp g.db --dry-run")[2]
    assert not list(root.rglob("*.xmp"))
    assert "2 written" in cli("xmp g.db")[2]
    assert [cli(f"mark g.db in/both.png --box {box}")[0] for box in ("1,2", "900,0,50,50")] == [2, 2]
    assert cli("forget g.db Ada --dry-run")[1].count("\n") == 3
    code, out, errors = cli("forget g.db Ada")
    assert (code, out, "2 matching faces" in errors, "file names" in errors) == (
        0,
        "Forgot Ada: 3 faces erased.\n",
        True,
        True,
    )


def test_an_empty_mount_point_is_an_error_that_loses_nothing(cli, lay_out):
    root = lay_out({"nas/a.png": (2, 1)})
    cli("index g.db nas")
    (root / "nas/a.png").rename(root / "a.png")
    code, _, errors = cli("index g.db nas")
    assert (code, "kept as away" in errors) == (2, True)
    assert "away" in cli("find g.db a.png")[1]
    assert cli("prune g.db")[1] == f"{root / 'nas/a.png'}\n"
    assert cli("find g.db a.png")[1] == ""


def test_a_folder_serves_as_a_gallery_and_good_files_finish(cli, lay_out):
    root = lay_out({**KNOWN, "b.png": (2, 2)})
    (root / "empty.jpg").touch()
    before = set(root.rglob("*"))
    code, out, errors = cli("identify known empty.jpg b.png")
    assert (code, out.startswith("b.png: Ben ("), "empty.jpg" in errors) == (2, True, True)
    assert set(root.rglob("*")) == before


@pytest.mark.parametrize(
    "command",
    [
        "identify typo.db b.png",
        "people typo.db",
        "forget typo.db Ada",
        "find typo.db b.png",
        "cluster typo.db",
        "enroll typo.db 1.png",
        "enroll typo.db missing --name Ada",
        "index typo.db missing",
        "enroll b.png known",
        "identify known --csv b.png 1.png",
        "cluster known --html b.png",
    ],
)
def test_slips_are_errors_that_change_nothing(cli, lay_out, command):
    root = lay_out({**KNOWN, "b.png": (2, 2), "1.png": (2, 3)})
    before = {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}
    code, out, errors = cli(command)
    assert (code, out, errors.startswith("error: ")) == (2, "", True)
    assert {path: path.is_file() and path.read_bytes() for path in root.rglob("*")} == before


def test_an_archive_is_searched_grouped_and_named(cli, lay_out):
    root = lay_out({f"in/{person}-{photo}.png": (person, photo) for person in (2, 30) for photo in (1, 2, 3)})
    assert cli("index g.db in")[0] == 0
    found = objects(cli("find g.db in/2-1.png --json")[1])
    assert sorted(row["file"] for row in found) == [str(root / f"in/2-{photo}.png") for photo in (1, 2, 3)]
    assert cli("cluster g.db --enroll 2=Jo")[0] == 0
    assert cli("find g.db --name Jo")[1].count("in/30-") == 3
    groups = objects(cli("cluster in --json --csv groups.csv --html sheet.html")[1])
    assert [group["size"] for group in groups] == [3, 3]
    assert (root / "sheet.html").stat().st_mode & 0o777 == 0o600
    (root / "groups.csv").write_text((root / "groups.csv").read_text().replace("\n1,,", "\n1,Ben,", 1))
    assert cli("enroll g.db groups.csv")[0] == 0
    assert cli("people g.db")[1] == "Ben: 3 photos\nJo: 3 photos\n"


@pytest.mark.parametrize("stop", ["interrupt", "closed pipe"])
def test_stopping_a_batch_is_quiet_and_keeps_what_was_reported(tmp_path, orl_folder, stop):
    command = [sys.executable, "-m", "facegraph", "index", tmp_path / "g.db", orl_folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "added" in process.stdout.readline()
        process.send_signal(signal.SIGINT) if stop == "interrupt" else process.stdout.close()
        assert process.stderr.read().strip() == ""
    assert process.returncode == (130 if stop == "interrupt" else 141)
    with Gallery(tmp_path / "g.db") as gallery:
        assert gallery.count_indexed() > 0
