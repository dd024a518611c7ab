import io
import sys

import numpy as np
import pillow_jxl
import pytest
import tifffile
from pictures import COLOUR, GREY, STORED, error, saved, saved_turned
from PIL import Image

from facegraph import UnreadableImageError
from facegraph.images import read_image, read_pages
from facegraph.images.headers import read_header


def dng(upright, orientation):
    """A Bayer mosaic in linear light behind a thumbnail, as cameras write it."""
    linear = (STORED[orientation](upright) / 255) ** 2.2 * 65535
    rows, columns = np.indices(linear.shape[:2])
    mosaic = linear[rows, columns, rows % 2 + columns % 2].astype(np.uint16)
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        main = [(50706, "B", 4, (1, 4, 0, 0)), (274, "H", 1, orientation), (50728, "2I", 3, (1, 1) * 3)]
        writer.write(np.zeros((8, 8, 3), np.uint8), subfiletype=1, subifds=1, extratags=main)
        writer.write(mosaic, photometric=32803, extratags=[(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))])
    return file.getvalue()


@pytest.mark.parametrize("orientation", STORED)
def test_a_raw_file_is_developed_upright_and_not_taken_for_its_thumbnail(orientation):
    page = next(read_pages(dng(COLOUR, orientation)))
    assert page.size == (128, 96)
    for factor in (2, 1):
        assert np.corrcoef(page.pixels(factor).ravel(), COLOUR[::factor, ::factor].ravel())[0, 1] > 0.9


@pytest.mark.parametrize("size", [(128, 96), (61, 45), (40, 64)])
@pytest.mark.parametrize("use_container", [False, True])
def test_jpeg_xl(size, use_container, monkeypatch):
    picture = COLOUR[: size[1], : size[0]]
    data = saved(picture, "JXL", lossless=True, effort=1, use_container=use_container)
    monkeypatch.setattr("facegraph.images.limits.MAX_PIXELS", size[0] * size[1])
    assert error(read_image(data), picture) == 0
    monkeypatch.setattr("facegraph.images.limits.MAX_PIXELS", size[0] * size[1] - 1)
    monkeypatch.setattr(pillow_jxl, "Decoder", None)
    with pytest.raises(UnreadableImageError, match="over the limit"):
        read_image(data)


def test_a_jpeg_packed_as_jpeg_xl_is_turned_once(tmp_path):
    (tmp_path / "a.jpg").write_bytes(saved_turned(COLOUR, "JPEG", 6))
    with Image.open(tmp_path / "a.jpg") as image:
        image.save(tmp_path / "a.jxl", lossless_jpeg=True)
    assert error(read_image(tmp_path / "a.jxl"), read_image(tmp_path / "a.jpg")) == 0
    assert read_header(tmp_path / "a.jxl").size == (128, 96)


@pytest.mark.parametrize("dpi", [72, 300])
def test_a_scanned_pdf_gives_each_page_at_the_scans_resolution(dpi):
    data = saved(COLOUR, "PDF", save_all=True, append_images=[Image.fromarray(GREY[:50])], resolution=dpi, quality=95)
    first, second = read_pages(data)
    assert (first.page, second.page) == (1, 2)
    assert max(error(first.pixels(), COLOUR), error(second.pixels(), GREY[:50])) < 5


@pytest.mark.parametrize(
    ("data", "module"),
    [(dng(COLOUR, 1), "rawpy"), (b"%PDF-1.4", "pypdfium2"), (b"\xff\x0a", "pillow_jxl")],
    ids=range(3),
)
def test_a_missing_extra_is_named(data, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UnreadableImageError, match="'formats' extra"):
        read_image(data)
