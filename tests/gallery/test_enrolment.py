import numpy as np
import pytest
from PIL import Image

from facegraph._support.tables import csv_line
from facegraph.errors import InvalidInputError, NoFaceError, SeveralFacesError, UnreadableImageError
from facegraph.gallery import Entry, plan_enrolment


def outcomes(gallery, folder):
    results = gallery.enroll_all(plan_enrolment(folder))
    return {result.file.removeprefix(f"{folder}/"): result.outcome for result in results}


def test_again_skips_by_content_and_adds_new_content(gallery, lay_out, decoded):
    known = lay_out({"known/Ada/1.png": (1, 1), "known/Ada/2.png": (1, 3), "known/Ben.png": (2, 1)}) / "known"
    assert set(outcomes(gallery, known).values()) == {"added"}
    decoded.clear()
    (known / "Ada/2.png").rename(known / "Ada/3.png")
    lay_out({"known/Ben.png": (2, 2)})
    assert outcomes(gallery, known) == {"Ada/1.png": "unchanged", "Ada/3.png": "unchanged", "Ben.png": "added"}
    assert decoded == [known / "Ben.png"]
    assert gallery.photo_counts() == {"Ada": 2, "Ben": 2}
    assert gallery.photos("Ada")[1].file == str(known / "Ada/3.png")


def test_a_reused_file_name_loses_no_face_and_a_stranger_is_noticed(gallery, lay_out):
    results = [
        gallery.enroll("Ada", lay_out({"capture.png": face}) / "capture.png") for face in ((2, 1), (2, 4), (10, 1))
    ]
    assert [result.outcome for result in results] == ["added"] * 3
    assert gallery.photo_counts() == {"Ada": 3}
    assert "does not look like" in results[2].notices[0]


def test_a_retouched_file_replaces_its_face_and_other_metadata_changes_nothing(gallery, save, side_by_side):
    pixels = side_by_side((2, 1))
    first = gallery.enroll("Ada", save("a.jpg", pixels, quality=95))
    again = [gallery.enroll("Ada", save(f"{n}.jpg", pixels, quality=95, comment=str(n))) for n in range(3)]
    assert {(result.outcome, result.id) for result in again} == {("unchanged", first.id)}
    assert gallery.enroll("Ada", save("a.jpg", pixels, quality=90)).outcome == "replaced"
    assert gallery.photo_counts() == {"Ada": 1}


def test_a_removed_face_stays_out_until_it_is_enrolled_alone(gallery, lay_out):
    known = lay_out({"known/Ada/1.png": (2, 1), "known/Ada/2.png": (10, 1), "known/Ben.png": (6, 1)}) / "known"
    outcomes(gallery, known)
    gallery.remove(gallery.photos("Ada")[1].id)
    assert outcomes(gallery, known)["Ada/2.png"] == "skipped"
    assert gallery.enroll("Ada", known / "Ada/2.png").outcome == "added"


def test_a_face_is_stored_once_whichever_way_it_comes(gallery, lay_out):
    root = lay_out({"in/a.png": (2, 1), "in/b.png": (6, 1)}) / "in"
    ada = gallery.enroll("Ada", root / "a.png").id
    gallery.index(root)
    ben = gallery.enroll("Ben", root / "b.png").id
    assert [[face.id for face in photo.faces] for photo in gallery.together()] == [[ada], [ben]]
    assert gallery.enroll("Cy", root / "b.png", move=True).id == ben
    assert gallery.people() == ["Ada", "Cy"]
    gallery.enroll("Di", root / "a.png")
    gallery.rename("Di", "Ada", merge=True)
    assert gallery.photo_counts() == {"Ada": 1, "Cy": 1}


def test_renumbered_files_lose_no_photo(gallery, lay_out):
    known = lay_out({"known/Ada/1.png": (1, 1), "known/Ada/2.png": (1, 3)}) / "known"
    outcomes(gallery, known)
    before = {photo.digest for photo in gallery.photos("Ada")}
    lay_out({"known/Ada/1.png": (1, 7), "known/Ada/2.png": (1, 1), "known/Ada/3.png": (1, 3)})
    outcomes(gallery, known)
    assert before < {photo.digest for photo in gallery.photos("Ada")}


def test_uploads_of_one_file_name_do_not_replace_each_other(gallery, lay_out):
    for photo in (1, 3):
        with (lay_out({"image.png": (1, photo)}) / "image.png").open("rb") as upload:
            assert gallery.enroll("Ada", upload).outcome == "added"
    assert gallery.photo_counts() == {"Ada": 2}


def test_bad_files_are_reported_and_keep_the_old_face(gallery, lay_out):
    known = lay_out({"known/Ada/1.png": (1, 1), "known/Ben/1.png": (2, 1)}) / "known"
    outcomes(gallery, known)
    (known / "Ada/1.png").write_bytes(b"broken")
    Image.new("L", (200, 200)).save(known / "Ben/2.png")
    assert outcomes(gallery, known) == {"Ada/1.png": "failed", "Ben/1.png": "unchanged", "Ben/2.png": "skipped"}
    with pytest.raises(UnreadableImageError, match=r"1\.png"):
        gallery.enroll("Cy", known / "Ada/1.png")
    with pytest.raises(NoFaceError):
        gallery.enroll("Cy", known / "Ben/2.png")
    assert gallery.photo_counts() == {"Ada": 1, "Ben": 1}


def test_other_photos_resolve_a_group_photo_in_any_order(gallery, lay_out, side_by_side):
    known = lay_out({"known/Ben/2.png": (2, 1), "known/Cy/2.png": (9, 1), "known/Di/.keep": (1, 1)}) / "known"
    for name in ("Ben", "Cy", "Di"):
        Image.fromarray(side_by_side((1, 1), (2, 2), (3, 1))).save(known / name / "1.png")
    results = {result.name: result for result in gallery.enroll_all(plan_enrolment(known))}
    assert gallery.photo(results["Ben"].id).box.left // 152 == 1
    assert "none matches" in results["Cy"].reason
    assert "no other photo" in results["Di"].reason
    with pytest.raises(SeveralFacesError, match="--face"):
        gallery.enroll("Di", known / "Di/1.png")
    assert gallery.photo(gallery.enroll("Di", known / "Di/1.png", face=3).id).number == 3


def test_a_dominant_face_is_used_unless_a_smaller_one_matches(gallery, side_by_side, orl_face):
    large = side_by_side((1, 1)).repeat(2, 0).repeat(2, 1)
    photo = np.hstack([large, np.pad(side_by_side((2, 2)), ((86, 86), (0, 0)), "edge")])
    assert "the largest was used" in gallery.enroll("Ada", photo).notices[0]
    gallery.enroll("Ben", orl_face(2, 1))
    assert gallery.photo(gallery.enroll("Ben", photo).id).number == 2


def test_warnings_about_names(gallery, orl_face):
    assert gallery.enroll("Ben", orl_face(2, 1)).notices == ()
    assert gallery.enroll("Ben", orl_face(2, 2)).notices == ()
    assert 'also matches "Ben"' in gallery.enroll("Eve", orl_face(2, 3)).notices[0]
    assert "does not look like" in gallery.enroll("Ben", orl_face(10, 1)).notices[0]


ADA, ADA_TOO, BEN = (2, 1), (2, 2), (10, 1)


@pytest.mark.parametrize(
    ("files", "given", "names"),
    [
        ({"known/Ada/1.png": ADA, "known/Ada/trip/2.png": ADA_TOO, "known/Ben.png": BEN}, "known", "Ada Ada Ben"),
        ({"known/Ada/1.png": ADA, "known/Ada/IMG_0042.PNG": ADA_TOO}, "known/Ada", "Ada Ada"),
        ({"Ada/Ada_0001.png": ADA, "Ada/Screenshot 2024-01-02 at 1.png": ADA_TOO}, "Ada", "Ada Ada"),
        ({"known/Ada/1.png": ADA}, "known/Ada/1.png", "Ada"),
        ({"known/Ada.png": ADA}, "known/Ada.png", "Ada"),
        ({"Choir/Ada.png": ADA, "Choir/Ada (2).png": ADA_TOO, "Choir/Ben.png": BEN}, "Choir", "Ada Ada Ben"),
        ({"people/s1/1.png": ADA, "people/1002/1.png": BEN}, "people", "1002 s1"),
        ({"known/李明.png": ADA, "known/=x.png": BEN}, "known", "=x 李明"),
        ({"known/1001.png": ADA, "known/1001_2.png": ADA_TOO, "known/E1002.png": BEN}, "known", "1001 1001 E1002"),
        ({"Acme/1001.png": ADA, "Acme/1002.png": BEN}, "Acme", "1001 1002"),
        ({"Ada/1001.png": ADA, "Ada/1002.png": ADA_TOO}, "Ada", "Ada Ada"),
        ({"known/1001.png": ADA, "known/1002.png": ADA_TOO}, "known", None),
        ({"known/20190704.png": ADA, "known/20200101.png": BEN}, "known", None),
        ({"Ada/beach.png": ADA, "Ada/party.png": ADA_TOO}, "Ada", None),
        ({"Ada/beach.png": ADA}, "Ada", None),
        ({"Ada/trip/1.png": ADA, "Ada/work/1.png": ADA_TOO}, "Ada", None),
        ({"ada/2019/1.png": ADA, "ada/2020-05 Rome/1.png": ADA_TOO}, "ada", None),
        ({"Choir/1.png": ADA, "Choir/2.png": BEN}, "Choir", None),
        ({"Downloads/IMG_0042.png": ADA}, "Downloads", None),
        ({"project/IMG_0042.png": ADA}, "project/IMG_0042.png", None),
        ({"known/Ada/1.png": ADA, "known/DSC01234.png": BEN}, "known", None),
        ({"known/guest_1.png": ADA, "known/guest_2.png": BEN}, "known", None),
        ({"all/known/Ada/1.png": ADA, "all/known/Ben/1.png": BEN, "all/Cy/1.png": (6, 1)}, "all", None),
    ],
)
def test_the_naming_rule(lay_out, files, given, names):
    path = lay_out(files) / given
    if names is None:
        with pytest.raises(InvalidInputError, match=r"--name|several people"):
            plan_enrolment(path)
        assert {entry.name for entry in plan_enrolment(path, "Ada")} == {"Ada"}
    else:
        assert sorted(entry.name for entry in plan_enrolment(path)) == names.split()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('name,file\n"Zoë, Jr",in/1.png\n=Ben,in/2.png\n', "utf-8"),
        ("Our people\r\n\r\nPhoto;Notes;Full Name\r\nin\\1.png;;Zoë, Jr\r\n;;\r\nin\\2.png;x;'=Ben\r\n", "utf-8-sig"),
        ("NAME\tPATH\r\nZoë, Jr\tin/1.png\r\n=Ben\tin/2.png", "utf-16"),
        ('cluster,name,file\n1,"Zoë, Jr",in/1.png\n2,,in/2.png\n2,=Ben,in/2.png\n3,,in/3.png\n', "utf-8"),
    ],
)
def test_lists_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "List.CSV").write_bytes(text.encode(encoding))
    expected = [Entry("Zoë, Jr", tmp_path / "in/1.png"), Entry("=Ben", tmp_path / "in/2.png")]
    assert plan_enrolment(tmp_path / "List.CSV") == expected


@pytest.mark.parametrize("rows", ["1,Ada,,", "1,Ada,a.png,first", ",,a.png,", "1,,c.png,\n1,A,a.png,\n1,B,b.png,"])
def test_a_faulty_row_is_named(tmp_path, rows):
    (tmp_path / "list.csv").write_text(f"cluster,name,file,face\n{rows}\n")
    with pytest.raises(InvalidInputError, match="line 2"):
        plan_enrolment(tmp_path / "list.csv")


def test_csv_cells_cannot_be_formulas_and_read_back_unchanged(tmp_path):
    names = ["=1+1", "'=quoted", "'t Hart", "+x"]
    (tmp_path / "list.csv").write_text("\n".join(csv_line([name, "file"]) for name in ["name", *names]))
    assert [entry.name for entry in plan_enrolment(tmp_path / "list.csv")] == names
