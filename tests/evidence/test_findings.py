import json
from dataclasses import dataclass, replace

import cv2
import numpy as np
import pytest
from sample_photos import orl

import facegraph
from benchmarks.support.alterations import random_fifth, top_fifth, with_cells_covered, with_part_of
from facegraph.evidence.grid import PARTS, on_grid
from facegraph.evidence.scale import load_scale
from facegraph.faces.alignment import ARCFACE
from facegraph.faces.degradation import degraded_face, with_mask
from facegraph.methods import METHOD_NAMES, get_method
from facegraph.methods.protocol import Agreement


def test_the_shipped_scale_was_fitted_to_todays_methods():
    assert {get_method(name).key for name in METHOD_NAMES} <= set(load_scale().norms), "run training/evidence.py"


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_one_person_agrees_and_strangers_do_not_in_either_order(method, orl_face):
    same = facegraph.compare(orl_face(5, 1), orl_face(5, 7), method=method).evidence
    other = facegraph.compare(orl_face(5, 1), orl_face(14, 1), method=method).evidence
    assert min(same.parts.values()) > 0 > np.mean(list(other.parts.values()))
    assert np.nanmean(same.map) > 0 > np.nanmean(other.map)
    assert np.nanmean(same.method_map) > np.nanmean(other.method_map)
    swapped = facegraph.compare(orl_face(14, 1), orl_face(5, 1), method=method).evidence
    assert swapped.parts == pytest.approx(other.parts, abs=1e-4)
    assert np.allclose(swapped.map, other.map, atol=1e-3, equal_nan=True)
    assert len(json.loads(json.dumps(same.to_dict(), allow_nan=False))["points_a"]) == len(same.points_b)


def test_coordinates_are_the_photos_own(orl_face):
    matrix = cv2.getRotationMatrix2D((46, 56), 12, 3) + np.array([(0, 0, 250), (0, 0, 170)])
    moved = cv2.warpAffine(orl(2, 1), matrix, (600, 500), flags=cv2.INTER_CUBIC)
    evidence = facegraph.compare(orl_face(2, 1), moved).evidence
    for here, there, pixels in ((evidence.points_a, evidence.points_b, 2), (evidence.cells_a, evidence.cells_b, 8)):
        expected = (here - 0.5) @ matrix[:, :2].T + matrix[:, 2] + 0.5
        assert np.median(np.linalg.norm(there - expected, axis=-1)) < pixels
    landmarks = orl_face(2, 1).landmarks
    for part, point in (("eyes", landmarks[:2].mean(0)), ("nose", landmarks[2]), ("mouth", landmarks[3:].mean(0))):
        assert np.linalg.norm(evidence.cells_a[PARTS[part]].mean(0) - point) < 6


def test_every_part_of_a_photo_agrees_with_itself(orl_face):
    for person in range(1, 41, 2):
        assert min(facegraph.compare(orl_face(person, 1), orl_face(person, 1)).evidence.parts.values()) > 0.5


def test_a_pasted_part_is_the_weakest(orl_face):
    rng, hits = np.random.default_rng(0), []
    for person in range(1, 16):
        for part, seam in zip(PARTS, np.roll(["hard", "feathered", "seamless"], person), strict=True):
            altered = with_part_of(orl_face(person, 2), orl_face(person + 20, 1), part, seam, rng)
            parts = facegraph.compare(orl_face(person, 1), altered).evidence.parts
            hits.append(min(parts, key=parts.get) == part)
    assert np.mean(hits) >= 0.8


@pytest.mark.parametrize("method", ["fused", "cliques"])
def test_the_score_rests_on_the_most_agreeing_fifth(method, orl_face):
    rng, drops = np.random.default_rng(0), []
    for person in range(1, 16):
        a, b = orl_face(person, 1), orl_face(person, 2)
        result = facegraph.compare(a, b, method=method)
        covered = (with_cells_covered(b, cells) for cells in (top_fifth(result.evidence.map), random_fifth(rng)))
        drops.append([result.score - facegraph.compare(a, face, method=method).score for face in covered])
    most, random = np.mean(drops, 0)
    assert most > 1.15 * random > 0


def test_a_covered_part_is_not_said_to_differ(orl_face):
    masked = degraded_face(orl_face(5, 7), with_mask, np.random.default_rng(1))
    evidence = facegraph.compare(orl_face(5, 1), masked).evidence
    assert evidence.covered == ("nose", "mouth")
    assert evidence.part_words == {"eyes": "agree", "nose": "unclear", "mouth": "unclear"}
    assert evidence.part_labels == {"eyes": "alike", "nose": "covered", "mouth": "covered"}
    assert abs(evidence.map[PARTS["mouth"]]).max() < 0.1


def test_a_face_from_a_gallery_gives_like_evidence(orl_face):
    with facegraph.Gallery(None) as gallery:
        gallery.enroll("Ada", orl_face(5, 1))
        stored = gallery.photos("Ada")[0].face
    fresh, rebuilt = (facegraph.compare(face, orl_face(5, 7)) for face in (orl_face(5, 1), stored))
    assert rebuilt.evidence.parts == pytest.approx(fresh.evidence.parts, abs=0.15)
    assert np.allclose(rebuilt.evidence.cells_a, fresh.evidence.cells_a, atol=0.5)
    assert b"Same person" in rebuilt.to_html()


@dataclass
class OtherNetwork:
    """Stands for the fused method on a user's network: another key, framing, map size and range of values."""

    unit: float
    name = "fused"
    key = "fused-other"

    def __getattr__(self, name):
        return getattr(get_method("fused"), name)

    @property
    def calibration(self):
        return replace(get_method("fused").calibration, method_key=self.key)

    def evidence(self, a, b):
        difference = cv2.absdiff(a.aligned(ARCFACE), b.aligned(ARCFACE))[..., 0].astype(np.float32)
        values = self.unit * (500 - cv2.resize(difference, (8, 8), interpolation=cv2.INTER_AREA))
        return Agreement(values, ARCFACE, (7, 7), 14, scored=True)


def test_another_networks_map_is_placed_by_its_layout_and_scaled_without_our_norms(orl_face):
    face = orl_face(5, 1)
    marked = with_cells_covered(face, PARTS["eyes"])
    raw = on_grid(OtherNetwork(1).evidence(face, marked), face, marked)
    assert PARTS["eyes"].flat[raw.argmin()]
    one, other = (facegraph.compare(face, marked, method=OtherNetwork(unit)).evidence for unit in (1, 1e-3))
    assert np.allclose(one.method_map, other.method_map, atol=0.01, equal_nan=True)
    assert one.method_map[PARTS["eyes"]].mean() < 0 < one.method_map[PARTS["mouth"]].mean()
    assert np.nanmean(facegraph.compare(face, face, method=OtherNetwork(1)).evidence.map) > 0.5


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_the_distributions_agree_with_the_verdict(method, orl_face):
    for other in ((1, 1), (1, 2), (1, 6), (2, 1), (14, 1), (22, 1)):
        result = facegraph.compare(orl_face(1, 1), orl_face(*other), method=method)
        distributions = result.evidence.distributions
        assert (result.score >= distributions.same_from) == (result.verdict == "same")
        assert (result.score <= distributions.different_below) == (result.verdict == "different")
        for shares in (distributions.strangers, distributions.true_pairs):
            assert shares.min() >= 0
            assert 0.95 < shares.sum() <= 1
