import hashlib
from dataclasses import replace
from types import SimpleNamespace

import cv2
import huggingface_hub
import numpy as np
import onnx
import pytest
from networks import as_sface, as_yunet, tiny
from sample_photos import portrait

import facegraph
from facegraph import InvalidInputError, ModelError, data
from facegraph.faces.alignment import ARCFACE
from facegraph.models import sources
from facegraph.models.adding import add_model
from facegraph.models.network import built_in_network, network_of
from facegraph.models.registry import list_models, use_model
from facegraph.models.session import Session, onnxruntime


@pytest.fixture(scope="module")
def face():
    return facegraph.detect(portrait())[0]


def unmirrored(model):
    return network_of(replace(model, mirror=False))


def unit(vector):
    return vector.ravel() / np.linalg.norm(vector)


def test_the_sface_preset_does_what_opencv_does(tmp_path, face):
    path = tiny(tmp_path / "net.onnx")
    opencv = cv2.FaceRecognizerSF.create(str(path), "")
    crop = opencv.alignCrop(portrait()[..., ::-1].copy(), np.float32([*face.box, *(face.landmarks - 0.5).ravel(), 1]))
    network = unmirrored(add_model(path, preset="SFace"))
    assert abs(face.crop_for(network).astype(int) - crop[..., ::-1]).mean() < 0.5
    np.testing.assert_allclose(unit(face.seen_by(network).embedding), unit(opencv.feature(crop)), atol=0.003)


@pytest.mark.parametrize(
    ("saved", "options", "feed"),
    [
        ({}, {}, lambda rgb: (rgb - 127.5) / 127.5),
        ({"old_exporter": True}, {}, lambda rgb: (rgb - 127.5) / 127.5),
        ({"channels_last": True}, {}, lambda rgb: (rgb - 127.5) / 127.5),
        ({"save_as_external_data": True}, {}, lambda rgb: (rgb - 127.5) / 127.5),
        ({}, {"bgr": True, "mean": 100, "std": 50}, lambda rgb: (rgb[..., ::-1] - 100.0) / 50),
    ],
)
def test_a_descriptor_is_fed_as_asked(tmp_path, face, saved, options, feed):
    model = add_model(tiny(tmp_path / "net.onnx", **saved), **options)
    batch = np.float32(feed(face.aligned(ARCFACE)).transpose(2, 0, 1)[None])
    expected = onnxruntime.InferenceSession(tiny(tmp_path / "plain.onnx")).run(["embedding"], {"input": batch})[0]
    np.testing.assert_allclose(face.seen_by(unmirrored(model)).embedding, expected[0], rtol=1e-3, atol=1e-3)


def test_patch_maps_come_from_the_late_convolutions(tmp_path, face):
    model = add_model(as_sface(tmp_path / "wrapped.onnx"))
    network = network_of(model)
    assert model.preset == "sface"
    assert face.seen_by(network).patches.shape[:2] == (7, 7)
    assert network.fine_patches(face.crop_for(network)).shape[:2] == (14, 14)
    assert unit(face.seen_by(network).embedding) @ face.embedding > 0.85


def test_a_wide_map_is_narrowed(tmp_path, face):
    network = network_of(add_model(tiny(tmp_path / "wide.onnx", channels=512)))
    assert face.seen_by(network).patches.shape == (7, 7, 192)


def test_a_retrained_built_in_network_keeps_its_framing_and_maps(face):
    network = network_of(add_model(data.BUILT_IN / "descriptor.onnx", "retrained"))
    for ours, built_in in zip(face.seen_by(network), face.seen_by(built_in_network()), strict=True):
        np.testing.assert_allclose(ours, built_in, atol=0.03 * abs(built_in).max())


def test_one_file_fed_in_two_ways_is_two_networks(tmp_path):
    path = tiny(tmp_path / "net.onnx")
    assert network_of(add_model(path, "rgb")).key != network_of(add_model(path, "bgr", bgr=True)).key


def test_a_detector_of_fixed_size_is_freed(tmp_path, face):
    path = as_yunet(tmp_path / "Face Detector.ONNX")
    with pytest.raises(ModelError):
        Session(path).run(["cls_8"], np.zeros((1, 96, 96, 3), np.uint8))
    model = add_model(path)
    assert (model.name, model.kind, model.ready) == ("face-detector", "detector", True)
    use_model(model.name)
    np.testing.assert_allclose(facegraph.detect(portrait())[0].landmarks, face.landmarks, atol=0.01)


def write(path, data):
    path.write_bytes(data)
    return path


def without_embedding(path):
    model = onnx.load(tiny(path))
    model.graph.output[0].CopyFrom(onnx.ValueInfoProto(name="small"))
    return write(path, model.SerializeToString())


@pytest.mark.parametrize(
    ("make", "options", "cause"),
    [
        (lambda path: write(path, b""), {}, "no layers"),
        (lambda path: write(path, b"version https://git-lfs.github.com/spec/v1\n"), {}, "not an ONNX"),
        (lambda path: write(path, tiny(path).read_bytes()[:3000]), {}, "damaged"),
        (lambda path: tiny(path, side=224), {}, "1 x 3 x 224 x 224"),
        (lambda path: tiny(path, gain=np.nan), {}, "not finite"),
        (lambda path: tiny(path, gain=0), {}, "same embedding"),
        (without_embedding, {}, "no embedding"),
        (tiny, {"preset": "yunet"}, "YuNet's outputs"),
        (as_yunet, {"preset": "sface"}, "640 x 640"),
        (tiny, {"sha256": "0" * 64}, "SHA-256"),
        (lambda path: path, {}, "no such file"),
    ],
)
def test_a_bad_model_is_named_and_changes_nothing(tmp_path, home, make, options, cause):
    use_model(add_model(tiny(tmp_path / "good.onnx")).name)
    before = {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}
    with pytest.raises(ModelError, match=f"bad.onnx: .*{cause}"):
        add_model(make(tmp_path / "bad.onnx"), **options)
    assert {path: path.is_file() and path.read_bytes() for path in home.rglob("*")} == before


@pytest.mark.parametrize(
    "options", [{"name": "../up"}, {"name": "Built-In"}, {"name": "NET"}, {"preset": "x"}, {"std": 0}, {"mean": np.nan}]
)
def test_bad_settings_are_refused(tmp_path, options):
    path = tiny(tmp_path / "net.onnx")
    add_model(path)
    with pytest.raises(InvalidInputError):
        add_model(path, **{"name": "other"} | options)
    assert len(list_models()) == 3


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 1000)
    with pytest.raises(ModelError, match="over the limit"):
        add_model(tiny(tmp_path / "net.onnx"))


def test_a_folder_gives_its_one_network_or_asks(tmp_path):
    (folder := tmp_path / "pack").mkdir()
    with pytest.raises(ModelError, match=r"no \.onnx"):
        add_model(folder)
    tiny(folder / "a.onnx")
    write(folder / "._a.onnx", b"left by macOS")
    assert add_model(folder).name == "pack"
    tiny(folder / "b.onnx", seed=1)
    with pytest.raises(InvalidInputError, match=r"--file: a\.onnx, b\.onnx"):
        add_model(folder, "second")
    assert add_model(folder, "second", file="b.onnx").source.endswith("b.onnx")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The client's two calls, answered from a local file."""
    path = tiny(tmp_path / "served.onnx")
    entry = SimpleNamespace(rfilename="onnx/net.onnx", size=1, lfs=SimpleNamespace(sha256=None))
    entry.lfs.sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    state = SimpleNamespace(entry=entry, calls=[])

    def model_info(repository, **_):
        state.calls.append(repository)
        if repository == "nobody/nothing":
            raise OSError("404")
        return SimpleNamespace(sha="c0ffee", siblings=[entry])

    def download(repository, file, revision, **_):
        state.calls.append((file, revision))
        return str(path)

    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.chdir(tmp_path)
    return state


def test_a_hub_model_is_pinned_to_its_commit_and_hash(hub):
    model = add_model("someone/Faces")
    assert hub.calls == ["someone/Faces", ("onnx/net.onnx", "c0ffee")]
    assert (model.name, model.source) == ("faces", "hf:someone/Faces@c0ffee/onnx/net.onnx")
    assert model.sha256 == hub.entry.lfs.sha256
    hub.entry.lfs.sha256 = "f" * 64
    with pytest.raises(ModelError, match="SHA-256"):
        add_model("someone/Faces", "again")
    with pytest.raises(ModelError, match=r"nobody/nothing.*404"):
        add_model("nobody/nothing")


def test_a_published_file_must_have_its_known_hash(hub):
    hub.entry.rfilename = "face_recognition_sface_2021dec.onnx"
    with pytest.raises(ModelError, match="not 0ba9fbfa"):
        add_model("sface")


@pytest.mark.parametrize("path", ["weights/missing.onnx", "here/missing", "./missing", "missing"])
def test_a_mistyped_path_is_not_sent_to_the_hub(hub, tmp_path, path):
    (tmp_path / "here").mkdir()
    with pytest.raises(ModelError, match="no such file"):
        add_model(path)
    assert not hub.calls
