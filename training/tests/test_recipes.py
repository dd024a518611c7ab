"""A short run of each recipe, on ORL faces. Run with `make test-training`."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from sample_photos import orl
from skimage import data as pictures

import facegraph
from facegraph.models.espdl import Graph, Node
from facegraph.models.session import Session
from training import descriptor, detector, inspector, optimiser, teacher
from training.batches import stacked
from training.export import AsYuNet, export
from training.faces import MARGIN, STORED_SIDE
from training.labels import Labelled, write_labels, yaw_of
from training.layers import as_batch
from training.optimiser import Round, fit, read_weights
from training.views import read_sets
from training.winograd import convolve


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A folder that serves as both DATA and WORK, with the same few photos in every set."""
    folder, photos, crops = tmp_path_factory.mktemp("work"), [], []
    for person in range(1, 31):
        pixels = np.dstack([np.pad(orl(person, 1), 50, constant_values=70)] * 3)
        Image.fromarray(pixels).save(folder / f"{person}.png")
        face = facegraph.detect(pixels)[0]
        photos.append(Labelled(f"{person}.png", np.array([[*face.box, *face.landmarks.ravel(), 1, 1]])))
        crop = cv2.copyMakeBorder(face.aligned(), *[MARGIN] * 4, cv2.BORDER_REPLICATE)
        crops.append(np.dstack([crop, np.full((STORED_SIDE, STORED_SIDE), 255, np.uint8)]))
    for name in ("wider", "celeba", "wiki", "fairface", "utkface", "cfp", "masks", "scenes"):
        write_labels(folder / f"{name}.labels.npz", photos)
    Image.fromarray(pictures.chelsea()).save(folder / "cat.png")
    write_labels(folder / "animals.labels.npz", [Labelled("cat.png", np.zeros((0, 16)))])
    np.save(folder / "animals.mistakes.npy", [(0, 220 + 150j, 200)])
    np.save(folder / "cfp.crops.npy", crops)
    np.save(folder / "cfp.yaws.npy", [yaw_of(photo.faces[0, 4:14]) for photo in photos])
    return folder


@pytest.fixture
def small_teacher(monkeypatch, tmp_path):
    """Random convolutions, with maps of the real teacher's shapes."""
    rng = np.random.default_rng(0)
    shapes = {"a": (256, 3, 8, 8), "b": (256, 256, 2, 2), "c": (64, 256, 1, 1), "head": (512, 3136), "bias": (512,)}
    weights = {name: np.float32(rng.normal(0, 0.05, shape)) for name, shape in shapes.items()}
    weights |= {f"{name} bias": np.zeros(len(weights[name]), np.float32) for name in "abc"}
    nodes = [
        Node(
            "Conv",
            [source, name, f"{name} bias"],
            f"{name} out",
            {"strides": [stride] * 2, "pads": [0] * 4, "group": [1]},
        )
        for source, name, stride in (("input", "a", 8), ("a out", "b", 2), ("b out", "c", 1))
    ]
    graph = Graph([*nodes, Node("Gemm", ["c out", "head", "bias"], "embedding", {})], weights)
    monkeypatch.setattr(teacher, "read_espdl", lambda _: graph)
    monkeypatch.setattr(teacher, "TAPS", dict(enumerate(teacher.TAPS.values())))
    (tmp_path / "teacher.espdl").touch()
    return tmp_path / "teacher.espdl"


def test_the_descriptor_learns_and_its_export_agrees_with_it(work, small_teacher, tmp_path):
    losses = descriptor.train(small_teacher, Round(tmp_path / "descriptor.npz", work, 60 * 12, 12, 0.02, threads=2))
    assert np.mean(losses[-10:]) < 0.8 * np.mean(losses[:10])
    net = descriptor.Descriptor().eval()
    assert read_weights(net, tmp_path / "descriptor.npz") == 60 * 12
    crops = np.array([facegraph.detect(orl(person, 1))[0].aligned() for person in (35, 36)])
    [embeddings] = Session(export(work, work, tmp_path / "descriptor.npz", tmp_path)).run(["embedding"], crops)
    assert torch.cosine_similarity(torch.tensor(embeddings), net(as_batch(crops))[0]).min() > 0.97


@pytest.mark.parametrize(("recipe", "batch", "output"), [(detector, 3, "cls_8"), (inspector, 24, "face")])
def test_the_detection_networks_learn_and_export(work, tmp_path, recipe, batch, output):
    weights = tmp_path / f"{recipe.__name__.split('.')[-1]}.npz"
    losses = recipe.train(work, Round(weights, work, 70 * batch, batch, 0.02, workers=1, repeats=2))
    assert np.mean(losses[-10:]) < 0.8 * np.mean(losses[:10])
    noise = np.random.default_rng(0).integers(256, size=(2, 1, 64, 64, 3), dtype=np.uint8)
    session = Session(export(work, work, weights, tmp_path))
    assert not np.array_equal(*(session.run([output], each)[0] for each in noise))


def test_the_exported_detector_reads_rgb_bytes_as_the_trained_one_reads_bgr_planes(work, tmp_path):
    weights, net = Path(detector.__file__).parent / "weights/detector.npz", AsYuNet().eval()
    read_weights(net, weights)
    picture = np.ascontiguousarray(pictures.astronaut()[:480:3, :384:3])
    [seen] = Session(export(work, work, weights, tmp_path)).run(["cls_16"], picture[None])
    wanted, swapped = (net(as_batch(each[None].copy()))[1].detach().numpy() for each in (picture[..., ::-1], picture))
    assert abs(seen - wanted).max() < min(0.1, abs(seen - swapped).max())


def test_labels_follow_the_faces_into_every_view(work):
    sets, rng, errors = read_sets(work, work), np.random.default_rng(0), []
    for _ in range(30):
        pixels, truth = detector.tile(sets, 192, rng)
        for face in facegraph.detect(pixels)[: len(truth.score)]:
            errors.append(abs(face.landmarks @ (1, 1j) - truth.marks[0]).max() / truth.widths[0])
    assert len(errors) >= 15
    assert np.median(errors) < 0.08


def test_a_killed_round_carries_on_where_it_was(tmp_path, monkeypatch):
    monkeypatch.setattr(optimiser, "_SAVE_EVERY", -1)

    def run(name, dies_at=None):
        torch.manual_seed(0)
        net, steps = torch.nn.Conv2d(16, 16, 1), []

        def losses_of(net, batch):
            steps.append(None)
            if len(steps) == dies_at:
                raise KeyboardInterrupt
            return {"size": net(*batch).square().mean()}

        ones = stacked(lambda _: [np.ones((16, 2, 2), np.float32)], 1)
        return fit(net, ones, losses_of, Round(tmp_path / f"{name}.npz", tmp_path, 20, 1, 0.1))

    with pytest.raises(KeyboardInterrupt):
        run("killed", dies_at=9)
    assert run("killed") == pytest.approx(run("whole")[8:])


@pytest.mark.parametrize("side", [1, 4, 7, 11, 12, 14])
def test_the_fast_convolution_has_the_plain_ones_values_and_gradients(side):
    torch.manual_seed(side)
    given = torch.randn(3, 5, side, side, requires_grad=True), torch.randn(6, 5, 3, 3, requires_grad=True)
    results, weights = (convolve(*given), torch.conv2d(*given, padding=1)), torch.randn(3, 6, side, side)
    ours, plain = ((each, *torch.autograd.grad(each, given, weights)) for each in results)
    for own, wanted in zip(ours, plain, strict=True):
        assert (own - wanted).norm() < 1e-3 * wanted.norm()
