import os
import shlex
import signal
import socket
import subprocess
import sys
import time

import httpx
import pytest

from facegraph import FaceGraphError, InvalidInputError
from facegraph.web.server import listen
from facegraph.web.service import Service


def test_serve_scans_the_folder_opens_the_browser_and_stops_on_ctrl_c(tmp_path, upload):
    photos, gallery, opened = tmp_path / "photos", tmp_path / "kept" / "new.db", tmp_path / "opened.txt"
    photos.mkdir()
    gallery.parent.mkdir()
    (photos / "a.png").write_bytes(upload((1, 1))[1])
    browser = shlex.join([sys.executable, "-c", f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])", "%s"])
    command = [sys.executable, "-m", "facegraph", "serve", photos, "--port", "0", "--gallery", gallery]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"BROWSER": browser}, **pipes) as server:
        try:
            address, token = server.stdout.readline().strip().split("?token=")
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                assert client.get("/api/people").status_code == 401
                while not (opened.exists() and opened.read_text()):
                    time.sleep(0.05)
                assert token not in opened.read_text()  # other accounts can read a command line
                assert client.get(opened.read_text()).is_success
                while (scan := client.get("/api/scan").json())["state"] not in ("done", "failed"):
                    time.sleep(0.05)
                assert scan["faces"] == 1
                assert client.post("/api/people", data={"name": "Ada"}, files={"photo": upload((2, 1))}).is_success
                assert client.get("/api/faces", params={"name": "Ada"}).is_success
            server.send_signal(signal.SIGINT)
            printed = "".join(server.communicate(timeout=60))
        finally:
            server.kill()
    assert server.returncode == 0
    assert "Traceback" not in printed
    assert "Ada" not in printed
    assert [*gallery.parent.iterdir(), *photos.iterdir()] == [gallery, photos / "a.png"]


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InvalidInputError, match="--port"):
        listen(*taken.getsockname())


def test_a_file_that_is_no_gallery_or_no_folder_stops_the_start(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("my notes")
    for options in ({"gallery": notes}, {"folders": [notes]}):
        with pytest.raises(FaceGraphError, match=r"notes\.txt"):
            Service(**options)
    assert notes.read_text() == "my notes"
