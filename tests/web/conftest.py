import io
import os
import shutil
import threading
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx
import pillow_heif
import pytest
from PIL import ExifTags, Image
from sample_photos import orl

from facegraph.gallery import Gallery
from facegraph.web.access import Access
from facegraph.web.app import create_app
from facegraph.web.limits import Limits
from facegraph.web.server import listen, server_for
from facegraph.web.service import Service


@contextmanager
def running(service, access, limits):
    with closing(service), listen("127.0.0.1", 0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = server_for(create_app(service, access, limits))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            headers = {"Authorization": f"Bearer {access.token}"}
            with httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False) as client:
                client.service, client.access = service, access
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve(tmp_path):
    """serve(...) starts a real server on loopback, with an empty gallery, and gives a client for it."""
    with ExitStack() as stack:

        def start(access=None, limits=None, **options):
            service = Service(**{"gallery": tmp_path / "people.db", **options})
            return stack.enter_context(running(service, access or Access(), limits or Limits()))

        yield start


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture(scope="session")
def scanned(tmp_path_factory, side_by_side):
    """A folder and its gallery. a1.jpg to a5.jpg show one person from 2005 back to 2001, b1.jpg to b3.jpg another,
    and ab.jpg both of them, left to right, in 2010."""
    folder = tmp_path_factory.mktemp("photos")
    photos = {f"a{photo}": ([(2, photo)], 2006 - photo) for photo in range(1, 6)}
    photos |= {f"b{photo}": ([(5, photo)], 2000) for photo in range(1, 4)} | {"ab": ([(2, 7), (5, 4)], 2010)}
    for name, (faces, year) in photos.items():
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{year}:06:01 12:00:00"
        Image.fromarray(side_by_side(*faces)).save(folder / f"{name}.jpg", exif=exif, quality=95)
    with Gallery(path := tmp_path_factory.mktemp("gallery") / "scanned.db") as gallery:
        gallery.index(folder)
        gallery.organise()
    return folder, path


@pytest.fixture
def archive(serve, scanned, tmp_path):
    """A client for a copy of the `scanned` gallery. `faces` gives each photo's face ids, left to right, by its stem."""
    folder, path = scanned
    client = serve(gallery=shutil.copy(path, tmp_path / "archive.db"), folders=[folder])
    photos = {Path(photo.file).stem: photo for photo in client.service.gallery.together([]).items}
    client.photos = {stem: photo.id for stem, photo in photos.items()}
    client.faces = {
        stem: [face.id for face in sorted(photo.faces, key=lambda face: face.box)] for stem, photo in photos.items()
    }
    return client


@pytest.fixture(scope="session")
def upload():
    """upload(picture) is (name, bytes). `picture` is pixels or ORL's (person, photo); `turned` lays it sideways."""

    def encode(picture, name="photo.png", turned=False, **options):
        image = Image.fromarray(orl(*picture) if isinstance(picture, tuple) else picture).convert("RGB")
        if turned:
            image = image.transpose(Image.Transpose.ROTATE_90)
            image.getexif()[ExifTags.Base.Orientation] = 6
            options["exif"] = image.getexif().tobytes()
        file = io.BytesIO()
        if name.endswith(".heic"):
            pillow_heif.from_bytes(image.mode, image.size, image.tobytes()).save(file, **options)
        else:
            image.save(file, Image.registered_extensions()[Path(name).suffix], **options)
        return name, file.getvalue()

    return encode


@pytest.fixture(scope="package")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if (program := next(found, None)) is None:
        leave = pytest.fail if os.environ.get("FACEGRAPH_REQUIRE_BROWSER") == "1" else pytest.skip
        leave("No Chromium on PATH. Install it to run the browser tests.")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*quiet, "--disable-gpu", "--no-first-run"])


@pytest.fixture
def visit(browser):
    """visit(client, view) opens the page. A script error, a blocked load or a load from elsewhere fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    faults = []
    with browser.new_context(reduced_motion="reduce", permissions=["clipboard-read", "clipboard-write"]) as context:

        def open_page(client, view=""):
            page = context.new_page()
            own = (str(client.base_url), "data:", "blob:")
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
            page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
            page.goto(f"{client.base_url}/?token={client.access.token}#/{view}")
            return page

        yield open_page
    assert faults == []
