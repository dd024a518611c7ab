"""A short CPU run of each recipe, on ORL faces. Run with `pytest training/tests`."""

from collections import Counter

import cv2
import descriptor
import detector
import numpy as np
import onnx
import pytest
import torch
from export import export
from nuisances import covers, occlude
from packs import LANDMARKS, NOBODY, SCORE, SURE, central_square, read_pack, write_pack
from PIL import Image
from sample_photos import orl, portrait
from skimage import data as pictures
from teacher import Teacher, dlib_file
from views import in_standard_crop, random_views

import facegraph
from facegraph import data
from facegraph.faces.alignment import STANDARD, square_layout, transform
from facegraph.faces.degradation import with_mask
from facegraph.faces.detector import Detector
from facegraph.images import read_image
from facegraph.models.session import Session

SHIPPED = {"descriptor": data.BUILT_IN.parents[2] / "training/weights/descriptor.onnx"}
SHIPPED["detector"] = data.BUILT_IN / "detector.onnx"


def framed(person, photo=1):
    return read_image(np.pad(orl(person, photo), ((44, 44), (54, 54)), constant_values=70))


def as_batch(crops):
    return torch.tensor(np.array(crops)).permute(0, 3, 1, 2) / 255


@pytest.fixture(scope="module")
def faces():
    return [facegraph.detect(framed(person))[0] for person in range(1, 21)]


@pytest.fixture(scope="module")
def packs(tmp_path_factory, faces):
    folder = tmp_path_factory.mktemp("packs")
    labels = [np.float32([[*face.box, *face.landmarks.ravel(), 0.9]]) for face in faces]
    portraits = [central_square(framed(person), label, 250, 80) for person, label in enumerate(labels, 1)]
    write_pack(folder / "faces", [central_square(face.aligned(), NOBODY, 128, 85) for face in faces])
    write_pack(folder / "portraits", portraits[:12])
    write_pack(folder / "crops", portraits[12:])
    write_pack(folder / "scenes", [central_square(pictures.coffee(), NOBODY, 256, 70)])
    return folder


def structure(path):
    graph = onnx.load(path).graph
    sizes = sorted(tuple(tensor.dims) for tensor in graph.initializer if len(tensor.dims) == 4)
    return Counter(node.op_type for node in graph.node)["Conv"], sizes, [output.name for output in graph.output]


def test_the_descriptor_learns_and_exports_as_the_shipped_architecture(packs, faces, tmp_path):
    losses = descriptor.train(packs, tmp_path / "net.pt", steps=50, batch=8)
    assert np.mean(losses[-10:]) < 0.97 * np.mean(losses[:10])
    export(tmp_path / "net.pt", tmp_path / "net.onnx")
    assert structure(tmp_path / "net.onnx") == structure(SHIPPED["descriptor"])

    net = descriptor.Descriptor().eval()
    net.load_state_dict(torch.load(tmp_path / "net.pt"))
    crops = as_batch([face.aligned() for face in faces[:2]]).contiguous() * 255
    exported = Session(tmp_path / "net.onnx").run(descriptor.OUTPUTS, crops.numpy())
    for ours, reference in zip(exported, net(crops), strict=True):
        np.testing.assert_allclose(ours, reference.detach(), atol=0.01 * reference.abs().max().item())


def test_the_detector_learns_and_its_export_finds_a_face(packs, faces, tmp_path):
    losses = detector.train(packs, tmp_path / "net.pt", steps=60, batch=4)
    assert np.mean(losses[-10:]) < 0.6 * np.mean(losses[:10])
    export(tmp_path / "net.pt", tmp_path / "net.onnx")
    assert structure(tmp_path / "net.onnx") == structure(SHIPPED["detector"])

    unseen = framed(30)
    rows = Detector(tmp_path / "net.onnx").sightings(unseen, 0.0)
    assert np.linalg.norm(rows[rows[:, 14].argmax(), :2] - facegraph.detect(unseen)[0].landmarks.mean(0)) < 30


def test_a_seed_repeats_a_run(packs, tmp_path):
    first, again, other = (descriptor.train(packs, tmp_path / "net.pt", 2, 2, seed) for seed in (1, 1, 2))
    assert first == again != other


def test_labels_follow_the_faces_into_every_view(packs):
    torch.manual_seed(0)
    images, labels = read_pack(packs / "portraits.npz", 256)
    views, truth = random_views(images, labels, read_pack(packs / "scenes.npz", 256)[0], 16, 256)
    errors = []
    for view, marks, size in zip(views, truth.marks[:, 0], truth.size[:, 0], strict=True):
        for face in facegraph.detect((view.permute(1, 2, 0) * 255).byte().numpy())[:1]:
            errors.append(abs(face.landmarks - torch.view_as_real(marks).numpy()).max() / size[0].item())
    assert len(errors) >= 12
    assert np.median(errors) < 0.08


def test_mosaics_come_apart_as_they_were_put_together():
    tiles = torch.rand(8, 3, 4, 4)
    mosaics = detector.as_mosaics(tiles, 2)
    assert torch.equal(mosaics[1, :, :4, 4:], tiles[5])
    assert torch.equal(detector.as_tiles(mosaics, 2), tiles)


def test_batched_alignment_is_the_packages(faces):
    marks = torch.view_as_complex(torch.tensor(faces[0].landmarks, dtype=torch.float))
    ours = in_standard_crop(torch.tensor([[70 + 90j]]), marks[None])[0, 0, 0]
    expected = transform(STANDARD.fit(faces[0].landmarks), np.array([70.0, 90.0]))
    np.testing.assert_allclose((ours + 1) * 56, expected, atol=0.01)


def test_covers_are_the_packages_drawings(faces):
    crop = faces[0].aligned()
    in_crop = facegraph.detect(crop, landmarks=[STANDARD.points])[0]
    cover = covers()[3].permute(1, 2, 0).numpy()
    ours = crop * (1 - cover[..., 3:]) + 255 * cover[..., :3]
    np.testing.assert_allclose(ours, with_mask(crop, in_crop, np.random.default_rng(3)), atol=2)

    torch.manual_seed(0)
    plain = torch.full((300, 3, 28, 28), 0.5)
    changed = (occlude(plain, descriptor.jittered_grid(300, 28, 0), 0.1) != plain).flatten(1).any(1)
    assert 0.2 < changed.float().mean() < 0.4


def test_the_teacher_is_dlibs_network(faces):
    dlib = pytest.importorskip("dlib")
    network = dlib.face_recognition_model_v1(str(dlib_file("dlib_face_recognition_resnet_model_v1.dat")))
    crop = facegraph.detect(portrait())[0].aligned(square_layout(150))
    np.testing.assert_allclose(Teacher()(as_batch([crop]))[0], network.compute_face_descriptor(crop), atol=1e-4)


def test_prepare_labels_and_packs_a_data_folder(tmp_path, faces):
    pytest.importorskip("dlib")
    import prepare

    photos = {f"lfw/A_B/A_B_{number:04}.jpg": framed(number) for number in (1, 2, 3)}
    photos |= {f"fairface/train/{number}.jpg": face.aligned() for number, face in enumerate(faces[:4])}
    photos["scenes/rocket.png"] = cv2.resize(pictures.rocket(), (320, 200))
    for name, pixels in photos.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name)
    (tmp_path / "lfw/pairs.txt").write_text("A_B\t1\t2\n")

    prepare.main(tmp_path, SHIPPED["detector"], tmp_path / "packs")  # it has YuNet's outputs

    packed = {path.stem: read_pack(path, 64)[1].numpy() for path in (tmp_path / "packs").iterdir()}
    assert {name: len(labels) for name, labels in packed.items()} == {
        "faces": 4,
        "crops": 2,
        "portraits": 1,
        "scenes": 1,
    }
    untested = packed["portraits"][0, 0]
    np.testing.assert_allclose(untested[LANDMARKS], faces[2].landmarks.ravel() * 256 / 200, atol=5)
    assert untested[SCORE] >= SURE > packed["scenes"][0, 0, SCORE]
