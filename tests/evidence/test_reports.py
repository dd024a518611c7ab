import base64
import hashlib
import io
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from sample_photos import orl

import facegraph
from facegraph.evidence.drawing.views import AGREE, DIFFER, face_views


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_overlay_is_blue_for_one_person_and_orange_for_strangers(orl_face):
    for other, colour in (((5, 7), AGREE), ((14, 1), DIFFER)):
        result = facegraph.compare(orl_face(5, 1), orl_face(*other))
        for view in face_views(result.evidence, result.face_a, result.face_b, 100):
            assert view.picture.shape[:2] == view.overlay.shape[:2] == (100, 100)
            assert (view.overlay[view.overlay[..., 3] > 40, :3] == colour).all(1).mean() > 0.8


def test_the_page_is_self_contained_and_says_how_to_repeat_it(orl_folder):
    paths = orl_folder / "s1/1.png", orl_folder / "s1/3.png"
    result = facegraph.compare(*paths, method="cliques", fmr=0.01)
    page = Page(result.to_html())
    hashes = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]
    for fact in (
        *hashes,
        result.headline,
        facegraph.__version__,
        result.scorer.key,
        "1 in 100 ",
        "Twins",
        "built-in",
        *result.summary,
    ):
        assert fact in page.text
    sources = [value for _, attributes in page.tags for name, value in attributes.items() if name in ("src", "href")]
    assert len(sources) == 6
    assert all(source.startswith("data:image/") for source in sources)
    assert str(orl_folder) not in page.text


@pytest.mark.parametrize("name", ['<script src="x">.png', "写真\n\udcff.png", "long" * 500])
def test_any_file_name_stays_text(orl_face, name):
    result = facegraph.compare(replace(orl_face(1, 1), file=name), orl_face(1, 2))
    page = Page(result.to_html(notes=name))
    assert name.replace("\udcff", "\\udcff") in page.text
    assert "script" not in [tag for tag, _ in page.tags]
    assert Image.open(io.BytesIO(result.to_png())).width == 1280


def test_featureless_faces_are_drawn_without_points(orl_face):
    face = orl_face(1, 1)
    blank = replace(face, cutout=replace(face.cutout, pixels=np.zeros_like(face.cutout.pixels)))
    result = facegraph.compare(blank, face, method="cliques")
    assert result.evidence.points_a.shape == (0, 2)
    assert result.to_png().startswith(b"\x89PNG")


def test_a_notebook_shows_the_picture(orl_face):
    result = facegraph.compare(orl_face(1, 1), orl_face(1, 2))
    ((tag, attributes),) = Page(result._repr_html_().encode()).tags
    assert (tag, attributes["alt"]) == ("img", str(result))
    assert result._repr_png_() == result.to_png()


def test_saving_is_private_and_never_replaces_a_compared_photo(orl_folder, tmp_path):
    photo = shutil.copy(orl_folder / "s1/1.png", tmp_path / "a.png")
    result = facegraph.compare(photo, orl_folder / "s1/2.png")
    for name, message in (("a.png", "also an input"), ("why.jpg", ".png or .html"), ("no/why.png", "be written")):
        with pytest.raises(facegraph.InvalidInputError, match=message):
            result.save(tmp_path / name)
    assert photo.read_bytes() == (orl_folder / "s1/1.png").read_bytes()
    result.save(tmp_path / "why.html")
    assert (tmp_path / "why.html").stat().st_mode & 0o077 == 0


def test_saving_keeps_a_users_file_unless_forced(orl_face, orl_folder, tmp_path):
    result, other = facegraph.compare(orl_face(1, 1), orl_face(1, 2)), tmp_path / "holiday.png"
    shutil.copy(orl_folder / "s9/1.png", other)
    with pytest.raises(facegraph.InvalidInputError, match="force"):
        result.save(other)
    assert other.read_bytes() == (orl_folder / "s9/1.png").read_bytes()
    result.save(other, force=True)
    result.save(other)  # now it is facegraph's own
    assert other.read_bytes() == result.to_png()


def photo_sizes(html):
    sources = [attributes["src"] for tag, attributes in Page(html).tags if "image/jpeg" in attributes.get("src", "")]
    return [Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2]))).size for source in sources]


def test_the_report_shows_every_photo_uncropped_with_its_weight(tmp_path):
    wide = [np.pad(orl(5, photo), ((40, 40), (200, 300)), "edge") for photo in (1, 3, 7, 2)]
    Image.fromarray(wide[0]).save(file := tmp_path / "0.png")
    Image.fromarray(wide[2]).save(upload := io.BytesIO(), "PNG")
    result = facegraph.compare([file, wide[1], facegraph.detect(upload.getvalue())[0]], wide[3])
    page = result.to_html("My own\nnotes", photos=[upload.getvalue()])
    assert photo_sizes(page) == [(592, 192)] * 4
    for fact in ("My own\nnotes", *(f"Weight {each.weight:.0%}" for each in result.faces_a)):
        assert fact in Page(page).text

    Image.fromarray(wide[3]).save(file)
    wide[1][:] = wide[3]
    page = result.to_html()
    assert [size == (592, 192) for size in photo_sizes(page)] == [False, False, False, True]
    assert Page(page).text.count("Cropped") == 3
