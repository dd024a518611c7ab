import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image

import facegraph


def test_exit_codes_and_json(run, orl_folder):
    a, b = orl_folder / "s1/1.png", orl_folder / "s1/3.png"
    same = run("compare", a, b, "--json")
    assert same.returncode == 0
    assert json.loads(same.stdout) == facegraph.compare(a, b).to_dict()
    different = run("compare", a, orl_folder / "s10/1.png")
    assert (different.returncode, different.stdout.split()[0]) == (1, "Different")
    assert run("compare", a, b, "--fmr", "1e-200").returncode == 3


def test_several_faces_are_asked_about(run, orl_folder, side_by_side, tmp_path):
    Image.fromarray(side_by_side((1, 3), (10, 1))).save(group := tmp_path / "group.png")
    asked = run("compare", orl_folder / "s1/1.png", group)
    assert (asked.returncode, asked.stdout) == (2, "")
    assert "group.png" in asked.stderr
    assert "--face-b" in asked.stderr
    number = 1 + [face.box.left < 152 for face in facegraph.detect(group)].index(True)
    assert run("compare", orl_folder / "s1/1.png", group, "--face-b", number).returncode == 0


def test_a_batch_finishes_its_good_files_and_names_stay_text(run, orl_folder, tmp_path):
    (tmp_path / "1 broken.jpg").write_bytes(b"\xff\xd8\xff")
    Image.new("L", (60, 60)).save(tmp_path / "2 black.png")
    shutil.copy(orl_folder / "s1/1.png", odd := tmp_path / "3 \x1b[2J\n\udcff.png")
    result = run("detect", tmp_path, "--json")
    black, face = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 2
    assert "1 broken.jpg" in result.stderr
    assert black["box"] is None
    assert (face["file"], face["box"]) == (str(odd), list(facegraph.detect(odd)[0].box))
    assert r"3 \x1b[2J\n\udcff.png: face 1" in run("detect", odd).stdout


def test_a_closed_pipe_ends_quietly(orl_folder):
    command = [sys.executable, "-m", "facegraph", "detect", orl_folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_an_error_that_nobody_reads_is_still_an_error(tmp_path):
    command = [sys.executable, "-m", "facegraph", "compare", tmp_path / "a.jpg", tmp_path / "b.jpg"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        process.stderr.close()
    assert process.returncode == 2


@pytest.mark.parametrize("arguments", [["--help"], ["evaluate", "--help"], ["--version"]])
def test_help_loads_no_numerical_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "facegraph", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "typer" in result.stderr
    assert "numpy" not in result.stderr
