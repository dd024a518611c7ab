"""What a user does in the page, for the browser tests."""

FILE_COPY = 1


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name)


def pick(page, zone, *photos):
    """Choose (name, bytes) photos in the file dialog, by keyboard."""
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=zone).press("Enter")
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": data} for name, data in photos])


def drop(target, folder, *photos):
    """Drag files in from the desktop. The browser makes the events, as for a real drop."""
    for name, data in photos:
        (folder / name).write_bytes(data)
    box = target.bounding_box()
    dragged = {"items": [], "files": [str(folder / name) for name, _ in photos], "dragOperationsMask": FILE_COPY}
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    session = target.page.context.new_cdp_session(target.page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "data": dragged, **place})


def paste(page, png):
    """Put a picture on the clipboard, and press the paste key."""
    page.evaluate(
        """bytes => navigator.clipboard.write(
            [new ClipboardItem({"image/png": new Blob([new Uint8Array(bytes)], {type: "image/png"})})])""",
        list(png),
    )
    page.keyboard.press("ControlOrMeta+v")


def type_name(field, name):
    field.fill(name)
    field.press("Enter")


def leftmost(boxes):
    return min(boxes.all(), key=lambda box: box.bounding_box()["x"])


def fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    return page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
