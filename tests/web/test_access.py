import socket

import pytest

from facegraph import InvalidInputError
from facegraph.web.access import Access
from facegraph.web.server import link

TOKEN = "a-token-of-enough-length"


def test_only_this_machines_names_pass_as_host(client):
    for host in ("localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]:8000"):
        assert client.get("/api/people", headers={"Host": host}).status_code == 200
    for host in ("site.example", "localhost.site.example", "127.0.0.1.site.example", "localhost@site.example", ""):
        for path in ("/", "/api/people", "/static/js/main.js"):
            answer = client.get(path, headers={"Host": host})
            assert (answer.status_code, answer.json()["error"]) == (403, "foreign_request")


def test_another_origin_can_neither_read_nor_change_the_gallery(client, upload):
    own = str(client.base_url).rstrip("/")
    enrolment = {"data": {"name": "Ada"}, "files": {"photo": upload((1, 1))}}
    for origin in ("https://site.example", "null", "http://127.0.0.1:1", own + ".site.example"):
        for method, options in (("GET", {}), ("OPTIONS", {}), ("POST", enrolment)):
            answer = client.request(method, "/api/people", headers={"Origin": origin}, **options)
            assert answer.status_code == 403
            assert "access-control-allow-origin" not in answer.headers
    assert client.get("/api/people", headers={"Origin": own}).json() == []


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_another_site_may_link_to_the_page_but_embed_nothing(client, site):
    def status(path, destination):
        return client.get(path, headers={"Sec-Fetch-Site": site, "Sec-Fetch-Dest": destination}).status_code

    assert status("/", "document") == 200
    assert status("/", "iframe") == status("/api/faces/1/picture", "image") == status("/api/people", "document") == 403


def test_a_token_guards_every_path(serve):
    client = serve(Access(token=TOKEN))
    del client.headers["Authorization"]
    for path in ("/", "/api/health", "/api/people", "/api/status", "/static/js/main.js", "/openapi.json"):
        assert client.get(path).status_code == 401
        assert client.get(path, params={"token": "wröng"}).status_code == 401
        assert client.get(path, headers={"Authorization": f"Bearer {TOKEN}x"}).status_code == 401
        assert client.get(path, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200


def test_the_link_leaves_a_cookie_that_other_sites_cannot_use(serve):
    client = serve(Access(token=TOKEN))
    del client.headers["Authorization"]
    cookie = client.get("/", params={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=Strict" in cookie
    assert client.get("/api/people").status_code == 200
    assert client.get("/api/people", headers={"Origin": "https://site.example"}).status_code == 403


def test_a_ticket_opens_the_page_once(client):
    del client.headers["Authorization"]
    ticket = client.access.ticket()
    assert ticket != client.access.token
    assert client.get("/", params={"token": ticket}).status_code == client.get("/api/people").status_code == 200
    client.cookies.clear()
    again = client.get("/", params={"token": ticket}, headers={"Sec-Fetch-Dest": "document"})
    assert (again.status_code, again.text[:29]) == (401, "The token is missing or wrong")


def test_every_start_makes_a_new_token_on_loopback_too(monkeypatch):
    monkeypatch.delenv("FACEGRAPH_TOKEN", raising=False)
    tokens = {Access.for_address(address, address).token for address in ("127.0.0.1", "127.0.0.1", "::1", "0.0.0.0")}
    assert len(tokens) == 4
    assert min(map(len, tokens)) >= 32


def test_the_printed_link_carries_the_token_and_a_name_that_passes():
    access = Access.for_address("0.0.0.0", "0.0.0.0")
    assert link("0.0.0.0", 80, access.token) == f"http://{socket.gethostname()}:80/?token={access.token}"
    assert socket.gethostname().lower() in access.names
    assert link("::1", 80, TOKEN) == f"http://[::1]:80/?token={TOKEN}"


def test_the_users_own_token_holds_unless_it_is_weak(monkeypatch):
    monkeypatch.setenv("FACEGRAPH_TOKEN", TOKEN)
    assert Access.for_address("127.0.0.1", "127.0.0.1").token == TOKEN
    monkeypatch.setenv("FACEGRAPH_TOKEN", "short")
    with pytest.raises(InvalidInputError, match="FACEGRAPH_TOKEN"):
        Access.for_address("127.0.0.1", "127.0.0.1")


def test_the_browser_is_told_to_keep_nothing_and_load_nothing_from_elsewhere(client):
    headers = client.get("/").headers
    assert headers["cache-control"] == "no-store"
    assert headers["content-security-policy"].startswith("default-src 'none'")
    assert client.get("/docs").status_code == client.get("/redoc").status_code == 404


def test_fastapi_records_no_telemetry(client, monkeypatch):
    trace = pytest.importorskip("opentelemetry.trace")
    asked = []

    class Provider(trace.TracerProvider):
        def get_tracer(self, name, *_, **__):
            asked.append(name)
            return trace.NoOpTracer()

    monkeypatch.setattr(trace, "get_tracer_provider", Provider)
    assert client.get("/api/health").status_code == 200
    assert asked == []
