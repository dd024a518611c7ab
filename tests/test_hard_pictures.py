"""No confident wrong answer, under any method, for pictures that cannot support one."""

import itertools

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageFilter
from sample_photos import orl, portrait
from skimage import data

import facegraph
from facegraph.methods import METHOD_NAMES

RUINS = {
    "pixelated": lambda picture: picture.resize((9, 11), Image.BOX).resize(picture.size, Image.NEAREST),
    "two tones": lambda picture: picture.point(lambda value: 255 * (value > 130)),
    "blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(6)),
    "embossed": lambda picture: picture.filter(ImageFilter.EMBOSS),
    "doubly exposed": lambda picture: Image.blend(picture, ImageChops.offset(picture, 7, 9), 0.5),
    "painted": lambda picture: picture.filter(ImageFilter.MedianFilter(11)),
}


@pytest.mark.parametrize("ruin", RUINS)
def test_ruined_strangers_are_not_the_same_and_one_person_is_not_different(ruin, orl_face):
    people = range(1, 13)
    ruined = [
        facegraph.detect(RUINS[ruin](Image.fromarray(orl(person, 1))), landmarks=[orl_face(person, 1).landmarks])[0]
        for person in people
    ]
    assert sum(bool(facegraph.compare(a, b)) for a, b in itertools.combinations(ruined, 2)) == 0
    own = [facegraph.compare(face, orl_face(person, 2)).verdict for person, face in zip(people, ruined, strict=True)]
    assert own.count("different") == 0


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_what_is_no_face_gets_a_reason_and_no_verdict(method, orl_face):
    noise = np.random.default_rng(0).integers(0, 256, (2, 200, 200, 3), np.uint8)
    one, other, bricks = (facegraph.detect(each, boxes=[(40, 40, 120, 120)])[0] for each in (*noise, data.brick()))
    for a, b in ((one, other), (one, one), (bricks, orl_face(1, 1))):
        result = facegraph.compare(a, b, method=method, fmr=0.5)
        assert (result.verdict, result.false_match_rate) == ("inconclusive", 1)
        assert "too indistinct to recognise" in result.reason


@pytest.mark.parametrize(("gain", "floor"), [(0.08, 0), (0.25, 170)])
def test_a_dark_or_faded_photo_is_levelled(gain, floor):
    assert facegraph.compare(portrait(), (portrait() * gain + floor).round().astype(np.uint8)).score > 0.6


def test_prints_that_lie_four_ways_on_a_page(orl_face):
    page = np.hstack(
        [np.rot90(np.pad(orl(turns + 1, 1), ((20,), (30,)), constant_values=240), turns) for turns in range(4)]
    )
    faces = sorted(facegraph.detect(page), key=lambda face: face.box.left)
    assert [facegraph.compare(face, orl_face(person, 1)).verdict for person, face in enumerate(faces, 1)] == [
        "same"
    ] * 4


def test_a_cat_has_no_face():
    assert facegraph.detect(data.chelsea()) == []
