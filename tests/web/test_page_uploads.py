"""Comparing, enrolling and searching with the user's own files, in headless Chromium."""

import io

import numpy as np
import pytest
from page_actions import button, drop, fits_a_phone, leftmost, link, paste, pick, type_name
from PIL import Image
from playwright.sync_api import expect

from facegraph.comparison import RELATIVES

MARKUP = "<img src=x onerror=alert(1)> Zoë"


def sides(page):
    return [page.get_by_role("group", name=name) for name in ("First person", "Second person")]


def test_compare_takes_drops_and_pastes_and_says_what_the_report_says(visit, client, upload, side_by_side, tmp_path):
    page = visit(client)
    first, second = sides(page)
    expect(first).to_be_visible()
    assert "token" not in page.url
    drop(first, tmp_path, *(upload((2, photo), f"{photo}.png") for photo in (1, 3, 4)))
    expect(first.locator(".thumbnail img")).to_have_count(3)
    second.hover()
    paste(page, upload(side_by_side((2, 2), (7, 1)))[1])
    expect(page.get_by_role("status").filter(has_text="Which face do you mean?")).to_be_visible()
    expect(second.locator(".box")).to_have_count(2)
    leftmost(second.locator(".box")).click()

    words = page.locator(".result header [role=status]")
    expect(words).to_contain_text("Same person")
    expect(words).to_contain_text(RELATIVES)
    expect(page.locator(".weights li")).to_have_count(3)
    expect(page.locator(".chart")).to_be_hidden()
    with page.expect_download() as download:
        button(page, "Download report").click()
    assert page.locator(".result .rate").inner_text() in download.value.path().read_text()

    page.get_by_text("Scores, methods and curves").click()
    second.locator(".chooser [aria-pressed=false]").press("Enter")
    expect(words).not_to_contain_text("Same person")
    assert fits_a_phone(page)
    expect(page.locator(".chart").get_by_text("inconclusive")).to_be_visible()


def test_compare_names_what_went_wrong_and_tries_again(visit, client, upload):
    page = visit(client)
    first, second = sides(page)
    pick(page, "First person", ("notes.jpg", b"some text"))
    pick(page, "Second person", upload(np.zeros((99, 99), np.uint8), "black.png"))
    expect(first.get_by_role("alert")).to_contain_text("notes.jpg: is not a picture")
    expect(second.get_by_role("alert")).to_contain_text("No face was found")

    page.route("**/compare/evidence", lambda route: route.abort(), times=1)
    button(page, "Start again").click()
    pick(page, "First person", upload((1, 1), f"{MARKUP}.png"))
    pick(page, "Second person", upload((1, 3)))
    expect(first.locator("header")).to_have_text(f"{MARKUP}.png")
    expect(page.get_by_role("alert")).to_contain_text("did not get through")
    button(page, "Try again").click()
    expect(page.locator(".result")).to_be_visible()


def test_a_turned_photo_shows_upright_and_a_later_page_can_be_picked(visit, client, upload, side_by_side):
    upright = np.pad(side_by_side((1, 1)), ((0, 60), (200, 0)), constant_values=60)
    page = visit(client)
    first, second = sides(page)
    pick(page, "First person", upload(upright, "a.heic", turned=True))
    picture = first.get_by_alt_text("a.heic")
    shown = Image.open(io.BytesIO(picture.screenshot())).convert("L").resize(upright.shape[::-1])
    assert np.median(abs(np.asarray(shown, int) - upright)[40:130, 240:310]) < 12
    frame, box = picture.bounding_box(), first.locator(".box").bounding_box()
    zoom = frame["width"] / upright.shape[1]
    centre = [(box[axis] + box[side] / 2 - frame[axis]) / zoom for axis, side in (("x", "width"), ("y", "height"))]
    assert centre == pytest.approx([276, 92], abs=15)

    later = Image.fromarray(side_by_side((2, 1), (3, 1)))
    pick(page, "Second person", upload((1, 1), "album.tiff", save_all=True, append_images=[later]))
    expect(second.locator(".chooser button")).to_have_count(3)
    pages = [
        face["page"]
        for face in client.post(
            "/api/detect", files={"photo": upload((1, 1), "album.tiff", save_all=True, append_images=[later])}
        ).json()["faces"]
    ]
    for number, faces in ((2, 2), (1, 1)):
        second.locator(".chooser button").nth(pages.index(number)).click()
        expect(second.locator(".box")).to_have_count(faces)


def test_adding_photos_picks_the_matching_face_and_leaves_out_what_was_removed(visit, client, upload, side_by_side):
    gallery = client.service.gallery
    page = visit(client, "people")
    button(page, "Add a person").click()
    page.get_by_role("combobox", name="Name").fill(MARKUP)
    pick(page, "Their photos", upload((2, 1)))
    button(page, "Add 1 photo").click()
    button(page, MARKUP).click()

    held = []
    page.route("**/api/people", lambda route: held.append(route), times=1)
    button(page, "Add photos").click()
    pick(page, "Their photos", upload(side_by_side((7, 1), (2, 3)), "group.png"), upload((2, 4), "waiting.png"))
    button(page, "Add 2 photos").click()
    expect(button(page, "Remove group.png")).to_have_count(0)
    button(page, "Remove waiting.png").click()
    held[0].continue_()
    expect(page.locator(".toast")).to_contain_text("Added 1 photo")
    expect(page.locator(".thumbnail")).to_have_count(0)
    expect(page.locator(".tile")).to_have_count(2)
    assert [(face.file, face.box.left > 152) for face in gallery.photos(MARKUP)[1:]] == [("group.png", True)]


def test_search_results_follow_the_gallery(visit, client, upload, side_by_side, orl_face):
    gallery = client.service.gallery
    gallery.enroll("Kofi_Annan", orl_face(2, 1))
    page = visit(client, "search")
    pick(page, "Photos to search", upload((6, 1), "one.png"), upload((6, 2), "two.png"), upload((2, 2), "known.png"))
    one, two, known = (page.get_by_role("article", name=f"{name}.png") for name in ("one", "two", "known"))
    expect(known.locator(".summary")).to_have_text("Kofi_Annan")
    expect(known).to_contain_text(RELATIVES)
    button(known, "Why?").click()
    expect(known.locator(".candidate p")).to_have_text(page.locator(".result .rate").inner_text())
    page.keyboard.press("Escape")

    expect(two.locator(".summary")).to_have_text("Unknown")
    type_name(one.get_by_role("combobox"), "Ben")
    expect(two.locator(".summary")).to_have_text("Ben")
    type_name(one.get_by_role("combobox"), "kofi annan")  # a correction, and a known name
    expect(one.locator(".summary")).to_have_text("Kofi_Annan")
    assert gallery.photo_counts() == {"Kofi_Annan": 2}

    gallery.forget("Kofi_Annan")
    expect(known.locator(".summary")).to_have_text("Unknown")
    assert fits_a_phone(page)
    link(page, "People").click()
    expect(page.get_by_text("Nobody has a name yet")).to_be_visible()
