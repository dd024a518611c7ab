import hashlib
import io
import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from pictures import COLOUR, GREY, STORED, error, saved, saved_turned
from PIL import Image
from sample_photos import portrait

from facegraph import UnreadableImageError
from facegraph.errors import DamagedImageWarning
from facegraph.images import read_image, read_pages


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "GIF", "BMP", "PPM", "JPEG2000"])
def test_formats_are_known_by_content(kind, tmp_path):
    path = tmp_path / "zoë's [1] 写真.TXT"
    path.write_bytes(saved(COLOUR, kind, quality=95) if kind != "TIFF" else saved(COLOUR, kind))
    assert error(read_image(path), COLOUR) < 5


def test_an_mpo_gives_its_main_picture():
    data = saved(COLOUR, "MPO", save_all=True, append_images=[Image.new("RGB", (40, 30))], quality=95)
    assert error(read_image(data), COLOUR) < 5


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", STORED)
def test_orientations(kind, orientation):
    data = saved_turned(COLOUR, kind, orientation)
    assert next(read_pages(data)).size == (128, 96)
    assert error(read_image(data), COLOUR) < 9
    assert error(read_image(Image.open(io.BytesIO(data))), COLOUR) < 9


@pytest.mark.parametrize(
    ("mode", "kind"), [("L", "PPM"), ("P", "PNG"), ("CMYK", "JPEG"), ("CMYK", "TIFF"), ("LA", "PNG")]
)
def test_colour_modes(mode, kind):
    expected = GREY if mode.startswith("L") else COLOUR
    assert error(read_image(saved(Image.fromarray(COLOUR).quantize().convert(mode), kind)), expected) < 8


def test_transparent_pixels_become_white():
    rgba = np.array([[[0, 10, 20, 0], [0, 10, 20, 255], [0, 0, 0, 128]]], np.uint8)
    for source in (rgba, saved(rgba, "PNG")):
        assert read_image(source).tolist() == [[[255, 255, 255], [0, 10, 20], [127, 127, 127]]]


@pytest.mark.parametrize(("gain", "offset"), [(257, 0), (16, 0), (4, 0), (1, 0), (12, 30000)])
@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("picture", [GREY, COLOUR], ids=["grey", "colour"])
def test_16_bit_scans_in_any_part_of_the_range(picture, suffix, gain, offset):
    deep = picture.astype(np.uint16) * gain + offset
    data = cv2.imencode(suffix, deep[..., ::-1] if deep.ndim == 3 else deep)[1].tobytes()
    assert error(read_image(data), picture) < (8 if offset else 1)


@pytest.mark.parametrize("orientation", [3, 6])
def test_16_bit_colour_is_turned_upright_once(orientation):
    deep, file, exif = STORED[orientation](COLOUR).astype(np.uint16) * 16, io.BytesIO(), Image.Exif()
    tifffile.imwrite(file, deep, photometric="rgb", extratags=[(274, "H", 1, orientation)])
    assert error(read_image(file), COLOUR) < 1
    exif[274] = orientation
    png = cv2.imencode(".png", deep[..., ::-1])[1].tobytes()
    assert error(read_image(png[:33] + png_chunk(b"eXIf", exif.tobytes()[6:]) + png[33:]), COLOUR) < 1


@pytest.mark.parametrize(
    "source",
    [COLOUR, COLOUR / 255, COLOUR.astype("f4"), COLOUR.astype(int), np.asfortranarray(COLOUR), Image.fromarray(COLOUR)],
)
def test_pixels_in_memory(source):
    assert error(read_image(source), COLOUR) == 0


def test_a_file_object_is_read_whole_and_left_open():
    file = io.BytesIO()
    Image.fromarray(COLOUR).save(file, "PNG")
    assert next(read_pages(file)).sha256 == hashlib.sha256(file.getvalue()).hexdigest()
    assert error(read_image(file), COLOUR) == 0


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("layout", [{"rowsperstrip": 20}, {"tile": (64, 48)}], ids=["strips", "tiles"])
@pytest.mark.parametrize("planar", [False, True])
def test_12_bit_tiffs_in_every_layout(planar, layout, byteorder, compression):
    deep, file = COLOUR.astype(np.uint16) * 16, io.BytesIO()
    options = {"planarconfig": "separate" if planar else "contig", "predictor": bool(compression), **layout}
    stored = deep.transpose(2, 0, 1) if planar else deep
    tifffile.imwrite(file, stored, photometric="rgb", byteorder=byteorder, compression=compression, **options)
    assert error(read_image(file), COLOUR) < 1


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("stored", [~GREY, ~(GREY.astype("<u2") * 257), ~(GREY.astype("u2") * 257).astype(">u2")])
def test_white_is_zero(stored, compression):
    file = io.BytesIO()
    tifffile.imwrite(file, stored, photometric="miniswhite", compression=compression)
    assert error(read_image(file), GREY) < 1


def test_no_page_of_a_tiff_is_lost():
    data = saved(COLOUR, "TIFF", save_all=True, append_images=[Image.fromarray(GREY[:50])])
    first, second = read_pages(data)
    assert (first.page, second.page) == (1, 2)
    assert error(first.pixels(), COLOUR) == error(second.pixels(), GREY[:50]) == 0
    with pytest.raises(UnreadableImageError, match="several pages"):
        read_image(data)


@pytest.mark.parametrize("factor", [2, 4, 8, 16])
def test_reduced_jpeg_decoding_matches_a_resize(factor):
    page = next(read_pages(saved(portrait()[:, :500], "JPEG", quality=95)))
    expected = cv2.resize(portrait()[:, :500], (-(-500 // factor), 512 // factor), interpolation=cv2.INTER_AREA)
    assert error(page.pixels(factor), expected) < 8


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"hello", "not a picture"),
        (saved(COLOUR, "JPEG")[:1200], "cut off, and most"),
        (saved(COLOUR, "JPEG", progressive=True)[:500], "cut off, and most"),
        (saved(COLOUR, "JPEG")[:300], "cut off"),
        (saved(COLOUR, "HEIF")[:900], r"damaged or cut off\. Copy"),
        (saved(Image.new("L", (70_000, 1)), "PNG"), "65,535 pixels a side"),
        (b"\0\0\0\x18ftypmp42", "is a film"),
        (b"\xff\x0a\xfe\xff\xff\xff\x02", "250 megapixels"),
        (saved(COLOUR, "PNG")[:2000], "cut off"),
        (b"P5 20000 13000 255 ", "250 megapixels"),
        (b"P5 60000 60000 255 ", "250 megapixels"),
    ],
    ids=range(12),
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_bad_files_are_named_with_the_cause(data, cause, tmp_path):
    (tmp_path / "bad.jpg").write_bytes(data)
    with pytest.raises(UnreadableImageError, match=f"bad.jpg: .*{cause}"):
        read_image(tmp_path / "bad.jpg")


@pytest.mark.parametrize(
    "source",
    [None, 3, "no/such.jpg", ".", "a\0b", io.StringIO("x"), np.zeros(3), np.zeros((3, 9, 9)), np.full((9, 9), np.nan)],
)
def test_other_things_are_refused(source):
    with pytest.raises(UnreadableImageError):
        read_image(source)


def test_lack_of_memory_is_called_that(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    data = saved(COLOUR, "PNG")
    monkeypatch.setattr("PIL.ImageFile.ImageFile.load_prepare", exhausted)
    with pytest.raises(UnreadableImageError, match="not enough memory"):
        read_image(data)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("field", [(282, 2, 3, b"72"), (296, 2, 2, b"2"), (34665, 4, 1, b"\xff\xff")])
def test_a_mistyped_exif_field_costs_neither_photo_nor_orientation(kind, field):
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + struct.pack("<HHIIHHI4sI", 274, 3, 1, 6, *field, 0)
    assert error(read_image(saved(np.ascontiguousarray(STORED[6](COLOUR)), kind, exif=exif)), COLOUR) < 9


def test_damaged_metadata_blocks_are_passed_over():
    jpeg, png = saved(COLOUR, "JPEG", quality=95), saved(COLOUR, "PNG")
    blocks = [b"\xff\xe1\0\x10Exif\0\0XX\0*\0\0\0\x08", b"\xff\xe0\0\x07JFIF\0", b"\xff\xe2\0\x0eICC_PROFILE\0"]
    chunks = [png_chunk(b"tEXt", b"a\0b")[:-1] + b"?", png_chunk(b"zTXt", b"a\0\0" + zlib.compress(bytes(5_000_000)))]
    for data in [*(jpeg[:2] + block + jpeg[2:] for block in blocks), *(png[:33] + c + png[33:] for c in chunks)]:
        assert error(read_image(data), COLOUR) < 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}], ids=str)
@pytest.mark.parametrize("tail", [b"", b"\0\0\0\x18ftypmp42" + np.random.default_rng(0).bytes(9000)], ids=len)
def test_a_jpeg_without_its_end_mark_is_whole(options, tail):
    whole = saved(COLOUR, "JPEG", **options)
    assert error(read_image(whole[:-2] + tail), read_image(whole)) < 0.1
    assert error(read_image(whole + tail), read_image(whole)) == 0


@pytest.mark.parametrize(
    ("mode", "progressive", "padding", "lost"),
    [
        ("RGB", False, 0, r"[12]\d%"),
        ("RGB", False, 9000, r"[12]\d%"),
        ("CMYK", False, 0, "%"),
        ("L", True, 0, "detail"),
    ],
)
def test_a_jpeg_that_lacks_pixels_is_used_with_a_notice(mode, progressive, padding, lost):
    whole = saved(Image.fromarray(portrait()).convert(mode), "JPEG", progressive=progressive)
    page = next(read_pages(whole[: len(whole) * 85 // 100] + bytes(padding)))
    with pytest.warns(DamagedImageWarning, match=lost) as caught:
        page.pixels(4)
        assert error(page.pixels()[:300], read_image(whole)[:300]) < 3
    assert [str(warning.message) for warning in caught] == [page.notice]


def test_a_jpeg_of_endless_passes_is_refused():
    whole = saved(COLOUR, "JPEG", progressive=True)
    last_pass = b"\xff\xfe\0\2" + whole[whole.rindex(b"\xff\xda") : -2]
    with pytest.raises(UnreadableImageError, match="passes"):
        read_image(whole[:-2] + 200 * last_pass + whole[-2:])


def test_our_limit_applies_not_pillows(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert error(read_image(saved(COLOUR, "TIFF")), COLOUR) == 0
    assert Image.MAX_IMAGE_PIXELS == 100


SMALL_FILES = [saved(COLOUR[:16, :16], kind) for kind in ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF")]


@given(st.sampled_from(SMALL_FILES), st.floats(0, 0.999), st.integers(0, 255))
def test_a_damaged_byte_gives_pixels_or_our_error(data, place, value):
    damaged = bytearray(data)
    damaged[int(place * len(data))] = value
    try:
        assert read_image(damaged).shape[2] == 3
    except UnreadableImageError as problem:
        assert str(problem).startswith("<bytearray>: ")
