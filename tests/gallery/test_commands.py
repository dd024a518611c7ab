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
    assert sorted(path.name for path in (root / "boxed").iterdir()) [1:] == ["a.identified.jpg"]
    assert [path.name for path in (root / "why").iterdir()] == ["a.face1.evidence.png"]
    assert cli("rename g.db Ben Bo")[0] == 0
    assert cli(f"remove g.db {objects(cli('people g.db --photos --json')[1])[0]['id']}")[0] == 0
    assert objects(cli("people g.db --json")[1]) == [{"name": name, "photos": 1, "suggested": 0} for name in ("=Ada", "Bo")]
    assert [cli("forget g.db =Ada")[0] for _ in range(2)] == [0, 2]
    assert cli("people g.db")[1] == "Bo: 1 photo\n"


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
    root = lay_out({f"in/{person}-{photo}.png": (person, photo) for person in (2, 10) for photo in (1, 2, 3)})
    assert cli("index g.db in")[0] == 0
    found = objects(cli("find g.db in/2-1.png --json")[1])
    assert sorted(row["file"] for row in found) == [str(root / f"in/2-{photo}.png") for photo in (1, 2, 3)]
    assert cli("cluster g.db --enroll 2=Jo")[0] == 0
    assert cli("find g.db --name Jo")[1].count("in/10-") == 3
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
