import json
import pickle

import numpy as np
import pytest
from PIL import Image
from scipy.stats import false_discovery_control

import facegraph
from facegraph.errors import GalleryError, InvalidInputError
from facegraph.gallery import Gallery
from facegraph.gallery.search.finding import discovery_limit
from facegraph.methods import METHOD_NAMES


@pytest.fixture(scope="module")
def twelve(tmp_path_factory, orl_face):
    with Gallery(tmp_path_factory.mktemp("search") / "twelve.db") as gallery:
        for person in range(1, 13):
            gallery.enroll(f"s{person}", orl_face(person, 1))
        yield gallery


def test_the_best_candidate_is_that_of_exhaustive_search(twelve, orl_face):
    named = 0
    for person in range(1, 13):
        probe = orl_face(person, 4)
        scores = {f"s{other}": facegraph.compare(probe, orl_face(other, 1)).score for other in range(1, 13)}
        [found] = twelve.identify(probe)
        assert (found.candidates[0].name, found.candidates[0].score) == max(scores.items(), key=lambda item: item[1])
        assert found.name in (None, f"s{person}")
        named += found.name is not None
    assert named >= 9


def test_strangers_are_unknown_but_have_candidates(twelve, orl_face):
    results = [twelve.identify(orl_face(person, 1))[0] for person in range(21, 41)]
    assert sum(found.name is not None for found in results) <= 1
    assert {len(found.candidates) for found in results} == {3}


def test_a_face_that_nothing_can_be_said_about_gets_a_reason(twelve, orl_face):
    noise = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    [lost] = twelve.identify(facegraph.detect(noise, boxes=[(40, 40, 120, 120)])[0])
    assert (lost.name, lost.to_dict()["reason"]) == (None, "The face is too indistinct to recognise.")
    assert twelve.identify(orl_face(30, 1))[0].reason == ""


def test_the_rate_is_corrected_for_the_gallery_size(twelve, orl_face):
    nearest = [twelve.identify(orl_face(person, 1))[0].candidates[0] for person in range(21, 41)]
    best = next(candidate for candidate in nearest if 0.02 < candidate.false_match_rate < 0.9)
    probe = orl_face(21 + nearest.index(best), 1)
    pair = facegraph.compare(probe, orl_face(int(best.name[1:]), 1)).false_match_rate
    assert best.false_match_rate == pytest.approx(12 * pair)
    assert [twelve.identify(probe, fmr=times * pair)[0].name for times in (11.9, 12.1)] == [None, best.name]


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_every_method_searches_and_explains(twelve, orl_face, method):
    best = twelve.identify(orl_face(2, 2), method=method)[0].candidates[0]
    comparison = best.comparison()
    assert best.name == "s2"
    assert (comparison.method, comparison.score, bool(comparison)) == (method, best.score, best.accepted)


def test_group_photos_and_bad_files_in_a_tree(twelve, lay_out, side_by_side):
    root = lay_out({"in/deep/a.png": (2, 2)}) / "in"
    Image.fromarray(side_by_side((1, 3), (35, 1), (3, 2))).save(root / "group.png")
    Image.new("L", (99, 99)).save(root / "wall.png")
    (root / "torn.jpg").write_bytes(b"\xff\xd8\xff")
    deep, group, torn, wall = twelve.identify_all(root)
    assert [found.name for found in deep.faces] == ["s2"]
    assert {found.face.box.left // 152: found.name for found in group.faces} == {0: "s1", 1: None, 2: "s3"}
    assert "torn.jpg" in torn.error
    assert (wall.faces, wall.error) == ([], None)
    assert pickle.loads(pickle.dumps(deep)).faces[0].candidates[0].comparison()  # as from a user's process pool


def test_an_empty_gallery_knows_nobody(gallery, orl_face):
    [found] = gallery.identify(orl_face(1, 1))
    assert (found.name, found.candidates) == (None, [])
    with pytest.raises(GalleryError, match="no indexed faces"):
        gallery.find(orl_face(1, 1))
    for settings in ({"fmr": 0}, {"candidates": 0}, {"method": "guess"}):
        with pytest.raises(InvalidInputError):
            gallery.identify(orl_face(1, 1), **settings)


def test_many_photos_of_one_person_cost_the_others_nothing(gallery, orl_face, side_by_side):
    for person in (2, 6, 10):
        gallery.enroll(f"s{person}", orl_face(person, 1))

    def answer():
        return [(one.name, one.false_match_rate) for one in gallery.identify(orl_face(6, 4))[0].candidates]

    before = answer()
    pixels = side_by_side((2, 1))
    for shift in range(1, 50):
        gallery.enroll("s2", np.roll(pixels, divmod(shift, 7), (0, 1)))
    assert answer()[0] == before[0]
    assert len(answer()) == 3


def test_a_persons_photos_count_together(gallery, orl_face):
    for photo in range(1, 6):
        gallery.enroll("Ada", orl_face(1, photo))
    known, pooled = [orl_face(1, photo) for photo in range(1, 6)], 0
    for probe in (orl_face(1, photo) for photo in range(6, 11)):
        together, alone = facegraph.compare(probe, known).score, [facegraph.compare(probe, one).score for one in known]
        score = gallery.identify(probe)[0].candidates[0].score
        assert min(abs(score - other) for other in (together, *alone)) < 1e-4
        assert score > together - 0.02
        pooled += abs(score - together) < 1e-4
    assert pooled
    assert gallery.identify(orl_face(1, 4))[0].candidates[0].photo.id == gallery.photos("Ada")[3].id


def test_a_name_goes_to_one_face_of_a_photo_unless_both_are_certain(gallery, orl_face, side_by_side):
    gallery.enroll("Ben", orl_face(2, 1))
    lax = gallery.identify(side_by_side((6, 1), (2, 2), (10, 1), (14, 1)), fmr=0.999999)
    assert {found.face.box.left // 152 for found in lax if found.name} == {1}
    assert [found.name for found in gallery.identify(side_by_side((2, 1), (2, 1)))] == ["Ben", "Ben"]


def test_the_evidence_states_the_searchs_rate(twelve, orl_face):
    for person in (2, 30):
        best = twelve.identify(orl_face(person, 4))[0].candidates[0]
        shown = best.comparison()
        assert (shown.false_match_rate, shown.rate_is_bound) == (best.false_match_rate, best.rate_is_bound)
        assert (shown.searched, shown.candidate) == (12, best.name)


def test_batches_take_pictures_too_but_an_index_needs_files(twelve, orl_face, side_by_side, orl_folder):
    photos = list(twelve.identify_all([side_by_side((2, 2)), orl_face(6, 2), orl_folder / "s2/3.png"]))
    assert [json.loads(json.dumps(photo.to_dict()))["faces"][0]["name"] for photo in photos] == ["s2", "s6", "s2"]
    assert len(list(twelve.identify_all(side_by_side((2, 2))))) == 1
    for picture in (side_by_side((2, 2)), orl_face(2, 2), [orl_face(2, 2)]):
        with pytest.raises(InvalidInputError, match="Files and folders"):
            twelve.index(picture)


def test_the_discovery_limit_is_benjamini_and_hochbergs():
    for seed in range(20):
        rates = np.random.default_rng(seed).random(300) ** (1 + seed / 3)
        assert ((rates <= discovery_limit(rates, 300, 0.05)) == (false_discovery_control(rates) <= 0.05)).all()
