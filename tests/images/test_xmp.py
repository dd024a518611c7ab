"""exiftool is the oracle for the XML, and a white patch in the stored pixels for the geometry."""

import json
import os
import shutil
import subprocess
from datetime import datetime

import numpy as np
import pytest
from pictures import COLOUR, STORED, saved, saved_turned
from PIL import Image

from facegraph import InvalidInputError
from facegraph.images.metadata import date_taken
from facegraph.images.xmp import Region, best_region, read_regions, sidecar_of, write_regions

ADA, BOB = Region("Zoë <Ada> & 写真", (16, 8, 32, 24)), Region("Bob", (80, 50, 30, 30))
RDF = '<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{}</r:RDF></x:xmpmeta>'
# With attributes and nested descriptions, as Lightroom writes it, but under unusual prefixes.
LIGHTROOM = RDF.format("""<!-- a remark -->
<r:Description r:about="" xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/" xmp:Rating="4"
  xmlns:a="http://ns.adobe.com/xmp/sType/Area#" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="two&#xA;lines">
<m:Regions r:parseType="Resource"><m:RegionList><r:Seq>
  <r:li><r:Description m:Name="Bob" m:Type="Face"><m:Area a:x="0.75" a:y="0.75" a:w="0.25" a:h="0.25"/></r:Description></r:li>
  <r:li><r:Description m:Name="Eve" m:Type="Face"><m:Area a:x="0.25" a:y="0.2" a:w="0.3" a:h="0.3"/></r:Description></r:li>
  <r:li><r:Description m:Name="Rex" m:Type="Pet"><m:Area a:x="0.25" a:y="0.2" a:w="0.25" a:h="0.25"/></r:Description></r:li>
  <r:li><r:Description m:Type="Face"><m:Area a:x="0.1" a:y="0.9" a:w="0.1" a:h="0.1"/></r:Description></r:li>
  <r:li><r:Description m:Name="Lost" m:Type="Face"><m:Area a:x="NaN" a:y="0.5" a:w="0.1" a:h="x"/></r:Description></r:li>
</r:Seq></m:RegionList></m:Regions></r:Description>""")  # noqa: E501


@pytest.fixture(scope="module")
def exiftool():
    """exiftool(arguments, more arguments, ...) runs each list as a command of one process."""
    if not shutil.which("exiftool") and not os.environ.get("FACEGRAPH_REQUIRE_EXIFTOOL"):
        pytest.skip("exiftool is not installed")

    def run(*commands):
        lines = "\n-execute\n".join("\n".join(map(str, ["-q", *command])) for command in commands)
        return subprocess.run(["exiftool", "-@", "-"], input=lines.encode(), capture_output=True, check=True).stdout

    return run


@pytest.fixture
def photo(tmp_path):
    (tmp_path / "a.jpg").write_bytes(saved(COLOUR, "JPEG"))
    return tmp_path / "a.jpg"


def stored_place(orientation):
    """Ada's left, top, width and height, as fractions of the stored picture."""
    patch = np.zeros((96, 128), bool)
    patch[8:32, 16:48] = True
    stored = STORED[orientation](patch)
    places = np.argwhere(stored)[:, ::-1]
    return (np.r_[places.min(0), np.ptp(places, axis=0) + 1] / (stored.shape[::-1] * 2)).tolist()


def assert_regions(found, expected):
    assert [region.name for region in found] == [region.name for region in expected]
    assert np.allclose([region.box for region in found], [region.box for region in expected], atol=0.01)


def test_regions_are_read_in_all_orientations(exiftool, tmp_path):
    commands, photos = [], []
    for orientation in STORED:
        left, top, width, height = stored_place(orientation)
        area = f"{{X={left + width / 2},Y={top + height / 2},W={width},H={height},Unit=normalized}}"
        mwg = f"-RegionInfo={{RegionList=[{{Area={area},Name={ADA.name},Type=Face}}]}}"
        rectangle = f"{left}|, {top}|, {width}|, {height}"
        microsoft = f"-RegionInfoMP={{Regions=[{{Rectangle={rectangle},PersonDisplayName={ADA.name}}}]}}"
        ways = [("jpeg", [microsoft], ""), ("jpeg", [mwg, microsoft], ""), ("jpeg", [mwg], ".xmp")]
        ways += [(kind, [mwg], "") for kind in ("jpeg", "png", "tiff", "webp", "heif", "avif")]
        for kind, tags, sidecar in ways:
            photos.append(tmp_path / f"{len(photos)}-{orientation}.{kind}")
            photos[-1].write_bytes(saved_turned(COLOUR, kind, orientation, **({"speed": 10} if kind == "avif" else {})))
            commands.append([*tags, f"{photos[-1]}{sidecar}"])
    exiftool(*commands)
    for path in photos:
        assert_regions(read_regions(path), [ADA])


def test_regions_are_written_in_all_orientations(exiftool, tmp_path):
    for orientation in STORED:
        path = tmp_path / f"{orientation}.jpg"
        path.write_bytes(content := saved_turned(COLOUR, "JPEG", orientation))
        assert write_regions(path, [ADA])[:2] == (tmp_path / f"{orientation}.jpg.xmp", True)
        assert path.read_bytes() == content
    written = json.loads(exiftool(["-j", "-struct", "-validate", "-all", *sorted(tmp_path.glob("*.xmp"))]))
    for orientation, tags in zip(STORED, written, strict=True):
        (region,), size = tags["RegionInfo"]["RegionList"], tags["RegionInfo"]["AppliedToDimensions"]
        x, y, width, height = (float(region["Area"][key]) for key in "XYWH")
        assert [x - width / 2, y - height / 2, width, height] == pytest.approx(stored_place(orientation), abs=1e-5)
        assert (region["Name"], region["Type"], tags["Validate"]) == (ADA.name, "Face", "OK")
        assert (size["H"], size["W"]) == STORED[orientation](COLOUR).shape[:2]


def test_all_else_in_a_sidecar_is_kept(exiftool, photo):
    (sidecar := photo.with_suffix(".xmp")).write_text(LIGHTROOM)
    sidecar.chmod(0o664)
    assert [region.name for region in read_regions(photo)] == ["Bob", "Eve"]
    assert write_regions(photo, [ADA, BOB], dry_run=True).changed
    assert sidecar.read_text() == LIGHTROOM
    assert [region.name for region in write_regions(photo, [ADA, BOB]).removed] == ["Eve"]
    (tags,) = json.loads(exiftool(["-j", sidecar]))
    assert (tags["Rating"], tags["Label"], tags["RegionName"]) == (4, "two\nlines", ["Bob", "Rex", "Lost", ADA.name])
    assert len(tags["RegionType"]) == 5
    assert "<!-- a remark -->" in (text := sidecar.read_text())
    assert 'xmp:Label="two&#xA;lines"' in text
    assert sidecar.stat().st_mode & 0o777 == 0o664
    assert not write_regions(photo, [ADA, BOB], outdated=[BOB._replace(name="Other")]).changed
    write_regions(photo, [], outdated=[BOB])
    assert_regions(read_regions(photo), [ADA])


def test_a_new_sidecar_hides_none_of_the_photos_names(photo):
    photo.write_bytes(saved(COLOUR, "JPEG", xmp=LIGHTROOM.encode()))
    assert not write_regions(photo, []).changed
    assert not sidecar_of(photo).exists()
    write_regions(photo, [ADA])
    assert [region.name for region in read_regions(photo)] == ["Bob", ADA.name]


def test_a_corrected_name_leaves_microsofts_list_too(exiftool, photo):
    place = "0.125|, 0.08|, 0.25|, 0.25"
    exiftool([f"-RegionInfoMP={{Regions=[{{Rectangle={place},PersonDisplayName=Eve}}]}}", sidecar_of(photo)])
    write_regions(photo, [ADA])
    (tags,) = json.loads(exiftool(["-j", sidecar_of(photo)]))
    assert tags["RegionName"] == tags["RegionPersonDisplayName"] == ADA.name


def test_regions_beyond_a_jpegs_first_64_kb_of_xmp(exiftool, photo):
    faces = ",".join(f"{{Area={{X=0.5,Y=0.5,W=0.1,H=0.1}},Name=P{number},Type=Face}}" for number in range(400))
    exiftool([f"-RegionInfo={{RegionList=[{faces}]}}", photo])
    assert b"xmp/extension" in photo.read_bytes()
    assert len(read_regions(photo)) == 400


def test_a_short_sidecar_name_is_used_only_where_it_is_this_photos(photo):
    assert sidecar_of(photo.with_suffix(".NEF")).name == "a.xmp"
    photo.with_suffix(".xmp").touch()
    assert sidecar_of(photo).name == "a.xmp"
    photo.with_suffix(".PNG").touch()
    assert sidecar_of(photo).name == "a.jpg.xmp"


LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f'<!DOCTYPE x [<!ENTITY e0 "ha">{LAUGHS}]>' + RDF.format("&e9;"), "entities"),
        ('<!DOCTYPE x [<!ENTITY e SYSTEM "a.jpg">]>' + RDF.format("&e;"), "entities"),
        (RDF.format("<a>" * 5000 + "</a>" * 5000), "nested"),
        (RDF.format("<a/>" * 200_000), "over the limit"),
        (LIGHTROOM[:-40], "not well-formed"),
        ("<notes/>", "no RDF"),
    ],
    ids=range(6),
)
def test_hostile_or_broken_xml_is_refused_and_left_as_it_is(text, cause, photo):
    sidecar_of(photo).write_text(text)
    for action in (read_regions, lambda path: write_regions(path, [ADA])):
        with pytest.raises(InvalidInputError, match=f"a.jpg.xmp: .*{cause}"):
            action(photo)
    assert sidecar_of(photo).read_text() == text
    assert date_taken(photo) is None


def test_a_region_with_all_the_hair_matches_the_face_and_not_its_neighbour():
    head = Region("Ada", (80, 60, 90, 110))
    assert best_region((100, 100, 50, 60), [BOB, head]) == head
    assert best_region((155, 100, 50, 60), [BOB, head]) is None


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "HEIF"])
def test_the_date_is_the_cameras_until_a_sidecar_corrects_it(kind, photo):
    exif = Image.Exif()
    exif[306] = "2020:01:01 00:00:00"  # when the file was last changed
    photo.write_bytes(saved(COLOUR, kind, exif=exif.tobytes()))
    assert date_taken(photo) is None
    exif.get_ifd(34665).update({36867: "0000:00:00 00:00:00", 36868: "2009:08:07 06:05:04"})
    photo.write_bytes(saved(COLOUR, kind, exif=exif.tobytes()))
    assert date_taken(photo) == datetime(2009, 8, 7, 6, 5, 4)
    corrected = '<r:Description xmlns:p="http://ns.adobe.com/photoshop/1.0/" p:DateCreated="1931-05"/>'
    sidecar_of(photo).write_text(RDF.format(corrected))
    assert date_taken(photo) == datetime(1931, 5, 1)
