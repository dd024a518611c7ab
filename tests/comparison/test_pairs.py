import csv
import json
import shutil
from itertools import combinations

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from scipy.stats import false_discovery_control

import facegraph
from facegraph.comparison.pairs import records, scoring
from facegraph.comparison.pairs.search import discoveries


@pytest.fixture(scope="module")
def faces(orl_face):
    return [orl_face(person, photo) for person in range(1, 21) for photo in (1, 2)]


@pytest.fixture
def folder(orl_folder, tmp_path):
    for name, photo in {"a1": "s5/1", "a2": "s5/7", "b": "s14/1"}.items():
        shutil.copy(orl_folder / f"{photo}.png", tmp_path / f"{name}.png")
    return tmp_path


@given(st.integers(0, 10**6), st.sampled_from([0.01, 0.2]))
def test_discoveries_are_scipys_though_only_the_low_rates_are_given(seed, fdr):
    rng = np.random.default_rng(seed)
    rates = np.r_[rng.random(300), rng.random(rng.integers(30)) ** 8]
    low = rates <= fdr
    assert (discoveries(rates[low], len(rates), fdr) == (false_discovery_control(rates) <= fdr)[low]).all()


def test_a_search_lists_what_a_plain_loop_with_scipys_control_would(faces):
    results = {(a, b): facegraph.compare(faces[a], faces[b]) for a, b in combinations(range(len(faces)), 2)}
    rates = [result.calibration.false_match_rate(result.score, *result.qualities) for result in results.values()]
    expected = {pair for pair, rate in zip(results, false_discovery_control(rates), strict=True) if rate <= 0.01}
    table = facegraph.find_pairs(faces)
    assert {(row.index_a, row.index_b) for row in table} == expected
    assert table.tried == len(results)
    assert sum(row.index_a // 2 == row.index_b // 2 for row in table) >= max(16, len(table) - 1)
    assert [row.score for row in table] == sorted((results[pair].score for pair in expected), reverse=True)
    assert table[-1].likelihood_ratio == pytest.approx(results[table[-1].index_a, table[-1].index_b].likelihood_ratio)


def test_beyond_the_full_scores_the_main_part_stands_in(faces, monkeypatch):
    full, matrix = facegraph.find_pairs(faces), facegraph.score_matrix(faces).scores
    monkeypatch.setattr(scoring, "MOST_FULL_SCORES", 6)
    assert abs(len(facegraph.find_pairs(faces)) - len(full)) <= 1
    assert np.corrcoef(facegraph.score_matrix(faces).scores.ravel(), matrix.ravel())[0, 1] > 0.95


def test_faces_of_one_photo_are_not_paired_and_copies_are_marked(side_by_side, tmp_path):
    Image.fromarray(side_by_side((5, 1), (5, 7))).save(tmp_path / "collage.png")
    assert list(facegraph.find_pairs(tmp_path)) == []
    shutil.copy(tmp_path / "collage.png", tmp_path / "copy.png")
    assert [(row.face_a == row.face_b, row.one_picture) for row in facegraph.find_pairs(tmp_path)] == [(True, True)] * 2


def test_a_file_that_is_given_twice_does_not_appear_twice(folder):
    assert len(facegraph.find_pairs([folder, folder / "b.png", folder])) == 1


def test_listed_pairs_get_compares_answer_and_each_photo_is_read_once(folder, monkeypatch):
    Image.new("L", (60, 60)).save(folder / "black.png")
    ImageOps.mirror(Image.open(folder / "a1.png")).save(folder / "mirror.png")
    rows = [(folder / "a1.png", folder / f"{name}.png") for name in ("gone", "a2", "black", "b", "mirror", "a2")]
    read, choose = [], records.choose_face
    monkeypatch.setattr(records, "choose_face", lambda photo, *rest: read.append(photo) or choose(photo, *rest))
    table = facegraph.compare_pairs(rows)
    assert len(read) == len(set(read)) == 6
    assert [(row.verdict, row.score) for row in table[:3:2]] == [(None, None), ("inconclusive", None)]
    assert [row.one_picture for row in table] == [False] * 4 + [True, False]
    assert "gone.png" in table.errors[0]
    for index in (1, 3, 5):
        result = facegraph.compare(*rows[index])
        for name in ("verdict", "score", "false_match_rate", "likelihood_ratio", "reason"):
            assert getattr(table[index], name) == pytest.approx(getattr(result, name))
    assert table.to_pandas().equals(pandas.DataFrame(table))
    assert table.to_pandas()["score"].dtype == float


@pytest.mark.parametrize(
    "text",
    [
        "a,b\na1.png,a2.png\na1.png,b.png\n",
        "a1.png\ta2.png\r\na1.png\tb.png",
        "Case 7\n\nno;Passport;Selfie;note\n1;a1.png;a2.png;fine\n;;;\n2;a1.png;.\\b.png\n",
        "Image 2,note,Image 1\na2.png,x,a1.png\nb.png,,a1.png\n",
    ],
)
def test_lists_as_people_save_them(folder, text):
    (folder / "list.csv").write_text(text, "utf-8-sig")
    table = facegraph.compare_pairs(folder / "list.csv")
    assert [(row.file_a, row.file_b) for row in table] == [
        (str(folder / "a1.png"), str(folder / name)) for name in ("a2.png", "b.png")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [("a1.png\nb.png", "two columns"), ("a,b\na1.png,b.png\nb.png,\n", "line 3"), ("x,y", "two columns")],
)
def test_lists_that_cannot_be_used(folder, text, message):
    (folder / "list.csv").write_text(text)
    with pytest.raises(facegraph.InvalidInputError, match=message):
        facegraph.compare_pairs(folder / "list.csv")


def test_nothing_to_pair_is_an_empty_table(faces):
    for table in (
        facegraph.find_pairs(faces[:1]),
        facegraph.find_pairs(np.zeros((50, 50))),
        facegraph.compare_pairs([]),
    ):
        assert table.to_pandas().empty


def test_the_matrix_holds_compares_scores(faces):
    rows, columns = [faces[0], np.zeros((50, 50), np.uint8), facegraph.face_template(faces[2])], faces[1:5:2]
    matrix = facegraph.score_matrix(rows, columns)
    assert np.isnan(matrix.false_match_rates).tolist() == [[False] * 2, [True] * 2, [False] * 2]
    assert "no face" in matrix.errors[0]
    expected = [[facegraph.compare(row, column).score for column in columns] for row in rows[::2]]
    assert np.allclose(np.asarray(matrix)[::2], expected, atol=1e-6)
    assert matrix.false_match_rates[0, 1] == pytest.approx(
        facegraph.compare(rows[0], columns[1]).false_match_rate, 1e-3
    )
    square = facegraph.score_matrix(faces[:4]).to_pandas().to_numpy()
    assert (square == square.T).all()
    assert square[0, 1] == pytest.approx(expected[0][0])


def test_the_command(run, folder):
    (folder / "a2.png").rename(folder / "=a2.png")
    (folder / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    found = run("pairs", ".", "--json", "--csv", "out.csv", cwd=folder)
    (row,) = map(json.loads, found.stdout.splitlines())
    assert (found.returncode, {row["file_a"], row["file_b"]}) == (2, {"a1.png", "=a2.png"})
    assert "broken.jpg" in found.stderr
    assert "relatives" in found.stderr
    assert not any(cell.startswith("=") for line in csv.reader((folder / "out.csv").open()) for cell in line)

    listed = run("pairs", folder / "out.csv")
    assert (listed.returncode, listed.stdout.count(": same")) == (0, 1)
    assert "also an input" in run("pairs", folder / "out.csv", "--csv", folder / "out.csv", "--force").stderr
    assert "no effect" in run("pairs", folder, "--fmr", "0.1").stderr
