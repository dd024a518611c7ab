import json
import shutil
import sys
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from sample_photos import write_orl

import facegraph
from facegraph import InvalidInputError, MissingExtraError, ModelError
from facegraph.fitting.own_photos.calibrating import calibrate
from facegraph.fitting.own_photos.people import supported_rate
from facegraph.methods import get_method

GROUPS = {f"s{person}": "early" if person <= 15 else "$late" for person in range(1, 31)}


@pytest.fixture(scope="module")
def report(thirty_people):
    return calibrate(thirty_people, groups=GROUPS)


def test_a_hundred_people_support_the_default_rate_and_thirty_do_not(report):
    assert supported_rate(100) < 1e-3 < report.supported_rate == pytest.approx(3 / 435)
    assert report.calibration.lowest_measured_rate >= report.supported_rate * 0.99
    assert "too little for the default" in str(report)


def test_the_new_rates_hold_for_people_never_seen(report, orl_face, tmp_path):
    report.save(tmp_path / "mine.json")
    faces = [(person, orl_face(person, photo)) for person in range(31, 41) for photo in (1, 2, 3)]
    rates = {True: [], False: []}
    for (one, a), (other, b) in combinations(faces, 2):
        rates[one == other].append(facegraph.compare(a, b, calibration=report.calibration).false_match_rate)
    assert np.mean(np.array(rates[False]) <= 0.05) < 0.1
    assert np.median(rates[True]) <= 1e-3
    assert (
        facegraph.compare(faces[0][1], faces[1][1], calibration=tmp_path / "mine.json").calibration
        == report.calibration
    )
    with pytest.raises(ModelError, match="another method"):
        facegraph.compare(faces[0][1], faces[1][1], method="cliques", calibration=tmp_path / "mine.json")


def test_the_report_counts_pairs_within_each_held_out_half(report):
    figures = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert (figures["people"], figures["photos"]) == (30, 90)
    assert figures["held_out"]["stranger_pairs"] == 2 * (15 * 14 // 2) * 9
    assert figures["held_out"]["true_pairs"] == 30 * 3
    assert figures["groups"]["early"]["stranger_pairs"] == (8 * 7 // 2 + 7 * 6 // 2) * 9
    assert [row["conclusive"] for row in figures["held_out"]["rates"]] == [True, False, False]
    assert {"old", "new"} < figures["held_out"]["rates"][0].keys()


def test_easy_photos_do_not_make_different_come_more_readily(report):
    scores = np.linspace(-5, 1, 500)
    before, after = (rates.true_pair_share(scores) for rates in (get_method().calibration, report.calibration))
    assert (after >= before - 1e-9).all()


def test_only_the_plot_needs_matplotlib(report, tmp_path, monkeypatch):
    report.save_plot(tmp_path / "rates.png")
    width, height = Image.open(tmp_path / "rates.png").size
    assert width > 3 * height  # everyone, and two groups
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert "Everyone" in str(report)
    with pytest.raises(MissingExtraError):
        report.save_plot(tmp_path / "rates.png")


@pytest.mark.parametrize(("people", "photos"), [(12, 10), (40, 1), (30, 2)])
def test_too_little_is_refused(tmp_path, people, photos):
    with pytest.raises(InvalidInputError, match=f"too little.*{people * photos} usable photos of {people} people"):
        calibrate(write_orl(tmp_path, people, photos))


def test_copies_of_one_photo_are_no_evidence(tmp_path):
    for photo in list(write_orl(tmp_path, 30, 1).glob("*/1.png")):
        for copy in ("2.png", "3.png"):
            shutil.copy(photo, photo.with_name(copy))
    with pytest.raises(InvalidInputError, match=r"30 usable photos.*same picture"):
        calibrate(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s1,a\ns2,b\n", "no header"),
        ("person,group\nnobody,a\n", "names none"),
        ("person,group\ns1,a\nS1,b\n", "line 3: S1 is in both"),
    ],
)
def test_a_bad_list_of_groups_is_refused(thirty_people, tmp_path, text, message):
    (tmp_path / "groups.csv").write_text(text)
    with pytest.raises(InvalidInputError, match=message):
        calibrate(thirty_people, groups=tmp_path / "groups.csv")


@pytest.mark.parametrize("options", [{"refit": True}, {"method": "cliques", "model": "built-in"}])
def test_options_that_do_not_apply_are_refused(thirty_people, options):
    with pytest.raises(InvalidInputError, match="Leave out"):
        calibrate(thirty_people, **options)


def test_the_command_finishes_an_untidy_folder_and_says_what_it_left(thirty_people, orl_folder, tmp_path, run):
    folder = shutil.copytree(thirty_people, tmp_path / "people")
    (folder / "s1/broken.jpg").write_bytes(b"\xff\xd8\xff")
    Image.new("RGB", (100, 100)).save(folder / "s2/wall.png")
    (folder / "again").mkdir()
    for photo in range(4, 11):
        shutil.copy(orl_folder / f"s2/{photo}.png", folder / "again")
    rows = [f"{name.upper()};{'Early' if name == 's1' else group}" for name, group in GROUPS.items()]
    (tmp_path / "groups.csv").write_text("\n".join(["Our staff", "", "Name;Group", *rows]), "utf-16")

    result = run("calibrate", folder, "--groups", tmp_path / "groups.csv", "--output", tmp_path / "mine.json", "--json")

    assert result.returncode == 2
    for remark in ("broken.jpg", "wall.png", "No group is given for 1", "score like one person"):
        assert remark in result.stderr
    assert {name: part["people"] for name, part in json.loads(result.stdout)["groups"].items()} == {
        "Early": 15,
        "$late": 15,
    }
    assert (tmp_path / "mine.rates.png").exists()
    assert facegraph.Calibration.load(tmp_path / "mine.json").fitted_on == "97 photos of 31 people"


def test_the_output_overwrites_only_a_calibration(thirty_people, tmp_path, run):
    (tmp_path / "people.db").write_text("precious")
    assert run("calibrate", thirty_people, "--output", tmp_path / "people.db").returncode == 2
    assert (tmp_path / "people.db").read_text() == "precious"
