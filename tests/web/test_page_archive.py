"""Naming an archive, in headless Chromium."""

import shutil

from page_actions import button, fits_a_phone, link, type_name
from playwright.sync_api import expect

from facegraph.gallery import Gallery


def test_from_a_folder_to_names_in_sidecars(visit, serve, scanned, tmp_path):
    folder = shutil.copytree(scanned[0], tmp_path / "photos")
    (folder / "broken.jpg").write_text("no picture")
    client = serve(folders=[folder])
    client.service.start_scan().pause()
    page = visit(client)
    button(page, "Resume").click()
    expect(page.get_by_text("Scan finished")).to_be_visible()
    button(page, "1 file could not be read").click()
    expect(page.get_by_role("dialog")).to_contain_text("broken.jpg")
    page.keyboard.press("Escape")

    expect(page.locator(".group .badge")).to_have_text(
        [f"{group.size} faces" for group in client.service.gallery.groups(min_size=2)]
    )
    page.get_by_role("combobox").first.focus()
    page.keyboard.type("Ada\nBen\n")  # the next group takes the focus
    link(page, "People").click()
    expect(page.locator(".people strong")).to_have_text(["Ada", "Ben"])

    link(page, "Tools").click()
    button(page, "Write XMP").click()
    expect(page.get_by_text("Wrote")).to_be_visible()
    assert "Ada" in next(folder.glob("a1.*xmp")).read_text()
    with page.expect_download() as download:
        button(page, "Export list").click()
    assert "Ben" in download.value.path().read_text()
    assert fits_a_phone(page)


def test_a_group_is_split_merged_ignored_and_brought_back(visit, archive):
    gallery = archive.service.gallery
    count, largest = gallery.groups(min_size=2).total, gallery.groups().items[0]
    page = visit(archive)
    page.locator(".mosaic").first.click()
    faces = page.locator(".picture")
    faces.first.click()
    faces.nth(1).click(modifiers=["Shift"])
    button(page, "Split off").click()
    expect(faces).to_have_count(largest.size - 2)
    page.go_back()
    expect(page.locator(".group")).to_have_count(count + 1)
    page.keyboard.press("ControlOrMeta+z")
    expect(page.locator(".group")).to_have_count(count)

    page.locator(".tick").first.click()
    page.locator(".mosaic").nth(1).click()
    button(page, "Merge into one group").click()
    expect(page.locator(".group")).to_have_count(count - 1)
    button(page, "Ignore this group").first.click()
    link(page, "Ignored").click()
    page.get_by_role("button", name="Select", exact=False).first.click()
    assert fits_a_phone(page)
    button(page, "Bring back").click()
    expect(page.get_by_text("Nothing is ignored")).to_be_visible()


def test_a_single_face_is_named_in_its_photo(visit, archive):
    gallery, [face] = archive.service.gallery, archive.faces["b2"]
    gallery.split_group([face])
    page = visit(archive, "singles")
    button(page, "the face in b2.jpg").click()
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type("Ben\n")
    expect(page.locator(".box")).to_have_text("Ben")
    page.keyboard.press("Escape")
    expect(button(page, "the face in b2.jpg")).to_have_count(0)
    assert gallery.photo(face).name == "Ben"


def test_suggestions_are_answered_by_keyboard_with_the_evidence_at_hand(visit, archive):
    gallery = archive.service.gallery
    gallery.label(archive.faces["a1"], name="Ada")
    gallery.label(archive.faces["b1"], name="Ben")
    surest, second, *_ = gallery.suggestions().items
    page = visit(archive, "suggestions")
    tiles = page.locator(".picture")
    tiles.first.press("w")
    expect(page.get_by_role("dialog", name=f"Is this {surest.suggested}?").locator(".result")).to_be_visible()
    page.keyboard.press("Escape")
    expect(tiles.first).to_be_focused()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("n")
    expect(page.locator(f".picture img[src*='/{second.id}/']")).to_have_count(0)
    expect(tiles.nth(1)).to_be_focused()
    expect(button(page, "Undo")).to_be_visible()
    rest = gallery.suggestions().items
    expect(tiles).to_have_count(len(rest))
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("y")
    expect(page.locator(".toast")).to_contain_text("Confirmed")
    assert [gallery.photo(face.id).name for face in (second, *rest)] == [None, *(face.suggested for face in rest)]
    button(page, "Undo").click()
    expect(tiles).to_have_count(len(rest))


def test_a_person_shows_by_date_and_together_with_another(visit, archive):
    gallery = archive.service.gallery
    gallery.label([archive.faces[stem][0] for stem in ("a1", "a2", "ab")], name="Ada")
    gallery.label([*archive.faces["b1"], archive.faces["ab"][1]], name="Ben")
    page = visit(archive, "people")
    button(page, "Ada").click()
    expect(page.locator(".section")).to_have_text(["2004", "2005", "2010"])
    link(page, "Suggested").click()
    expect(page.locator(".suggested .tile")).to_have_count(gallery.person("Ada").suggested)
    assert fits_a_phone(page)
    link(page.locator("main"), "People").click()
    button(page, "Select Ada").click()
    button(page, "Ben").click()
    link(page, "See them together").click()
    expect(page.locator(".photos .picture")).to_have_attribute("aria-label", "ab.jpg")


def test_a_photo_zooms_and_its_faces_are_corrected_and_drawn_in(visit, archive):
    gallery = archive.service.gallery
    left, right = archive.faces["ab"]
    gallery.label([left], name="Ben")
    gallery.label(archive.faces["b1"], name="Ben")
    gallery.remove(right)
    page = visit(archive, f"photos?photo={archive.photos['ab']}")
    page.locator(".box").click()
    type_name(page.get_by_role("combobox", name="Someone else"), "Ada")
    expect(page.locator(".box")).to_have_text("Ada")
    assert gallery.photo_counts() == {"Ada": 1, "Ben": 1}

    button(page, "Add a missed face").click()
    frame = page.locator(".frame").bounding_box()
    corners = [
        (frame["x"] + x * frame["width"] / 304, frame["y"] + y * frame["height"] / 172)
        for x, y in ((188, 45), (268, 138))
    ]
    page.mouse.move(*corners[0])
    page.mouse.down()
    page.mouse.move(*corners[1])
    page.mouse.up()
    expect(page.locator(".face-rows > li")).to_have_count(2)
    type_name(page.locator(".face-rows > li").nth(1).get_by_role("combobox"), "ben")
    expect(page.locator(".box")).to_have_text(["Ada", "Ben"])
    assert gallery.photos("Ben")[-1].box.left > 152

    page.mouse.wheel(0, -300)
    expect(page.locator(".stage.zoomed")).to_be_visible()
    assert page.locator(".frame").bounding_box()["width"] > frame["width"]
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_people_are_found_however_they_are_spelled_and_follow_other_programs(visit, archive):
    page = visit(archive, "people")
    expect(page.get_by_text("Nobody has a name yet")).to_be_visible()
    names = ["Émile", "George_W_Bush", "Łukasz", "O'Neil", "Zoë"]
    with Gallery(archive.service.gallery_path) as other:
        for photo, name in enumerate(names, 1):
            other.label(archive.faces[f"a{photo}"], name=name)
    shown = page.locator(".people strong")
    expect(shown).to_have_text(names)
    for typed, name in (
        ("george bush", "George_W_Bush"),
        ("lukasz", "Łukasz"),
        ("o\u2019neil", "O'Neil"),
        ("ZOE", "Zoë"),
    ):
        page.get_by_label("Find a name").fill(typed)
        expect(shown).to_have_text([name])


def test_renaming_offers_a_merge_and_forgetting_says_first_what_will_go(visit, archive):
    gallery = archive.service.gallery
    gallery.label(archive.faces["a1"], name="Ada_King")
    gallery.label(archive.faces["a2"], name="A. Lovelace")
    page = visit(archive, f"person?id={gallery.person('A. Lovelace').id}")
    for name in ("Augusta", "ada king"):
        button(page, "Rename or merge").click()
        type_name(page.get_by_role("combobox"), name)
        expect(page.locator("h1")).to_have_text("Augusta")
    button(page, "Merge").click()
    expect(page.locator(".heading")).to_contain_text("Ada_King2 photos")

    button(page, "Forget").click()
    question = page.get_by_role("dialog")
    expect(question).to_contain_text("2 confirmed faces")
    held = []
    page.route("**/api/people/*", lambda route: held.append(route), times=1)
    button(question, "Forget").click()
    expect(question).to_contain_text("cannot be stopped")
    expect(button(question, "Cancel")).to_have_count(0)
    held[0].continue_()
    expect(page.get_by_text("Nobody has a name yet")).to_be_visible()
    assert gallery.people() == []
