import sys
from datetime import datetime

import numpy as np
import pytest
from pictures import COLOUR, error, saved, write_film

from facegraph import UnreadableImageError
from facegraph.errors import DamagedImageWarning
from facegraph.images.metadata import date_taken
from facegraph.images.video import clock, frame_at, frames_of, is_film


def spans(path):
    return [(round(frame.time, 2), round(frame.until, 2)) for frame in frames_of(path)]


@pytest.mark.parametrize(
    ("suffix", "codec"), [("mp4", "libx264"), ("mkv", "libx264"), ("ts", "libx264"), ("avi", "mpeg4")]
)
def test_two_looks_a_second_and_one_at_each_cut(suffix, codec, tmp_path):
    film = write_film(tmp_path / f"a.{suffix}", [COLOUR] * 7 + [~COLOUR] * 8, codec=codec)
    assert spans(film) == [(0, 0.5), (0.5, 0.7), (0.7, 1.2), (1.2, 1.5)]
    assert [frame.jumps_in((0, 0, 128, 96)) for frame in frames_of(film)] == [False, False, True, False]
    assert error(frame_at(film, 0.65).pixels(), COLOUR) < 12
    assert error(frame_at(film, 0.7).pixels(), ~COLOUR) < 12


def test_a_steady_pan_is_no_cut_and_a_swapped_corner_is_one_there(tmp_path):
    pan = write_film(tmp_path / "pan.mp4", [np.roll(COLOUR, 6 * step, 1) for step in range(20)])
    assert not any(frame.jumps_in((30, 10, 40, 40)) for frame in list(frames_of(pan))[2:])
    swapped = COLOUR.copy()
    swapped[:24, :24] = 0
    _, frame = frames_of(write_film(tmp_path / "a.mp4", [np.rot90(COLOUR)] * 3 + [np.rot90(swapped)] * 5, rotation=-90))
    assert [frame.jumps_in(box) for box in [(0, 0, 24, 24), (104, 0, 24, 24), (0, 72, 24, 24)]] == [True, False, False]


def test_a_variable_frame_rate(tmp_path):
    film = write_film(tmp_path / "a.mkv", [COLOUR] * 5, times=[0, 0.1, 4, 4.1, 9])
    assert spans(film) == [(0, 4), (4, 9), (9, 9.1)]


@pytest.mark.parametrize("turns", range(4))
def test_the_rotation_tag(turns, tmp_path):
    """The tag says how far to turn the stored frame anticlockwise."""
    (frame,) = frames_of(write_film(tmp_path / "a.mov", [np.rot90(COLOUR, -turns)] * 2, rotation=90 * turns))
    assert frame.photo.size == (128, 96)
    assert error(frame.photo.pixels(), COLOUR) < 12


def test_wide_pixels_are_stretched(tmp_path):
    (frame,) = frames_of(write_film(tmp_path / "a.mp4", [COLOUR[:, ::2]] * 2, pixel_aspect=2))
    assert error(frame.photo.pixels(), COLOUR) < 16


def test_a_cut_film_is_used_with_a_warning(tmp_path):
    film = write_film(tmp_path / "a.avi", [np.roll(COLOUR, step, 1) for step in range(80)], codec="mpeg4")
    film.write_bytes(film.read_bytes()[: film.stat().st_size * 3 // 4])
    with pytest.warns(DamagedImageWarning, match="a.avi"):
        assert 1 < spans(film)[-1][1] < 7


def test_what_is_no_film_is_refused_and_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    real = write_film(tmp_path / "real.mp4", [COLOUR] * 2)
    for content in (b"", real.read_bytes()[:200], b"ffconcat version 1.0\nfile real.mp4\n"):
        (tmp_path / "a.mp4").write_bytes(content)
        with pytest.raises(UnreadableImageError, match=r"a\.mp4: "):
            spans(tmp_path / "a.mp4")
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(UnreadableImageError, match="'video' extra"):
        spans(real)


def test_films_are_known_by_content_and_a_motion_photo_is_a_still(tmp_path):
    clip = write_film(tmp_path / "a.mp4", [COLOUR] * 2, tags={"creation_time": "2015-06-07T08:09:10Z"}).read_bytes()
    (tmp_path / "clip").write_bytes(clip)
    (tmp_path / "motion.MP").write_bytes(saved(COLOUR, "JPEG") + clip)
    assert [is_film(tmp_path / name) for name in ("a.mp4", "clip", "motion.MP", ".")] == [True, True, False, False]
    assert date_taken(tmp_path / "a.mp4") == datetime(2015, 6, 7, 8, 9, 10)


def test_clock():
    assert [clock(seconds) for seconds in (7.5, 59.97, 3723)] == ["0:07.5", "1:00.0", "1:02:03.0"]
