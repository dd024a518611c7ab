"""Names to and from XMP. tests/images checks the XMP itself against exiftool."""

import numpy as np
import pytest
from PIL import Image

from facegraph.gallery import Gallery, describing
from facegraph.images.xmp import Region, read_regions, sidecar_of, write_regions

LEFT, RIGHT = (36, 50, 80, 90), (188, 50, 80, 90)
# How a camera stores an upright picture under each orientation tag.
STORED = {1: lambda p: p, 2: np.fliplr, 3: lambda p: np.rot90(p, 2), 4: np.flipud, 5: np.transpose, 6: np.rot90}
STORED |= {7: lambda p: np.rot90(p, 2).T, 8: lambda p: np.rot90(p, -1)}


@pytest.fixture
def couple(save, side_by_side):
    return save("in/a.png", side_by_side((2, 1), (6, 1)))


def names(gallery, path):
    return [face.name for face in sorted(gallery.stored_photo(path).faces, key=lambda face: face.box)]


def ids(gallery, path):
    return [face.id for face in sorted(gallery.stored_photo(path).faces, key=lambda face: face.box)]


@pytest.mark.parametrize("orientation", STORED)
def test_names_travel_between_galleries_in_every_orientation(gallery, save, side_by_side, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = save("a.jpg", np.ascontiguousarray(STORED[orientation](side_by_side((2, 1), (6, 1)))), exif=exif)
    photo = path.read_bytes()
    gallery.index(path)
    gallery.label(ids(gallery, path)[1], "Zoë <&>")
    assert [sidecar.outcome for _ in range(2) for sidecar in gallery.write_xmp()] == ["written", "unchanged"]
    with Gallery(None) as other:
        other.index(path)
        assert names(other, path) == [None, "Zoë <&>"]
    assert path.read_bytes() == photo


def test_a_new_sidecar_is_read_without_decoding_and_later_changes_are_followed(gallery, couple, decoded):
    gallery.index(couple)
    before = ids(gallery, couple)
    for name in ("Ben", "Benjamin"):
        write_regions(couple, [Region(name, LEFT)])
        assert [result.outcome for result in gallery.index(couple)] == ["updated"]
        assert (names(gallery, couple), ids(gallery, couple)) == ([name, None], before)
    assert decoded == [couple]


def test_corrections_outlast_the_xmp_and_are_written_to_it(gallery, couple):
    write_regions(couple, [Region("Ben", LEFT), Region("Cy", RIGHT)])
    gallery.index(couple)
    left, right = ids(gallery, couple)
    gallery.label(left, "Bo"), gallery.label(right, clear=True)
    sidecar_of(couple).touch()
    gallery.index(couple)
    assert names(gallery, couple) == ["Bo", None]
    before = sidecar_of(couple).read_bytes()
    assert [set(sidecar.removed) for sidecar in gallery.write_xmp(dry_run=True)] == [{"Ben", "Cy"}]
    assert sidecar_of(couple).read_bytes() == before
    list(gallery.write_xmp())
    assert [region.name for region in read_regions(couple)] == ["Bo"]


def test_a_name_from_elsewhere_is_neither_overwritten_unread_nor_taken_over_a_decision(gallery, couple):
    gallery.index(couple)
    gallery.label(ids(gallery, couple)[0], "Ben")
    write_regions(couple, [Region("Other", LEFT)])
    [sidecar] = gallery.write_xmp()
    assert (sidecar.outcome, "Index it again" in sidecar.reason) == ("failed", True)
    [result] = gallery.index(couple)
    assert ("Your decision stays" in result.notices[0], names(gallery, couple)) == (True, ["Ben", None])


def test_a_changed_photo_gets_no_sidecar(gallery, couple, save, side_by_side):
    gallery.index(couple)
    gallery.label(1, "Ben")
    assert list(gallery.write_xmp(under=couple.parent / "elsewhere")) == []
    save("in/a.png", side_by_side((10, 1), (14, 1)))
    assert [sidecar.outcome for sidecar in gallery.write_xmp()] == ["failed"]
    assert not sidecar_of(couple).exists()


def test_a_named_face_that_the_detector_missed_is_added(gallery, couple, monkeypatch):
    monkeypatch.setattr(describing, "faces_on", lambda _: [])
    write_regions(couple, [Region("Ben", LEFT), Region("Nobody", (2, 2, 20, 20))])
    [result] = gallery.index(couple)
    assert (result.faces, names(gallery, couple), "Nobody" in result.notices[0]) == (1, ["Ben"], True)
    assert [result.outcome for result in gallery.index(couple)] == ["unchanged"]


def test_broken_xmp_costs_no_photo(gallery, couple):
    sidecar_of(couple).write_text('<!DOCTYPE x [<!ENTITY a "aaaa">]><x>&a;</x>')
    [result] = gallery.index(couple)
    assert (result.outcome, result.faces, "a.png.xmp" in result.notices[0]) == ("added", 2, True)
