import json

import cv2
import numpy as np
import pytest
import webcam
from pictures import write_film
from sample_photos import orl
from typer.testing import CliRunner

from facegraph import Gallery
from facegraph.cli.app import app
from facegraph.methods.films import appearances


def shot(person, photo, left=40):
    return np.pad(orl(person, photo), ((24, 24), (left, 148 - left)), constant_values=60)


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """Filmed on its side: one man walks, another takes his place at a stroke, and after a pause the first returns."""
    frames = [shot(2, 1, 20 + step) for step in range(20)] + [shot(4, 1)] * 10
    frames += [np.full_like(frames[0], 60)] * 10 + [shot(2, 1, 100)] * 10
    return write_film(tmp_path_factory.mktemp("films") / "a.mp4", [np.rot90(frame) for frame in frames], rotation=-90)


def test_each_stay_is_one_appearance(film):
    found = sorted(appearances(film), key=lambda each: each.start)
    assert np.allclose([(each.start, each.end) for each in found], [(0, 2), (2, 3), (4, 5)], atol=0.45)
    assert all(each.start <= time < each.end for each in found for time in each.times)
    box = found[2].faces[0].box
    assert (box.left + box.width / 2, box.top + box.height / 2) == pytest.approx((146, 85), abs=15)


def test_detect_lists_a_films_appearances_and_what_it_passed_over(film):
    (film.parent / "notes.txt").write_text("notes")
    result = CliRunner().invoke(app, ["detect", str(film.parent), "--json"])
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["face"], round(row["start"]), row["start"] <= row["time"]) for row in rows] == [
        (1, 0, True),
        (2, 2, True),
        (3, 4, True),
    ]
    assert (result.exit_code, result.stderr) == (0, "Passed over: 1 other file (.txt).\n")
    assert "face 1 from 0:00.0 to 0:0" in CliRunner().invoke(app, ["detect", str(film)]).stdout


def test_the_webcam_example_reports_each_change(tmp_path):
    frames = [shot(2, 1), shot(2, 1), np.full_like(shot(2, 1), 60), shot(4, 1)]
    camera = cv2.VideoCapture(str(write_film(tmp_path / "a.mp4", frames)))
    with Gallery(None) as gallery:
        gallery.enroll("Ben", orl(2, 1))
        assert list(webcam.changes(gallery, camera)) == [["Ben"], [], ["someone unknown"]]
