import pytest
from hypothesis import given
from hypothesis import strategies as st

import facegraph


@pytest.fixture(scope="module")
def saved(orl_face):
    return facegraph.face_template(orl_face(5, 1))


def test_a_saved_template_gives_the_photos_own_answer(saved, orl_face):
    assert len(saved) <= 8000
    for other in (orl_face(5, 7), orl_face(14, 1)):
        expected = facegraph.compare(orl_face(5, 1), other)
        for result in (
            facegraph.compare(saved, other),
            facegraph.compare(memoryview(saved), facegraph.face_template(other)),
        ):
            assert (result.score, result.summary) == (expected.score, expected.summary)


def test_templates_pool_with_photos(saved, orl_face):
    result = facegraph.compare([saved, orl_face(5, 3)], orl_face(5, 7))
    assert result.score == facegraph.compare([orl_face(5, 1), orl_face(5, 3)], orl_face(5, 7)).score
    assert b"A saved template" in result.to_html()


def test_a_template_alone_has_no_evidence(saved, orl_face):
    result = facegraph.compare(saved, orl_face(5, 1))
    assert "same picture" in result.notices[0]
    assert result.to_dict()["face_a"]["file"] is None
    assert result._repr_html_() is None
    with pytest.raises(facegraph.InvalidInputError, match="no picture"):
        result.to_html()


def test_another_methods_template_is_refused(saved, orl_face):
    with pytest.raises(facegraph.ModelError, match="another model"):
        facegraph.compare(saved, orl_face(5, 7), method="cliques")


@given(st.data())
def test_any_damage_is_refused(saved, data):
    at = data.draw(st.integers(20, len(saved) - 1))
    for damaged in (saved[:at], saved[:at] + bytes([saved[at] ^ 1]) + saved[at + 1 :]):
        with pytest.raises(facegraph.InvalidInputError, match="damaged"):
            facegraph.compare(damaged, saved)
