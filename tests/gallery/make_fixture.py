"""Makes a gallery in today's format from ORL faces (Olivetti Research Laboratory; Samaria and Harter 1994).

Run it from the project's root once for each new format. The files of earlier formats are never made again.
"""

import os
import sqlite3
import sys
import tempfile
from pathlib import Path

from facegraph.gallery import Gallery
from facegraph.gallery.storage.schema import FORMAT

sys.path.insert(0, "examples")
from sample_photos import write_orl

target = Path(__file__).with_name(f"orl-format-{FORMAT}.db")
target.touch(exist_ok=False)
with tempfile.TemporaryDirectory() as scratch, Gallery(target) as gallery:
    root = write_orl(Path(scratch).resolve(), people=5, photos=2)
    for name, photo in (("Ada", "s1/1"), ("Ada", "s1/2"), ("Zoë", "s2/1"), ("李明", "s3/1")):
        gallery.enroll(name, root / f"{photo}.png")
    gallery.index([root / "s4", root / "s5/1.png"])
    gallery.label(gallery.stored_photo(root / "s4/1.png").faces[0].id, "Dee")
    gallery.label(gallery.stored_photo(root / "s4/2.png").faces[0].id, not_name="Dee")
    gallery.label(gallery.stored_photo(root / "s5/1.png").faces[0].id, ignore=True)
connection = sqlite3.connect(target, isolation_level=None)
connection.create_function("moved", 1, lambda path: path and path.replace(os.fsencode(root), b"/archive"))
connection.executescript(
    "UPDATE faces SET source = moved(source); UPDATE files SET path = moved(path), stamp = ''; VACUUM"
)
connection.close()
