import json
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest
from starlette.formparsers import MultiPartParser

from facegraph.faces import detection
from facegraph.web.limits import MB, Limits

PART = b'--edge\r\nContent-Disposition: form-data; name="photo"; filename="big.png"\r\n\r\n'


def unfinished(client, megabytes=0, length=None):
    """An upload that has sent this much and never ends."""
    connection = HTTPConnection(client.base_url.host, client.base_url.port, timeout=60)
    connection.putrequest("POST", "/api/detect")
    connection.putheader("Authorization", client.headers["Authorization"])
    connection.putheader("Content-Type", "multipart/form-data; boundary=edge")
    connection.putheader(*(("Content-Length", length) if length else ("Transfer-Encoding", "chunked")))
    connection.endheaders()
    for chunk in [] if length else [PART, *[bytes(MB)] * megabytes]:
        connection.send(b"%x\r\n%b\r\n" % (len(chunk), chunk))
    return closing(connection)


def answer_to(connection):
    response = connection.getresponse()
    return response.status, json.load(response)["detail"]


def until(status, send):
    for _ in range(500):
        if (answer := send()).status_code == status:
            return answer
        time.sleep(0.01)
    raise AssertionError(f"never {status}, but {answer.status_code}")


def test_a_body_over_64_mb_is_refused_before_it_ends(client):
    for options in ({"length": 64 * MB + 1}, {"megabytes": 65}):
        with unfinished(client, **options) as connection:
            status, detail = answer_to(connection)
        assert status == 413
        assert "64 MB together" in detail


def test_an_upload_just_under_the_limit_never_touches_the_disk(client, upload, monkeypatch):
    def no_file(*_, **__):
        raise AssertionError("spooled to disk")

    monkeypatch.setattr(tempfile, "TemporaryFile", no_file)
    name, data = upload((1, 1))
    assert len(client.post("/api/detect", files={"photo": (name, data + bytes(63 * MB))}).json()["faces"]) == 1
    assert MultiPartParser.spool_max_size == MB  # other applications in the process keep Starlette's own setting


def test_too_many_uploads_get_503_until_one_leaves(serve):
    client = serve(limits=Limits(uploads=2))
    with unfinished(client), unfinished(client):
        assert until(503, lambda: client.post("/api/detect")).headers["retry-after"] == "1"
        assert client.get("/api/health").status_code == 200
    until(422, lambda: client.post("/api/detect"))


def test_too_many_bytes_get_503_and_are_given_back(serve):
    client = serve(limits=Limits(held_bytes=2 * MB))
    with unfinished(client, megabytes=3) as connection:
        assert answer_to(connection)[0] == 503
    for _ in range(3):
        assert client.post("/api/detect", files={"photo": bytes(MB)}).status_code == 422


def test_a_stalled_upload_is_dropped(serve):
    with unfinished(serve(limits=Limits(pause_seconds=0.05))) as connection:
        assert answer_to(connection)[0] == 408


def test_more_clients_than_cores_queue_and_each_gets_its_own_answer(client, upload):
    def score(person):
        return client.post("/api/compare", files={"a": upload((1, 1)), "b": upload((person, 2))}).json()["score"]

    alone = [score(person) for person in range(1, 9)]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(score, [*range(1, 9)] * 3)) == alone * 3


def test_an_abandoned_request_leaves_the_queue_and_is_never_worked_on(serve, upload, monkeypatch):
    client = serve(limits=Limits(uploads=2))
    client.service.cores.total_tokens = 1
    started, may_end, worked_on = threading.Event(), threading.Event(), []

    def slow_detect(photo):
        worked_on.append(photo.name)
        started.set()
        may_end.wait(60)
        return []

    monkeypatch.setattr(detection, "detect", slow_detect)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(client.post, "/api/detect", files={"photo": upload((1, 1), "first.png")})
        started.wait(60)
        with pytest.raises(httpx.ReadTimeout):
            client.post(
                "/api/detect", files={"photo": upload((1, 1), "abandoned.png")}, timeout=httpx.Timeout(60, read=0.2)
            )
        until(422, lambda: client.post("/api/detect"))  # its place is free, while the first still holds the core
        may_end.set()
        assert first.result().is_success
    client.post("/api/detect", files={"photo": upload((1, 1), "last.png")})
    assert worked_on == ["first.png", "last.png"]


def test_lack_of_memory_is_reported_as_that(client, upload, monkeypatch):
    monkeypatch.setattr(detection, "detect", lambda _: bytearray(2**62))
    answer = client.post("/api/detect", files={"photo": upload((1, 1))})
    assert (answer.status_code, answer.json()["error"]) == (500, "no_memory")
