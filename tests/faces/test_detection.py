import io

import cv2
import numpy as np
import pytest
from PIL import Image
from sample_photos import orl, portrait
from skimage import data
from skimage.transform import SimilarityTransform

import facegraph
from facegraph.faces.alignment import STANDARD, transform
from facegraph.faces.choice import choose_face
from facegraph.faces.degradation import DEGRADATIONS, degraded_face
from facegraph.faces.detection import faces_on
from facegraph.faces.detector import merge
from facegraph.faces.quality import measured_quality
from facegraph.images import Photo


@pytest.fixture(scope="module")
def face():
    (found,) = facegraph.detect(portrait())
    return found


def test_alignment_is_the_least_squares_similarity(face):
    oracle = SimilarityTransform.from_estimate(face.landmarks, np.array(STANDARD.points))
    assert np.allclose(STANDARD.fit(face.landmarks), oracle.params[:2])


def test_landmarks_lie_on_the_portraits_features(face):
    # Read off the picture by a model: eyes, nose tip, mouth corners.
    assert np.abs(face.landmarks - [(204, 101), (247, 104), (224, 127), (202, 141), (245, 144)]).max() < 6


@pytest.mark.parametrize("angle", [-40, 20, 60, 90, 180, 270])
def test_tilted_and_sideways_photos(face, angle):
    turn = cv2.getRotationMatrix2D((255.5, 255.5), angle, 1)
    (turned,) = facegraph.detect(cv2.warpAffine(portrait(), turn, (512, 512)))
    assert np.abs(turned.landmarks - 0.5 - transform(turn, face.landmarks - 0.5)).max() < 4
    assert facegraph.compare(face, turned).verdict == "same"


@pytest.mark.parametrize("side", [40, 110, 250, 300, 700, 3000])
def test_a_face_that_fills_the_frame(face, side):
    file = io.BytesIO()
    Image.fromarray(cv2.resize(portrait()[70:175, 172:277], (side, side), interpolation=cv2.INTER_CUBIC)).save(
        file, "JPEG"
    )
    (found,) = facegraph.detect(file)
    assert np.abs(found.landmarks * 105 / side + (172, 70) - face.landmarks).max() < 5
    assert facegraph.compare(face, found).verdict == "same"


def test_the_small_faces_of_a_large_group_photo():
    canvas = np.full((1500, 2600), 90, np.uint8)
    corners = [(100 + 199 * index, 700 + 23 * index) for index in range(12)]
    for index, (left, top) in enumerate(corners):
        width = 30 + 4 * index
        canvas[top : top + width * 6 // 5, left : left + width] = cv2.resize(
            orl(index + 1, 1), (width, width * 6 // 5), interpolation=cv2.INTER_AREA
        )
    faces = facegraph.detect(canvas)
    assert sorted((face.box.left - 90) // 199 for face in faces) == list(range(12))
    areas = [face.box.width * face.box.height for face in faces]
    assert areas == sorted(areas, reverse=True)


@pytest.mark.parametrize(("subject", "small_widths"), [(False, [80]), (True, [40, 80])])
def test_twelve_megapixels_are_searched_more_finely_where_faces_are_small(subject, small_widths):
    canvas = np.full((3000, 4000), 90, np.uint8)
    if subject:
        canvas[:1120, :920] = cv2.resize(orl(9, 1), (920, 1120))
    for index, width in enumerate(small_widths):
        small = cv2.resize(orl(index + 1, 1), (width, width * 6 // 5), interpolation=cv2.INTER_AREA)
        canvas[2000 : 2000 + len(small), 2000 + 500 * index :][:, :width] = small
    assert len(facegraph.detect(canvas)) == subject + len(small_widths)


@pytest.mark.parametrize(
    "picture",
    [
        np.zeros((200, 200)),
        np.zeros((1, 1)),
        np.zeros((2, 5000)),
        data.brick(),
        data.text(),
        data.coffee(),
        data.moon(),
    ],
)
def test_pictures_without_a_face(picture):
    assert facegraph.detect(picture) == []
    with pytest.raises(facegraph.NoFaceError):
        facegraph.compare(picture, portrait())


def test_own_boxes_and_landmarks(face):
    (from_box,) = facegraph.detect(portrait(), boxes=[(170, 70, 110, 110)])
    (from_marks,) = facegraph.detect(portrait(), landmarks=[face.landmarks])
    assert from_box.box == (170, 70, 110, 110)
    assert np.abs(from_box.landmarks - face.landmarks).max() < 3
    assert np.array_equal(from_marks.embedding, face.embedding)
    assert facegraph.detect(portrait(), boxes=[]) == []


@pytest.mark.parametrize(
    "given",
    [
        {"boxes": [(600, 0, 50, 50)]},
        {"boxes": [(0, 0, 0, 9)]},
        {"boxes": [(1, 2, 3)]},
        {"landmarks": np.ones((1, 5, 2))},
    ],
)
def test_unusable_boxes_and_landmarks(given):
    with pytest.raises(facegraph.InvalidInputError):
        facegraph.detect(portrait(), **given)


def test_several_faces_need_a_choice_unless_one_dominates(side_by_side):
    pair = side_by_side((1, 1), (2, 1))
    with pytest.raises(facegraph.SeveralFacesError, match="2 faces"):
        choose_face(pair)
    assert choose_face(pair, 2).face.box == facegraph.detect(pair)[1].box
    with pytest.raises(facegraph.InvalidInputError, match="no face 3"):
        choose_face(pair, 3)
    with_bystander = portrait().copy()
    with_bystander[300:356, 400:446] = orl(1, 1)[::2, ::2, None]
    chosen = choose_face(with_bystander)
    assert chosen.face.box.left < 200
    assert "2 faces" in chosen.notice


def test_faces_on_later_pages():
    file = io.BytesIO()
    Image.new("L", (99, 99)).save(file, "TIFF", save_all=True, append_images=[Image.fromarray(orl(1, 1))])
    assert [face.page for face in facegraph.detect(file)] == [2]


@pytest.mark.parametrize(
    ("condition", "flaw"),
    [("mask", "mouth_covered"), ("sunglasses", "eyes_covered"), ("blur", "blurred"), ("small", "small")],
)
def test_quality_sees_each_flaw(face, condition, flaw):
    degraded = degraded_face(face, DEGRADATIONS[condition], np.random.default_rng(0))
    assert max(measured_quality(face)) < 0.2
    assert getattr(measured_quality(degraded), flaw) > 0.4


def test_a_box_on_a_blank_picture_is_no_face():
    with pytest.raises(facegraph.NoFaceError, match="blank"):
        facegraph.detect(np.zeros((120, 120)), boxes=[(20, 20, 80, 80)])


def test_an_inverted_sighting_of_a_face_is_not_averaged_into_the_upright_one(face):
    centre = face.landmarks.mean(0)
    upright = np.r_[centre, face.landmarks.ravel(), 90, 110, 0.99]
    inverted = np.r_[centre, (2 * centre - face.landmarks).ravel(), 90, 110, 0.98]
    assert merge(np.array([inverted, upright])) == pytest.approx(upright[None])


@pytest.mark.parametrize(("face_width", "factors"), [(240, [2]), (100, [2, 1])])
def test_a_large_photo_is_decoded_again_only_for_a_small_face(face_width, factors):
    side = round(len(portrait()) * face_width / facegraph.detect(portrait())[0].box.width)
    picture, asked = Image.new("RGB", (4000, 3000), "grey"), []
    picture.paste(Image.fromarray(portrait()).resize((side, side)), (1000, 800))
    photo = Photo("large", picture.size, lambda factor: asked.append(factor) or np.asarray(picture.reduce(factor)))
    assert facegraph.compare(faces_on(photo), portrait())
    assert asked == factors
