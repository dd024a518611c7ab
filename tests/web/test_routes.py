import base64
import dataclasses
import io
import json
import os

import numpy as np
import pytest
from PIL import Image
from sample_photos import orl

import facegraph
from facegraph.methods import get_method

ODD_NAMES = ["<b>Ada</b>", "..", "a/b?c=d&e#f%20", "=1+1", 'Zoë "李" O\'Neil', "line\r\nSet-Cookie: x"]


def pixels_of(data_url):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2]))))


def enrol(client, name, photo, **fields):
    return client.post("/api/people", data={"name": name, **fields}, files={"photo": photo}).raise_for_status().json()


def test_compare_answers_with_the_command_lines_json(client, upload, run, tmp_path):
    files = {"a": upload((1, 1), "a.png"), "b": upload((1, 3), "b.jpg")}
    for name, data in files.values():
        (tmp_path / name).write_bytes(data)
    printed = run("compare", "a.png", "b.jpg", "--json", cwd=tmp_path).stdout
    assert client.post("/api/compare", files=files).json() == json.loads(printed)


def test_compare_passes_its_settings_on(client, upload, side_by_side):
    files = {"a": upload(side_by_side((1, 1), (2, 1))), "b": upload((2, 2))}
    settings = {"method": "cliques", "fmr": 0.01, "face_a": 2}
    expected = facegraph.compare(files["a"][1], files["b"][1], **settings)
    answer = client.post("/api/compare", files=files, data=settings).json()
    assert (answer["score"], answer["method"], answer["fmr"]) == (expected.score, "cliques", 0.01)
    assert answer["face_a"]["box"] == list(expected.face_a.box)


def test_compare_takes_several_photos_on_a_side(client, upload, side_by_side):
    known, questioned = [upload((2, 1), "1.png"), upload(side_by_side((7, 1), (2, 3)), "2.png")], upload((2, 2))
    files = [*(("a", photo) for photo in known), ("b", questioned)]
    group = facegraph.detect(known[1][1])
    right = max(group, key=lambda face: face.box.left)
    answer = client.post("/api/compare", files=files, data={"face_a": [1, group.index(right) + 1]}).json()
    assert answer["score"] == facegraph.compare([known[0][1], right], questioned[1]).score
    assert [face["file"] for face in answer["faces_a"]] == ["1.png", "2.png"]
    assert client.post("/api/compare", files=files, data={"face_a": 1}).json()["detail"].startswith("face_a: ")


def test_bad_uploads_are_refused_by_name_and_cause(client, upload, side_by_side):
    good = upload((1, 1))
    for data, word, cause in [
        (b"", "unreadable_image", "empty"),
        (b"some text", "unreadable_image", "not a picture"),
        (good[1][:2000], "unreadable_image", "cut off"),
        (upload(np.zeros((99, 99), np.uint8))[1], "no_face", "no face"),
        (upload(side_by_side((1, 1), (2, 1)))[1], "several_faces", "2 faces"),
    ]:
        answer = client.post("/api/compare", files={"a": good, "b": ("Zoë's <b>.png", data)})
        assert (answer.status_code, answer.json()["error"]) == (422, word)
        assert answer.json()["detail"].startswith("Zoë's <b>.png: ")
        assert cause in answer.json()["detail"]


def test_bad_fields_are_refused_by_name(client, upload):
    files = {"a": upload((1, 1)), "b": upload((1, 2))}
    for field, value in [("fmr", "nan"), ("fmr", "2"), ("face_a", "x"), ("method", "magic"), ("frm", "0.1")]:
        answer = client.post("/api/compare", files=files, data={field: value})
        assert answer.status_code == 422
        assert field in answer.json()["detail"]
    assert client.post("/api/compare", files={"a": files["a"]}).json()["detail"].startswith("b: ")
    for kind in ("multipart/form-data", "multipart/form-data; boundary=x", "application/json"):
        assert client.post("/api/compare", content=b"{", headers={"Content-Type": kind}).is_client_error


def test_a_path_or_url_is_never_opened(client, orl_folder):
    path = str(orl_folder / "s1" / "1.png")
    for text in (path, f"{client.base_url}/static/icon.svg"):
        answer = client.post("/api/compare", data={"a": text, "b": text})
        assert answer.status_code == 422
        assert "uploaded file" in answer.json()["detail"]
    assert "empty" in client.post("/api/detect", files={"photo": (path, b"")}).json()["detail"]
    assert client.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize("name", ["a.jpg", "a.tiff", "a.heic", "a.webp"])
def test_previews_are_upright_like_the_boxes(client, upload, side_by_side, name):
    upright = side_by_side((1, 1), (2, 1))
    files = {"photo": upload(upright, name, turned=True)}
    preview = client.post("/api/preview", files=files).json()
    assert (preview["height"], preview["width"]) == upright.shape
    assert abs(pixels_of(preview["picture"]).mean(2) - upright).mean() < 5
    found = client.post("/api/detect", files=files).json()
    centres = sorted(np.add(face["box"][:2], np.divide(face["box"][2:], 2)).tolist() for face in found["faces"])
    assert np.allclose(centres, [(76, 92), (228, 92)], atol=15)
    assert found["subject"] is None


def test_a_large_later_page_is_previewed_small(client, upload):
    files = {"photo": upload((1, 1), "a.tiff", save_all=True, append_images=[Image.new("L", (3000, 1500), 200)])}
    preview = client.post("/api/preview", files=files, data={"page": 2}).json()
    assert (preview["width"], pixels_of(preview["picture"]).shape) == (3000, (640, 1280, 3))
    assert "no page 3" in client.post("/api/preview", files=files, data={"page": 3}).json()["detail"]


def test_evidence_and_report_are_the_librarys(client, upload):
    files = {"a": upload((1, 1), "<i>.png"), "b": upload((1, 3))}
    view = client.post("/api/compare/evidence", files=files).json()
    assert view["evidence"]["parts"] == facegraph.compare(files["a"][1], files["b"][1]).evidence.parts
    assert pixels_of(view["views"][0]["overlay"]).shape == (*pixels_of(view["views"][0]["picture"]).shape[:2], 4)
    report = client.post("/api/compare/report", files=files)
    assert report.headers["content-disposition"].startswith("attachment")
    assert "&lt;i&gt;.png" in report.text


def test_a_person_is_enrolled_found_renamed_and_forgotten(client, upload, side_by_side):
    first = enrol(client, "Ada", upload((2, 1)))
    assert enrol(client, "Ada", upload((2, 1)))["outcome"] == "unchanged"
    enrol(client, "Ada", upload((2, 3)))
    assert client.get("/api/people").json() == [{"name": "Ada", "photos": 2}]

    party = {"photo": upload(side_by_side((2, 2), (7, 1)))}
    faces = sorted(client.post("/api/identify", files=party).json()["faces"], key=lambda face: face["box"])
    assert [(face["name"], face["candidates"][0]["name"]) for face in faces] == [("Ada", "Ada"), (None, "Ada")]

    assert client.delete(f"/api/faces/{first['id']}").status_code == 204
    assert client.get(f"/api/faces/{first['id']}/picture").status_code == 404
    assert client.patch("/api/people", params={"name": "Ada"}, data={"new_name": "Eve"}).status_code == 204
    assert client.get("/api/people").json() == [{"name": "Eve", "photos": 1}]
    assert [client.delete("/api/people", params={"name": "Eve"}).status_code for _ in range(2)] == [204, 404]
    assert b"Eve" not in client.service.gallery_path.read_bytes()


def test_a_candidates_evidence_has_the_searchs_score_and_rate(client, upload):
    enrol(client, "Ada", upload((2, 1)))
    enrol(client, "Ben", upload((3, 1)))
    files = {"photo": upload((2, 2))}
    for candidate in client.post("/api/identify", files=files).json()["faces"][0]["candidates"]:
        view = client.post("/api/identify/evidence", files=files, data={"name": candidate["name"]}).json()
        assert view["comparison"]["score"] == pytest.approx(candidate["score"])
        assert view["comparison"]["fmr"] == 0.01 / 2
    assert client.post("/api/identify/report", files=files, data={"name": "Eve"}).status_code == 404


def test_names_stay_text(client, upload):
    for person, name in enumerate(ODD_NAMES, 1):
        enrol(client, name, upload((person, 1)))
        assert client.get("/api/people/picture", params={"name": name}).headers["content-type"] == "image/jpeg"
    assert {person["name"] for person in client.get("/api/people").json()} == set(ODD_NAMES)


def test_a_stored_file_name_need_not_be_utf8(client):
    face = dataclasses.replace(facegraph.detect(orl(1, 1))[0], file=os.fsdecode(b"caf\xe9.png"))
    client.service.gallery.enroll("Ada", face)
    assert client.get("/api/faces", params={"name": "Ada"}).json()[0]["file"] == face.file


def test_only_enrolling_keeps_anything(serve, upload, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEGRAPH_HOME", str(tmp_path / "home"))
    client = serve(gallery=None)
    client.post("/api/compare", files={"a": upload((1, 1)), "b": upload((1, 2))}).raise_for_status()
    assert list(tmp_path.iterdir()) == []
    enrol(client, "Ada", upload((1, 1)))
    enrolled = (tmp_path / "home" / "gallery.db").read_bytes()
    client.post("/api/identify", files={"photo": upload((2, 1))}).raise_for_status()
    assert (tmp_path / "home" / "gallery.db").read_bytes() == enrolled


def test_the_users_calibration_judges_its_own_method(serve, upload, tmp_path):
    own = get_method().calibration
    strict = dataclasses.replace(own, stranger_scores=tuple(score + 1000 for score in own.stranger_scores))
    strict.save(tmp_path / "strict.json")
    client = serve(calibration=tmp_path / "strict.json")
    photo = upload((1, 1))
    enrol(client, "Ada", photo)
    assert client.post("/api/identify", files={"photo": photo}).json()["faces"][0]["name"] is None
    for method, verdict in (("fused", "inconclusive"), ("cliques", "same")):
        answer = client.post("/api/compare", files={"a": photo, "b": photo}, data={"method": method})
        assert answer.json()["verdict"] == verdict


def test_openapi_describes_the_uploads(client):
    description = client.get("/openapi.json").json()
    assert {f"/api/{name}" for name in ("compare", "detect", "identify", "people", "health")} < {*description["paths"]}
    assert [*description["paths"]["/api/compare"]["post"]["requestBody"]["content"]] == ["multipart/form-data"]
    assert description["components"]["schemas"]["Pair"]["required"] == ["a", "b"]
