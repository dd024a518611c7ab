"""Groups, suggestions, labels and undo."""

import random
from collections import Counter
from pathlib import Path

import pytest

from facegraph.errors import InvalidInputError
from facegraph.gallery import NameTakenError, NotInGalleryError


def whose(faces):
    return Counter(Path(face.file).stem.split("-")[0] for face in faces)


def standing(gallery):
    faces = [face for photo in gallery.together() for face in photo.faces]
    return gallery.people(), [(face.id, face.name, face.mark, face.group, face.suggested) for face in faces]


def test_groups_are_people_and_keep_their_numbers_and_names(archive, lay_out):
    groups = archive.cluster()
    assert all(len(whose(group.faces)) == 1 for group in groups)
    assert sum(group.size for group in groups[:3]) >= 13
    archive.enroll_indexed("Ada", groups[0].faces)
    archive.index(
        lay_out({f"in/{one}-{photo}.png": (one, photo) for one in (2, 6, 22, 30) for photo in range(6, 11)}) / "in"
    )
    now = {group.number: group for group in archive.cluster()}
    for group in groups[:3]:
        assert {face.id for face in group.faces} < {face.id for face in now[group.number].faces}
        assert whose(now[group.number].faces).keys() == whose(group.faces).keys()
    assert [now[group.number].name for group in groups[:3]] == ["Ada", None, None]
    assert whose(archive.suggestions()).keys() == whose(groups[0].faces).keys()
    assert archive.group(groups[0].number).suggested == "Ada"


def test_a_number_from_another_looseness_is_the_same_person_or_nobody(archive, monkeypatch):
    monkeypatch.setattr("facegraph.gallery.archive.merging._LOOSENESS_DECADES", 40)  # strict enough to part easy people
    before = {group.number: whose(group.faces) for group in archive.cluster()}
    assert len(archive.cluster(looseness=0.5)) > len(before)
    after = {group.number: whose(group.faces) for group in archive.cluster()}
    assert sorted(after.values(), key=str) == sorted(before.values(), key=str)
    for number, people in before.items():
        if number in after:
            assert after[number] == people
        else:
            with pytest.raises(NotInGalleryError, match="no group"):
                archive.label_group(number, "Ada")


def test_two_faces_of_a_photo_share_no_group_and_no_suggestion(gallery, save, side_by_side, monkeypatch):
    for module in ("archive.merging", "storage.suggestions"):  # one person stands in for a look-alike
        monkeypatch.setattr(f"facegraph.gallery.{module}.NEAR_CERTAIN", 1e-30)
    gallery.index([save("pair.png", side_by_side((2, 2), (2, 3))), save("one.png", side_by_side((2, 1)))])
    assert [group.size for group in gallery.cluster()] == [2, 1]
    gallery.label(3, "Ben")
    [first] = gallery.suggestions()
    gallery.label(first.id, not_name="Ben")
    assert first.id not in [face.id for face in gallery.suggestions()]
    gallery.label([1, 2], "Ben")
    assert gallery.photo_counts() == {"Ben": 3}


def test_a_removed_face_does_not_come_back_with_its_group(archive):
    group = archive.cluster()[0]
    archive.enroll_indexed("Ada", group.faces)
    archive.remove(wrong := group.faces[-1].id)
    assert archive.enroll_indexed("Ada", group.faces)[-1].outcome == "skipped"
    archive.label_group(group.number, "Ada")
    assert (archive.photo(wrong).name, archive.photo(wrong).suggested) == (None, None)
    assert archive.photo(wrong).group != group.number
    assert wrong not in [hit.photo.id for hit in archive.find(name="Ada")]


def test_suggestions_are_sorted_paged_reviewed_and_explained(archive, face_at):
    archive.label(face_at("2-1").id, "Ben")
    archive.label(face_at("6-1").id, "Cy")
    listed = archive.suggestions()
    assert listed.total >= 6
    assert all(Path(face.file).stem[0] == {"Ben": "2", "Cy": "6"}[face.suggested] for face in listed)
    assert [face.rate for face in listed] == sorted(face.rate for face in listed)
    assert archive.suggestions(offset=2, limit=3).items == listed.items[2:5]
    why = archive.explain(listed.items[0].id)
    assert (why.name, why.comparison().false_match_rate) == (listed.items[0].suggested, why.false_match_rate)
    archive.review([(face.id, face.suggested_person) for face in listed.items[1:]], [(listed.items[0].id, why.name)])
    assert sum(archive.photo_counts().values()) == listed.total + 1
    assert archive.photo(listed.items[0].id).suggested is None


def test_a_confirmation_brings_the_faces_that_are_like_it(archive, face_at):
    archive.label(face_at("2-1").id, "Ben")
    assert "6" not in whose(archive.suggestions("Ben"))
    archive.label(face_at("6-1").id, "Ben")  # as unlike the first as the same person in childhood
    assert whose(archive.suggestions("Ben")).keys() == {"2", "6"}


def test_find_lists_a_confirmed_face_whatever_its_score(archive, face_at):
    archive.label([face_at("2-1").id, face_at("2-2").id, face_at("30-1").id], "Ben")
    archive.label(face_at("2-3").id, "Twin")
    hits = {Path(hit.file).stem: hit.confirmed for hit in archive.find(name="Ben", fmr=1e-30)}
    assert hits == {"2-1": True, "2-2": True, "30-1": True}
    assert "2-3" not in [Path(hit.file).stem for hit in archive.find(name="Ben")]


def test_split_groups_stay_apart_and_a_merged_number_is_gone(archive, lay_out):
    group = archive.cluster()[0]
    apart = archive.split_group([group.faces[0].id]).group
    archive.index(lay_out({f"in/{one}-6.png": (one, 6) for one in (2, 6, 30)}) / "in")
    archive.cluster(looseness=1.1)
    assert archive.photo(group.faces[0].id).group == apart != archive.photo(group.faces[1].id).group
    kept = archive.merge_groups([apart, group.number]).group
    assert {archive.photo(face.id).group for face in group.faces} == {kept}
    with pytest.raises(NotInGalleryError):
        archive.group(apart + group.number - kept)


def test_any_steps_are_undone_exactly(archive):
    chance, states = random.Random(0), []
    for _ in range(60):
        faces, names = chance.sample(range(1, 16), 3), chance.sample(["Ada", "Ben", "Cy", "Di"], 2)
        groups = [archive.photo(face).group for face in faces]
        call, arguments, options = chance.choice(
            [
                *[(archive.label, (faces, names[0]), {})] * 3,
                *((archive.label, (faces,), {word: True}) for word in ("ignore", "no_face", "clear")),
                (archive.label, (faces,), {"not_name": names[0]}),
                (archive.label_group, (groups[0], names[0]), {}),
                (archive.split_group, (faces,), {}),
                (archive.merge_groups, (groups,), {}),
                (archive.rename, names, {"merge": True}),
            ]
        )
        before = standing(archive)
        try:
            states.append((call(*arguments, **options).id, before))
        except InvalidInputError, NotInGalleryError:
            assert standing(archive) == before
    assert len(states) > 40
    for step, before in reversed(states):
        assert archive.undo().id == step
        assert standing(archive) == before
    with pytest.raises(NotInGalleryError, match="nothing to undo"):
        archive.undo()


def test_an_earlier_step_is_undone_unless_a_later_builds_on_it(archive):
    first, second, _ = archive.label(1, "Ada"), archive.label(6, "Ben"), archive.label(6, "Cy")
    archive.undo(first.id)
    with pytest.raises(InvalidInputError, match="later step"):
        archive.undo(second.id)
    assert archive.people() == ["Cy"]


def test_stale_ids_and_bad_arguments_change_nothing(archive):
    archive.label(1, "Émile"), archive.label(6, "Zed"), archive.label(11, "Eve")
    assert archive.people() == ["Émile", "Eve", "Zed"]
    zed, changes = archive.person("Zed").id, archive.changes()
    with pytest.raises(NameTakenError):
        archive.rename(zed, "Eve")
    for call in (lambda: archive.label([2, 999], "New"), lambda: archive.label(2, 999), lambda: archive.photo(2**70)):
        with pytest.raises(NotInGalleryError):
            call()
    for call in (
        lambda: archive.label(2),
        lambda: archive.groups(offset=-1),
        lambda: archive.remove(6, keep_person=True),
    ):
        with pytest.raises(InvalidInputError):
            call()
    assert archive.changes() == changes
    archive.forget(zed)
    with pytest.raises(NotInGalleryError):
        archive.label(2, zed)
    assert (archive.people(), archive.changes() > changes) == (["Émile", "Eve"], True)


def test_people_together_and_the_table(gallery, save, side_by_side):
    both = save("both.png", side_by_side((2, 2), (6, 4)))
    gallery.index([save("a.png", side_by_side((2, 1))), save("b.png", side_by_side((6, 1))), both])
    gallery.label(1, "=Ben"), gallery.label(2, "Cy")
    assert [photo.file for photo in gallery.together(["=Ben", "Cy"])] == [str(both)]
    assert gallery.together(["=Ben", "Cy"], suggested=False).total == 0
    lines = gallery.export_csv().decode("utf-8-sig").splitlines()[1:]
    assert sorted(line.split(",")[:2] for line in lines) == [["", "'=Ben"], ["", "Cy"], ["'=Ben", ""], ["Cy", ""]]
