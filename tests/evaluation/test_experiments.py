import os
import shutil

import numpy as np
import pytest
from PIL import Image

from facegraph import InvalidInputError, ModelError
from facegraph.descriptors.grid import PatchGrid
from facegraph.evaluation import metrics
from facegraph.evaluation.banks import bank_photos, load_out_face, out_face_from_folder, save_out_face
from facegraph.evaluation.cache import DescriptorCache
from facegraph.evaluation.experiments import MEASURES, Experiment, Settings
from facegraph.evaluation.pairs import LabelledPair, pairs_among, photos_of
from facegraph.evaluation.patch_maps import PatchMaps
from facegraph.evaluation.table import run_table
from facegraph.evaluation.verification import cross_validated
from facegraph.faces.choice import central_face
from facegraph.images.folders import people_in

SMALL = Settings(k_out=5, r_nn=2)


@pytest.fixture(scope="module")
def pairs(orl_folder):
    people = {name: photos[:4] for name, photos in list(people_in(orl_folder).items())[:8]}
    return pairs_among(people)


@pytest.fixture(scope="module")
def maps(orl_folder, pairs):
    return PatchMaps(bank_photos(orl_folder, photos_of(pairs)), 30)


def test_every_measure_runs_on_every_descriptor(pairs, maps):
    table = run_table(pairs, maps, ["hog", "combined", "network"], MEASURES, SMALL, "lfw")
    for column in table.cells.values():
        assert list(column) == list(MEASURES)
        assert min(column[name].accuracy for name in ("l1", "chi-square", "elastic", "in-face", "fusion")) > 0.7
    assert table.to_dict()["table"]["hog"]["fusion"]["paper"] == 0.763
    assert table.to_dict()["table"]["network"]["fusion"]["paper"] is None
    assert "(76.3)" in str(table)


def test_a_photo_without_a_face_counts_as_an_error(pairs, maps, tmp_path):
    Image.new("L", (90, 90)).save(tmp_path / "blank.png")
    plain = Experiment(pairs, maps).run("l1")
    spoiled = Experiment([*pairs, LabelledPair(pairs[0].a, tmp_path / "blank.png", False, 0)], maps).run("l1")
    size = sum(pair.fold == 0 for pair in pairs)
    assert spoiled.fold_accuracies[0] == pytest.approx(plain.fold_accuracies[0] * size / (size + 1))
    assert spoiled.to_dict()["pairs_without_face"] == 1


def test_the_threshold_comes_from_the_other_folds():
    scores, same, fold = np.array([0.0, 1, 10, 11]), np.array([False, True] * 2), np.array([0, 0, 1, 1])
    assert metrics.best_threshold(scores[:2], same[:2]) == 0.5
    assert cross_validated("", "", [scores] * 2, same, fold, np.ones(4, bool)).fold_accuracies == [0.5, 0.5]


def test_a_bank_holds_no_tested_person_and_no_copy(orl_folder, tmp_path):
    for name in ("s1", "s2"):
        shutil.copytree(orl_folder / name, tmp_path / name)
    shutil.copy(orl_folder / "s1/1.png", tmp_path / "s2/copy.png")
    assert sorted(bank_photos(tmp_path, [orl_folder / "s1/1.png"])) == sorted((tmp_path / "s2").glob("[0-9]*"))
    with pytest.raises(InvalidInputError, match="no photos for a bank"):
        bank_photos(tmp_path / "s1", [orl_folder / "s1/1.png"])


def test_a_network_is_built_from_a_folder_saved_and_loaded(orl_folder, tmp_path):
    network, path = out_face_from_folder(orl_folder / "s1", "hog", k=3), tmp_path / "bank.npz"
    save_out_face(network, path)
    before, after = (each.similarity(*each.select(network.bank[:2], 1, 0)) for each in (network, load_out_face(path)))
    assert before == after
    assert path.stat().st_mode & 0o077 == 0
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(ModelError, match=r"bank\.npz"):
        load_out_face(path)


def test_the_cache_follows_content_and_settings(orl_folder, tmp_path):
    searched = []

    def described(photo, grid):
        def find_face(path):
            searched.append(path.name)
            return central_face(path)

        source = PatchMaps(grid=grid, find_face=find_face, cache=DescriptorCache(tmp_path / "cache"))
        return source.describe("lbp", [photo])

    first = described(shutil.copy(orl_folder / "s1/1.png", tmp_path / "a.png"), PatchGrid())
    assert np.array_equal(first, described(orl_folder / "s1/1.png", PatchGrid()))
    assert described(tmp_path / "a.png", PatchGrid(16, 16)).shape == (1, 6, 5, 59)
    assert not np.array_equal(first, described(shutil.copy(orl_folder / "s2/1.png", tmp_path / "a.png"), PatchGrid()))
    assert searched == ["a.png", "a.png"]


def test_the_cache_is_private_bounded_and_survives_damage(tmp_path):
    cache = DescriptorCache(tmp_path / "cache", 20_000)
    for number in range(40):
        cache.get(bytes([number]), "", lambda: np.zeros(200))
    files = list(cache.folder.iterdir())
    assert 10_000 < sum(map(os.path.getsize, files)) <= 20_000
    assert not any(path.stat().st_mode & 0o077 for path in [cache.folder, *files])
    for path in files:
        path.write_bytes(path.read_bytes()[:200])
    assert cache.get(bytes([39]), "", lambda: np.ones(1)) == 1
    assert DescriptorCache(files[0] / "impossible").get(b"", "", lambda: np.ones(1)) == 1
