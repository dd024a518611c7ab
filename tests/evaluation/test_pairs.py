from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image
from sample_photos import orl

from facegraph import InvalidInputError
from facegraph.evaluation.lfw import development_pairs, read_lfw_pairs
from facegraph.evaluation.multipie import MultiPie
from facegraph.evaluation.pair_lists import read_pairs
from facegraph.evaluation.pairs import main_face, pairs_among, photos_of

ROWS = [("é/1.jpg", "é/2.jpg", 1), ("é/1.jpg", "b/1.jpg", 0), ("b/1.jpg", "b/2.jpg", 1), ("b/2.jpg", "é/2.jpg", 0)]
LFW = "2\t1\nAl\t1\t2\nAl\t1\tBo\t3\nCy\t1\t4\nCy\t2\tDi\t1\n"


def table(header="a,b,same\n", row="{},{},{}\n", labels=("0", "1")):
    return header + "".join(row.format(a, b, labels[same]) for a, b, same in ROWS)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (table(), "utf-8"),
        (table(""), "utf-8-sig"),
        (table("", "{} {} {}\n"), "utf-8"),
        (table("My pairs\n\nPhoto 1;Photo 2;Label\r\n", "{};{};{}\r\n;;\r\n", ("FALSE", "TRUE")), "cp1252"),
        (table("Match\tfile_a\tfile_b\tnote\n", "{2}\t{0}\t{1}\tx\n", ("no", "Yes")), "utf-16"),
        (table(labels=("0E+00", "1E+00")), "utf-8"),
        (table("one,other,verdict\n", labels=("0.0", "1.0")).replace("/", "\\"), "utf-8"),
    ],
)
def test_tables_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "list.csv").write_bytes(text.encode(encoding))
    pairs, is_lfw = read_pairs(tmp_path / "list.csv")
    assert [pair[:3] for pair in pairs] == [(tmp_path / a, tmp_path / b, same) for a, b, same in ROWS]
    assert [pair.fold for pair in pairs] == [0, 0, 1, 1]
    assert not is_lfw


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table() + "a.jpg,b.jpg,maybe\n", "line 6.*maybe"),
        (table("a.jpg,b.jpg,maybe\n"), "header"),
        (table(labels=("1", "1")), "two pairs of strangers"),
        (table("a,b,same,fold\nx.jpg,y.jpg,1,7\n"), "line 3.*fold"),
        (LFW + "Ed\t1\n", "line 6"),
        (LFW.rsplit("Cy", 1)[0], "promises 4 pairs"),
        ("", "list.csv"),
    ],
)
def test_unclear_lists_are_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "list.csv").write_text(text, "utf-8")
    with pytest.raises(InvalidInputError, match=message):
        read_pairs(tmp_path / "list.csv")


@pytest.mark.parametrize(
    "text", [LFW, LFW.replace("\t", "  "), "Pairs\n" + LFW.replace("\t", ",").replace("\n", ",\r\n")]
)
def test_lfw_lists(tmp_path, text):
    (tmp_path / "pairs.txt").write_text(text)
    (tmp_path / "lfw_funneled/Al").mkdir(parents=True)
    pairs = read_lfw_pairs(tmp_path)
    assert pairs[1] == (tmp_path / "lfw_funneled/Al/Al_0001.jpg", tmp_path / "lfw_funneled/Bo/Bo_0003.jpg", False, 0)
    assert [pair[2:] for pair in pairs] == [(True, 0), (False, 0), (True, 1), (False, 1)]
    assert read_pairs(tmp_path / "pairs.txt") == (pairs, True)
    assert read_lfw_pairs(tmp_path / "lfw_funneled") == pairs
    with pytest.raises(InvalidInputError, match=r"Al_0001\.jpg.*missing"):
        photos_of(pairs)
    with pytest.raises(InvalidInputError, match="pairsDevTrain"):
        development_pairs(tmp_path)


@given(st.lists(st.integers(1, 30), min_size=4, max_size=30))
def test_folds_are_balanced_and_share_nobody(counts):
    assume(sum(count > 1 for count in counts) >= 2)
    people = {str(who): [Path(f"{who}/{photo}") for photo in range(count)] for who, count in enumerate(counts)}
    pairs = pairs_among(people, 20)
    folds = {(photo.parent, pair.fold) for pair in pairs for photo in pair[:2]}
    assert len(folds) == len(dict(folds))
    assert all(pair.same == (pair.a.parent == pair.b.parent) and pair.a != pair.b for pair in pairs)
    assert len({frozenset(pair[:2]) for pair in pairs}) == len(pairs) == 2 * sum(pair.same for pair in pairs)
    assert pairs == pairs_among(people, 20)


def test_multipie_is_split_as_in_the_paper(tmp_path):
    for subject in (1, 100, *range(101, 121), 300, *range(301, 321), 346):
        folder = tmp_path / f"session01/multiview/{subject:03}"
        folder.mkdir(parents=True)
        for camera, light in np.ndindex(2, 17):
            (folder / f"{subject:03}_01_01_05{camera}_{light:02}.png").touch()
    data = MultiPie.read(tmp_path)

    def subjects(photos):
        return {int(photo.name[:3]) for photo in photos}

    assert subjects(data.bank_photos()) == {1, 100}
    assert subjects(photos_of(data.test_pairs())) == {*range(101, 121), 300}
    assert subjects(photos_of(data.development_pairs())) == {*range(301, 321), 346}
    assert np.bincount([pair.fold for pair in data.test_pairs()]).tolist() == [1000] * 10
    assert np.bincount([pair.fold for pair in data.development_pairs()]).tolist() == [200] * 10
    assert {photo.name[10:13] for photo in MultiPie.read(tmp_path, ["05_1"]).bank_photos()} == {"051"}
    with pytest.raises(InvalidInputError, match="no camera 999"):
        MultiPie.read(tmp_path, ["999"])
    (tmp_path / "001-01.png").touch()
    with pytest.raises(InvalidInputError, match=r"001-01\.png: is not named"):
        MultiPie.read(tmp_path)


def test_the_main_face_is_the_dominant_one_or_else_the_central_one(tmp_path, side_by_side):
    Image.fromarray(side_by_side((1, 1), (2, 1), (3, 1))).save(tmp_path / "equal.png")
    assert 152 < main_face(tmp_path / "equal.png").box.left < 304
    picture = Image.new("L", (700, 300), 60)
    picture.paste(Image.fromarray(orl(1, 1)).resize((184, 224)), (20, 40))
    picture.paste(Image.fromarray(orl(2, 1)), (304, 94))
    picture.save(tmp_path / "dominant.png")
    assert main_face(tmp_path / "dominant.png").box.left < 100
