import io
import shutil
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageOps
from sample_photos import orl

import facegraph
from facegraph.comparison.words import likelihood_in_words, rate_in_words


def weights(faces):
    return [each.weight for each in faces]


def said(result, words):
    return any(words in notice for notice in result.notices)


def recompressed(image, quality=50):
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def test_pooling_names_the_person_and_not_strangers(orl_face):
    people = range(1, 13)
    known = {person: [orl_face(person, photo) for photo in (1, 3, 5)] for person in people}
    own = [facegraph.compare(known[person], orl_face(person, 2)) for person in people]
    others = [facegraph.compare(known[a], orl_face(b, 2)) for a, b in combinations(people, 2)]
    assert all(own)
    assert sum(map(bool, others)) <= 1
    assert not any(said(result, "someone else") for result in own)
    assert min(result.likelihood_ratio for result in own) > 10 > 1 > np.median([r.likelihood_ratio for r in others])
    assert all(sum(weights(result.faces_a)) == pytest.approx(1) for result in own)


def test_order_and_container_do_not_matter(orl_face, orl_folder, tmp_path):
    for photo in (1, 3):
        shutil.copy(orl_folder / f"s5/{photo}.png", tmp_path)
    faces, questioned = [orl_face(5, 1), orl_face(5, 3)], orl_face(5, 7)
    expected = facegraph.compare(faces, questioned).score
    for side in (tmp_path, str(tmp_path), tmp_path.glob("*.png"), tuple(faces[::-1]), [faces[0], orl(5, 3)]):
        assert facegraph.compare(questioned, side).score == pytest.approx(expected, abs=1e-4)
    assert facegraph.compare(faces[:1], [questioned]).score == facegraph.compare(faces[0], questioned).score


def test_copies_of_a_known_photo_count_once(orl_face):
    a, b, questioned = orl_face(1, 1), orl_face(1, 2), orl_face(1, 3)
    plain, padded = (facegraph.compare(side, questioned) for side in ([a, b], [a] * 9 + [b]))
    assert padded.faces_a[-1].weight == pytest.approx(plain.faces_a[-1].weight, abs=0.02)


def test_someone_else_among_the_known_photos_is_named_and_cannot_match(orl_face, orl_folder):
    known = [*(orl_face(5, photo) for photo in (1, 3, 7)), orl_folder / "s14/1.png"]
    result = facegraph.compare(known, orl_face(14, 2))
    assert not result
    assert weights(result.faces_a)[-1] == 0
    assert said(result, "1.png: seems to show someone else")
    assert facegraph.compare(known, orl_face(5, 2))


def test_a_side_that_is_half_another_person_decides_nothing(orl_face):
    result = facegraph.compare([orl_face(5, 1), orl_face(14, 1)], orl_face(14, 2))
    assert (result.verdict, result.likelihood_ratio) == ("inconclusive", 1)
    assert "more than one person" in result.reason


def test_a_group_photo_gives_the_face_that_matches_its_own_side(orl_face, side_by_side):
    result = facegraph.compare([orl_face(5, 1), side_by_side((14, 1), (5, 7))], orl_face(14, 2))
    assert result.faces_a[1].face.box.left > 152
    assert not result
    with pytest.raises(facegraph.SeveralFacesError, match="alone"):
        facegraph.compare([side_by_side((14, 1), (5, 7))] * 2, orl_face(14, 2))


def test_a_folders_useless_files_are_named_but_a_mistyped_one_is_an_error(orl_face, orl_folder, tmp_path):
    shutil.copy(orl_folder / "s5/1.png", tmp_path)
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    Image.new("L", (60, 60)).save(tmp_path / "black.png")
    result = facegraph.compare(tmp_path, orl_face(5, 7))
    assert result
    assert said(result, "broken.jpg")
    assert said(result, "black.png: no face")
    assert not said(result, str(tmp_path))
    with pytest.raises(facegraph.UnreadableImageError, match="typo"):
        facegraph.compare([orl_face(5, 1), tmp_path / "typo.jpg"], orl_face(5, 7))
    with pytest.raises(facegraph.NoFaceError):
        facegraph.compare([tmp_path / "black.png"] * 2, orl_face(5, 7))


def test_sides_that_cannot_be_used(orl_face, tmp_path):
    face = orl_face(5, 1)
    for side, options, message in (
        ([], {}, "no photos"),
        (tmp_path, {}, "no photos"),
        ([f"{number}.jpg" for number in range(1001)], {}, "over 1,000"),
        ([face, face], {"face_a": 1}, "one photo"),
    ):
        with pytest.raises(facegraph.InvalidInputError, match=message):
            facegraph.compare(side, face, **options)
    with pytest.raises(facegraph.UnreadableImageError, match="empty"):
        facegraph.compare("", face)


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image,
        ImageOps.mirror,
        lambda image: recompressed(ImageOps.mirror(image)),
        lambda image: recompressed(image.resize((200, 243)), 30),
    ],
)
def test_one_picture_on_both_sides_is_noticed(orl_face, change):
    copies = [
        facegraph.compare(orl_face(person, 1), change(Image.fromarray(orl(person, 1)))) for person in range(1, 11)
    ]
    assert sum(said(result, "same picture") for result in copies) >= 9


def test_two_shots_of_a_person_are_not_one_picture(orl_face):
    shots = [facegraph.compare(orl_face(person, 1), orl_face(person, 2)) for person in range(1, 41)]
    assert sum(said(result, "same picture") for result in shots) <= 1


def test_the_questioned_picture_is_left_out_of_the_known_ones(orl_face):
    known = [orl_face(5, 1), orl_face(5, 3), orl_face(5, 7)]
    result = facegraph.compare(known, orl(5, 7)[:, ::-1])
    assert weights(result.faces_a)[-1] == 0
    assert result.score == facegraph.compare(known[:2], orl(5, 7)[:, ::-1]).score


def test_two_faces_of_one_photo_are_noticed(side_by_side, orl_face, tmp_path):
    Image.fromarray(group := side_by_side((5, 1), (14, 1))).save(file := tmp_path / "group.png")
    assert said(facegraph.compare(file, file, face_a=1, face_b=2), "two faces of one photo")
    assert said(facegraph.compare(*facegraph.detect(group)), "two faces of one photo")
    assert not said(facegraph.compare(file, file, face_a=1, face_b=1), "two faces")
    assert not facegraph.compare(orl_face(5, 1), orl_face(14, 1)).notices


def test_each_verdict_says_what_it_needs_to(orl_face):
    same, different = (facegraph.compare(orl_face(5, 1), orl_face(*other)) for other in ((5, 7), (14, 1)))
    unsure = facegraph.compare(orl_face(5, 1), orl_face(5, 7), fmr=1e-200)
    for words in (str(same), str(same.to_dict()), same.to_html().decode()):
        assert "Close relatives score higher" in words
    assert "relatives" not in str(different)
    assert "`facegraph models add mobileface --use`" in str(unsure)
    assert "mobileface" not in str(facegraph.compare(orl_face(5, 1), orl_face(5, 7), fmr=1e-200, method="cliques"))


@pytest.mark.parametrize(
    ("ratio", "words"),
    [
        (1.4, "neither"),
        (5, "5 times as likely for one person as for strangers, which is weak"),
        (1 / 30, "30 times as likely for strangers as for one person, which is moderate "),
        (999, "1,000 times as likely for one person as for strangers, which is strong"),
    ],
)
def test_the_words_for_a_likelihood_ratio(ratio, words):
    assert words in likelihood_in_words(ratio)


def test_a_rate_never_reads_as_a_confidence_and_a_search_gives_its_own(orl_face):
    assert "93" not in rate_in_words(0.93, False)
    found = facegraph.compare(orl_face(5, 1), orl_face(5, 7)).from_search("Ada <b>", 5, 1 / 760, False)
    assert "About 1 in 760 strangers would score this high in a search among 5." in found.summary
    assert b"Ada &lt;b&gt;" in found.to_html()


def test_a_photo_that_alone_brings_the_verdict_is_named(orl_face, monkeypatch):
    monkeypatch.setattr("facegraph.comparison.checks.ORDINARY_FOR_STRANGERS", 2)  # nobody is plainly someone else
    known = [orl_face(2, 1), orl_face(2, 3), orl_face(10, 1)]
    result = facegraph.compare(known, [orl_face(10, 2), orl_face(10, 4)], fmr=0.01)
    assert result
    assert [bool(each.remark) for each in result.faces_a] == [False, False, True]
    assert not said(facegraph.compare(known, orl_face(2, 5)), "decides the verdict")
