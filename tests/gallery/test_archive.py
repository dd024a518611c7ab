import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from facegraph.gallery import Gallery, contact_sheet

PEOPLE = (2, 6, 10, 14, 22, 27)


def changes(gallery, folder):
    return {Path(result.file).name: result.outcome for result in gallery.index(folder)}


@pytest.fixture(scope="module")
def indexed(orl_folder):
    with Gallery(None) as gallery:
        gallery.index(orl_folder / f"s{person}" for person in PEOPLE)
        yield gallery


def test_the_index_follows_files_without_decoding_them_again(gallery, lay_out, decoded):
    root = lay_out({f"in/{name}.png": (person, 1) for person, name in enumerate("abcde", 1)}) / "in"
    assert set(changes(gallery, root).values()) == {"added"}
    decoded.clear()
    (root / "a.png").rename(root / "moved.png")
    (root / "b.png").unlink()
    shutil.copy(root / "c.png", root / "copy.png")
    times = (root / "d.png").stat()
    lay_out({"in/d.png": (9, 1)})
    os.utime(root / "d.png", ns=(times.st_atime_ns, times.st_mtime_ns))
    expected = {"moved": "moved", "b": "removed", "c": "unchanged", "copy": "added", "d": "replaced", "e": "unchanged"}
    assert changes(gallery, root) == {f"{name}.png": change for name, change in expected.items()}
    assert gallery.count_indexed() == 4
    assert [Path(hit.file).name for hit in gallery.find(root / "c.png")] == ["c.png", "copy.png"]
    assert decoded == [root / "d.png"]


def test_swapped_files_keep_their_faces(gallery, lay_out, decoded, orl_face):
    root = lay_out({"in/a.png": (1, 1), "in/b.png": (10, 1)}) / "in"
    gallery.index(root)
    lay_out({"in/a.png": (10, 1), "in/b.png": (1, 1)})
    gallery.index(root)
    assert [Path(hit.file).name for hit in gallery.find(orl_face(1, 1))] == ["b.png"]
    assert len(decoded) == 2


def test_other_and_unplugged_folders_stay_indexed(gallery, lay_out, orl_face):
    root = lay_out({"disk/a.png": (1, 1), "disk2/b.png": (2, 1)})
    gallery.index([root / "disk", root / "disk2"])
    shutil.rmtree(root / "disk2")
    assert changes(gallery, [root / "disk", root / "disk2"]) == {"a.png": "unchanged", "disk2": "failed", "b.png": "away"}
    assert [hit.missing for hit in gallery.find(orl_face(2, 2))] == [True]


def test_an_interrupted_run_resumes(gallery, orl_folder, decoded, monkeypatch):
    monkeypatch.setattr("facegraph.gallery.describing._GROUP_SIZE", 3)
    results = gallery.iter_index(orl_folder / "s1")
    next(results)
    results.close()
    done = gallery.count_indexed()
    assert 0 < done < 10
    assert Counter(changes(gallery, orl_folder / "s1").values()) == {"unchanged": done, "added": 10 - done}
    assert len(decoded) == 10


def test_find_lists_one_persons_photos_best_first(indexed, orl_face):
    hits = indexed.find(orl_face(6, 1))
    assert [Path(hit.file).parent.name for hit in hits] == ["s6"] * 10
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert hits[3].comparison()
    assert indexed.find(orl_face(35, 1)) == []
    assert [hit.accepted for hit in indexed.find(orl_face(6, 1), top=55)] == [True] * 10 + [False] * 45


def test_groups_are_people_and_can_be_enrolled(indexed, orl_face):
    groups = indexed.cluster()
    owners = [Counter(Path(face.file).parent.name for face in group.faces) for group in groups]
    assert sorted(owners, key=list) == sorted(({f"s{person}": 10} for person in PEOPLE), key=list)
    assert len(indexed.cluster(looseness=0.5)) > len(groups)
    indexed.enroll_indexed("Ada", groups[0].faces)
    assert {result.outcome for result in indexed.enroll_indexed("Ada", groups[0].faces)} == {"unchanged"}
    assert indexed.identify(orl_face(2, 1))[0].name == "Ada"
    assert {hit.file for hit in indexed.find(name="Ada")} == {face.file for face in groups[0].faces}


def test_tiny_indexes_and_odd_names_in_the_contact_sheet(gallery, lay_out):
    for count, (name, face) in enumerate({'<b>"x.png': (2, 1), "other.png": (10, 1)}.items(), 1):
        gallery.index(lay_out({f"in/{name}": face}) / "in")
        assert [len(group.faces) for group in gallery.cluster()] == [1] * count
    page = contact_sheet(gallery.cluster())
    assert page.count("<img") == 2
    assert "<b>" not in page
    assert "&lt;b&gt;&quot;x.png" in page
