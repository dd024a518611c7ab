"""The bookkeeping of tracks, with a judge that knows the truth. A face's file says who it is."""

import gc
import weakref

import numpy as np

from facegraph.faces.face import Box, Face
from facegraph.faces.tracks import MOST_KEPT, Likeness, follow
from facegraph.images import Photo
from facegraph.images.video import Frame

SCENE = Photo("film", (1000, 500), None)


class Knowing:
    """It cannot tell "?" from anyone, and takes "AB" for both A and B."""

    def merit(self, face):
        return 0 if face.file == "?" else face.confidence

    def likeness(self, a, b):
        if "?" in (a.file, b.file):
            return Likeness.UNSURE
        return Likeness.SAME if set(a.file) & set(b.file) else Likeness.DIFFERENT

    def are_copies(self, a, b):
        return a.page == b.page


def face(who, left=0, merit=0.5, pose=1):
    return Face(Box(left, 0, 100, 100), None, None, merit, who, pose)


def looks(frames, cuts=()):
    for second, faces in enumerate(frames):
        yield Frame(SCENE, second, second + 1, [np.full((4, 4), 99 * (second in cuts))]), faces


def stays(*frames, cuts=()):
    return sorted((each.faces[0].file, each.start, each.end) for each in follow(looks(frames, cuts), Knowing()))


def test_people_who_change_places_stay_themselves():
    assert stays([face("A"), face("B", 300)], [face("B"), face("A", 300)]) == [("A", 0, 2), ("B", 0, 2)]


def test_a_short_absence_is_bridged_and_a_long_one_is_not():
    assert stays([face("A")], [], [], [face("A")], [], [], [], [face("A")]) == [("A", 0, 4), ("A", 7, 8)]


def test_an_appearance_does_not_span_another_persons_shot():
    assert stays([face("A")], [face("B")], [face("A")], cuts=[1, 2]) == [("A", 0, 1), ("A", 2, 3), ("B", 1, 2)]
    assert stays([face("A")], [face("A", 500)], cuts=[1]) == [("A", 0, 2)]


def test_an_indistinct_face_is_followed_by_its_place_but_not_across_a_cut():
    frames = [face("A")], [face("?", 40)], [], [face("?", 80)], [face("?", 80)]
    assert stays(*frames) == [("A", 0, 5)]
    assert stays(*frames, cuts=[2]) == [("?", 3, 5), ("A", 0, 2)]
    assert stays([face("A")], [face("?", 500)]) == [("A", 0, 1)]


def test_a_dissolve_does_not_lead_from_one_person_to_another():
    assert stays([face("A")], [face("AB", merit=0.2)], [face("B")]) == [("A", 0, 2), ("B", 2, 3)]


def test_two_faces_of_one_frame_never_share_a_track():
    assert stays([face("A")], [face("A", 20), face("A", 200)]) == [("A", 0, 2), ("A", 1, 2)]


def test_the_best_unlike_views_are_kept():
    merits = np.random.default_rng(0).random(60)
    (stay,) = follow(looks([face("A", 0, merit, second % 9)] for second, merit in enumerate(merits)), Knowing())
    best_of_each_pose = sorted((max(merits[pose::9]) for pose in range(9)), reverse=True)
    assert [face.confidence for face in stay.faces] == best_of_each_pose[:MOST_KEPT]
    assert [merits[time] for time in stay.times] == best_of_each_pose[:MOST_KEPT]


def test_a_long_film_holds_few_faces_at_a_time():
    alive = weakref.WeakSet()

    def frames():
        for second in range(1000):
            faces = [face("A", pose=second), face(chr(200 + second // 10), 500, pose=second)]
            alive.update(faces)
            yield faces
        gc.collect()
        assert len(alive) <= 4 * (MOST_KEPT + 1)

    assert sum(1 for _ in follow(looks(frames()), Knowing())) == 101
