import csv
import io
import shutil
import time

import numpy as np
import pytest
from PIL import Image

from facegraph.errors import ModelError
from facegraph.gallery import Gallery
from facegraph.web import model_change


def get(client, path, **query):
    return client.get(f"/api/{path}", params=query).raise_for_status().json()


def post(client, path, **body):
    return client.post(f"/api/{path}", json=body).raise_for_status().json()


def ids(listing):
    return [item["id"] for item in listing["items"]]


def named(client, name, *stems):
    post(client, "labels", faces=[client.faces[stem][0] for stem in stems], name=name)
    return client.service.gallery.person(name).id


def test_groups_are_split_merged_and_named_and_each_step_is_undone(archive):
    def sizes():
        return [group["size"] for group in get(archive, "groups")["items"]]

    before = sizes()
    assert before == sorted(before, reverse=True)
    assert sum(before) + get(archive, "singles")["total"] == 10
    largest = get(archive, "groups", limit=1)["items"][0]["number"]
    faces = ids(get(archive, f"groups/{largest}/faces"))
    split = post(archive, "groups", faces=faces[:2])
    assert sorted(ids(get(archive, f"groups/{split['group']}/faces"))) == sorted(faces[:2])
    merge = post(archive, "groups/merge", groups=[largest, split["group"]])
    assert sizes() == before
    naming = post(archive, f"groups/{merge['group']}/label", name="Ada")
    assert get(archive, "people") == [{"name": "Ada", "photos": len(faces)}]
    assert get(archive, "status")["last_step"]["id"] == naming["id"]
    assert [post(archive, "undo")["undone"]["id"] for _ in range(3)] == [naming["id"], merge["id"], split["id"]]
    assert (get(archive, "people"), sizes()) == ([], before)


def test_a_suggestions_evidence_and_report_name_the_person_and_no_path(archive):
    ada = named(archive, "Ada", "a1", "a2")
    first = get(archive, "suggestions", person=ada)["items"][0]
    comparison = get(archive, f"faces/{first['id']}/evidence", person=ada)["comparison"]
    assert comparison["score"] == archive.service.gallery.explain(first["id"]).score
    report = archive.get(f"/api/faces/{first['id']}/report").text
    assert "Ada" in report
    assert str(archive.service.folders[0]) not in report


def test_suggestions_are_answered_together(archive):
    ada = named(archive, "Ada", "a1", "a2")
    yes, no, *_ = ids(get(archive, "suggestions"))
    post(archive, "suggestions", confirm=[[yes, ada]], reject=[[no, ada]])
    assert yes in ids(get(archive, f"people/{ada}/faces"))
    assert not {yes, no} & set(ids(get(archive, f"people/{ada}/faces", suggested=True)))


def test_photos_come_by_date_and_by_who_is_in_them(archive):
    ada, ben = named(archive, "Ada", "a1", "a3", "a2", "ab"), named(archive, "Ben", "b1")
    post(archive, "labels", faces=archive.faces["ab"][1:], person=ben)
    assert [face["taken"][:4] for face in get(archive, f"people/{ada}/faces")["items"]] == [
        "2003",
        "2004",
        "2005",
        "2010",
    ]
    assert ids(get(archive, "photos", person=[ada, ben])) == [archive.photos["ab"]]
    last = get(archive, "photos", offset=8, limit=5)
    assert (last["total"], ids(last)) == (9, [archive.photos["ab"]])


def test_a_stale_view_makes_no_person_anew_and_deletes_none_unannounced(archive, upload):
    ada = named(archive, "Ada", "a1")
    assert archive.delete(f"/api/faces/{archive.faces['a1'][0]}", params={"keep_person": True}).is_client_error
    assert archive.faces["a1"][0] in get(archive, f"people/{ada}/erasure")["faces"]
    assert archive.delete(f"/api/people/{ada}").status_code == 204
    assert archive.post("/api/labels", json={"faces": archive.faces["b1"], "person": ada}).status_code == 404
    assert archive.post("/api/people", data={"person": ada}, files={"photo": upload((2, 1))}).status_code == 404
    assert get(archive, "people") == []


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"name": "Ada", "ignore": True},
        {"name": ""},
        {"nmae": "Ada"},
        {"person": 2**63},
        {"faces": [], "clear": True},
    ],
)
def test_a_label_must_be_one_clear_decision(archive, body):
    answer = archive.post("/api/labels", json={"faces": archive.faces["a1"], **body})
    assert (answer.status_code, answer.json()["error"]) == (422, "invalid_input")


def test_a_photo_is_served_by_id(archive, side_by_side):
    photo, pixels = archive.photos["ab"], side_by_side((2, 7), (5, 4))
    shown = Image.open(io.BytesIO(archive.get(f"/api/photos/{photo}/picture").content))
    assert abs(np.asarray(shown.convert("L"), int) - pixels).mean() < 3
    assert get(archive, f"photos/{photo}/size") == {"width": 304, "height": 172}
    assert Image.open(io.BytesIO(archive.get(f"/api/photos/{photo}/picture?side=152").content)).size == (152, 86)


def test_photos_outside_the_named_folders_are_neither_served_nor_marked_nor_given_sidecars(serve, tmp_path, upload):
    inside, outside = tmp_path / "photos", tmp_path / "photos-private"
    for person, file in enumerate((inside / "a.png", inside / "swapped.png", outside / "b.png"), 1):
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(upload((person, 1))[1])
    client = serve(folders=[inside])
    client.service.gallery.index([inside, outside])
    (inside / "swapped.png").unlink()
    (inside / "swapped.png").symlink_to(outside / "b.png")
    client.post("/api/people", data={"name": "Eve"}, files={"photo": (str(inside / "a.png"), upload((9, 1))[1])})
    photos = {client.service.gallery.photo(face).photo for face in range(1, 5)}
    served = [photo for photo in photos if client.get(f"/api/photos/{photo}/picture").status_code != 404]
    assert [get(client, f"photos/{photo}")["file"] for photo in served] == [str(inside / "a.png")]
    for photo in photos - set(served):
        assert not get(client, f"photos/{photo}")["is_served"]
        assert client.post(f"/api/photos/{photo}/faces", json={"box": [5, 5, 50, 50]}).status_code == 404
    for photo in get(client, "photos")["items"]:
        post(client, "labels", faces=[photo["faces"][0]["id"]], name=f"Person {photo['id']}")
    post(client, "xmp")
    assert [file.name for file in outside.iterdir()] == ["b.png"]
    assert "Person" in next(inside.glob("a.*xmp")).read_text()


def test_a_scan_lists_what_it_could_not_read_and_goes_on_after_a_restart(serve, scanned, tmp_path):
    folder = shutil.copytree(scanned[0], tmp_path / "photos", ignore=shutil.ignore_patterns("a*"))
    (folder / "broken.jpg").write_text("no picture")
    first = serve(folders=[folder])
    post(first, "scan")
    post(first, "scan/pause")
    first.service.close()
    second = serve(folders=[folder])
    post(second, "scan")
    second.service.scan.wait()
    assert [entry["file"] for entry in get(second, "scan")["unreadable"]] == [str(folder / "broken.jpg")]
    assert get(second, "status")["counts"]["faces"] == 3


def test_the_revision_follows_other_programs(archive):
    before = get(archive, "status")["revision"]
    assert get(archive, "status")["revision"] == before
    with Gallery(archive.service.gallery_path) as other:
        other.label(archive.faces["a1"], name="Ada")
    assert get(archive, "status")["revision"] != before


def test_the_list_is_a_download(archive):
    named(archive, "Ada", "a1")
    answer = archive.get("/api/export")
    assert answer.headers["content-disposition"].startswith("attachment")
    assert any("Ada" in row for row in csv.reader(io.StringIO(answer.text)))


def test_the_model_says_what_it_downloads_and_a_failed_download_changes_nothing(archive, monkeypatch):
    def offline(name):
        raise ModelError(f"{name}: cannot be fetched.")

    monkeypatch.setattr(model_change, "add_model", offline)
    assert " MB" in get(archive, "status")["model"]["download"]
    assert archive.post("/api/model", json={"name": "/etc/model.onnx"}).status_code == 422
    post(archive, "model", name="mobileface")
    while (model := get(archive, "status")["model"])["changing_to"]:
        time.sleep(0.01)
    assert (model["name"], model["error"]) == ("built-in", "mobileface: cannot be fetched.")
