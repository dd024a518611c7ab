"""The .espdl reader, and the way from `models add mobileface --use` to verdicts."""

import hashlib
import os
import struct
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from sample_photos import orl
from scipy.signal import correlate

import facegraph
from facegraph import ModelError
from facegraph.methods.fused import load_fused
from facegraph.models import adding, sources
from facegraph.models.espdl import read_espdl
from facegraph.models.network import Network, network_of
from facegraph.models.registry import known_models

FILE = "human_face_feat_mbf_s8_v1.espdl"
REAL = Path(os.environ.get("FACEGRAPH_MOBILEFACE") or Path(__file__).parents[3] / "shared/models" / FILE)
RNG = np.random.default_rng(0)
WEIGHTS = {
    "first": RNG.integers(-127, 128, (32, 3, 16, 16)),
    "slope": RNG.integers(0, 128, 32),
    "depthwise": RNG.integers(-127, 128, (32, 1, 3, 3)),
    "last": RNG.integers(-127, 128, (48, 32 * 49, 1, 1)),
    "bias": RNG.integers(-99_999, 99_999, 48),
}
EXPONENT = -9


def espdl(activation="PRelu"):
    """A small network in Espressif's format, written with the FlatBuffers library."""
    builder = flatbuffers.Builder()

    def table(fields, **numbers):
        builder.StartObject(14)
        for slot, offset in fields.items():
            builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
        if numbers:
            builder.PrependInt32Slot(1, numbers["data_type"], 0)
        return builder.EndObject()

    def tables(offsets):
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    def integers(values):
        return builder.CreateNumpyVector(np.array(values, "<i8"))

    def tensor(name, values):
        shape, layout = values.shape, ""
        if values.ndim == 4:
            outputs, inputs, height, width = shape
            shape = (height, width, outputs, 1) if inputs == 1 else (height, width, inputs, outputs)
            values = np.stack([group.transpose(2, 3, 1, 0) for group in np.split(values, outputs // 16)])
            layout = "layout ==> N16HWC16"
        raw = values.astype("<i4" if name == "bias" else "i1").tobytes()
        blocks = builder.CreateByteVector(raw)
        struct.pack_into("<I", builder.Bytes, builder.Head(), len(raw) // 16)  # its length counts blocks of 16 bytes
        fields = {8: blocks, 0: integers(shape), 6: builder.CreateString(name)}
        fields |= {7: builder.CreateString(layout), 13: integers([EXPONENT])}
        return table(fields, data_type=6 if name == "bias" else 3)

    def node(operator, inputs, output, **settings):
        attributes = [table({0: builder.CreateString(key), 11: integers(value)}) for key, value in settings.items()]
        names = [tables([builder.CreateString(name) for name in each]) for each in (inputs, [output])]
        return table({0: names[0], 1: names[1], 3: builder.CreateString(operator), 5: tables(attributes)})

    nodes = [
        node("Conv", ["input", "first"], "a", strides=[16, 16], pads=[0] * 4, group=[1]),
        node(activation, ["a", "slope"], "b"),
        node("Conv", ["b", "depthwise"], "c", strides=[1, 1], pads=[1] * 4, group=[32]),
        node("Add", ["b", "c"], "d"),
        node("Transpose", ["d"], "e", perm=[0, 3, 1, 2]),
        node("Flatten", ["e"], "f"),
        node("Gemm", ["f", "last", "bias"], "embedding"),
    ]
    graph = table({0: tables(nodes), 2: tables([tensor(*each) for each in WEIGHTS.items()])})
    builder.Finish(table({7: graph}))
    return b"EDL2" + bytes(12) + bytes(builder.Output())


@pytest.fixture(scope="module")
def small():
    return espdl()


def test_weights_are_read_in_onnxs_order(small):
    graph = read_espdl(small)
    assert [node.operator for node in graph.nodes][::3] == ["Conv", "Add", "Gemm"]
    for name, integers in WEIGHTS.items():
        assert np.array_equal(graph.weights[name], integers * 2.0**EXPONENT)


def test_the_converted_network_computes_what_the_file_says(small, tmp_path):
    (tmp_path / "net.espdl").write_bytes(small)
    crop = RNG.integers(0, 256, (112, 112, 3), np.uint8)
    first, slope, depthwise, last, bias = (values * 2.0**EXPONENT for values in WEIGHTS.values())
    a = np.einsum("rycxk,okyx->orc", (crop / 127.5 - 1).reshape(7, 16, 7, 16, 3), first)
    b = np.where(a < 0, a * slope[:, None, None], a)
    d = b + [correlate(plane, taps[0], "same") for plane, taps in zip(b, depthwise, strict=True)]
    [features] = network_of(facegraph.add_model(tmp_path / "net.espdl")).describe([crop])
    mirrored = network_of(replace(facegraph.list_models()[-1], mirror=False)).describe([crop, crop[:, ::-1]])
    np.testing.assert_allclose(mirrored[0].embedding, last[..., 0, 0] @ d.ravel() + bias, atol=1e-3)
    np.testing.assert_allclose(features.embedding, (mirrored[0].embedding + mirrored[1].embedding) / 2, atol=1e-4)


def test_a_damaged_or_unsupported_file_is_refused(small, tmp_path):
    for content, cause in ((small[: len(small) // 2], "damaged"), (small[:18], "damaged"), (espdl("Swish"), "Swish")):
        (tmp_path / "net.espdl").write_bytes(content)
        with pytest.raises(ModelError, match=cause):
            facegraph.add_model(tmp_path / "net.espdl")


@pytest.fixture
def makers(small, monkeypatch):
    """A server on this machine that stands in for Espressif's, with the small network as mobileface."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(small)))
            self.end_headers()
            self.wfile.write(server.content)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.status, server.content, server.requests = 200, small, 0
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/{FILE}"
    known = [replace(known_models()[0], source=url, sha256=hashlib.sha256(small).hexdigest())]
    for module in (adding, sources):
        monkeypatch.setattr(module, "known_models", lambda: known)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def test_it_is_fetched_once_and_only_when_asked(makers, small, tmp_path):
    with pytest.raises(ModelError, match="models add mobileface --use"):
        facegraph.use_model("mobileface")
    assert makers.requests == 0
    model = facegraph.add_model("MobileFace")
    assert (model.name, model.ready, model.active) == ("mobileface", True, False)
    (tmp_path / "renamed.bin").write_bytes(small)
    assert facegraph.add_model("mobileface") == facegraph.add_model(tmp_path / "renamed.bin") == model
    assert makers.requests == 1


def test_the_file_from_disk_is_known_by_its_hash_unless_it_is_fed_differently(makers, small, tmp_path):
    (tmp_path / "download.espdl").write_bytes(small)
    assert not facegraph.add_model(tmp_path / "download.espdl", bgr=True).ready
    assert facegraph.add_model(tmp_path / "download.espdl").name == "mobileface"
    assert makers.requests == 0


@pytest.mark.parametrize(
    ("failure", "message"),
    [("cut off", "could not be fetched"), ("changed", "SHA-256"), ("gone", "could not"), ("offline", "elsewhere")],
)
def test_a_failed_download_leaves_nothing(makers, small, home, failure, message):
    makers.content = {"cut off": small[:1000], "changed": small[:-1] + b"?"}.get(failure, small)
    makers.status = 404 if failure == "gone" else 200
    if failure == "offline":
        makers.shutdown()
        makers.server_close()
    with pytest.raises(ModelError, match=message):
        facegraph.add_model("mobileface")
    assert list((home / "models").iterdir()) == []


def test_the_shipped_numbers_belong_to_the_pinned_file():
    [known] = known_models()
    assert "/espressif/esp-dl/12c0616de145b704e1149c474b9a1e852e631d67/" in known.source
    method = load_fused(Network(known))
    assert method.calibration.method_key == method.key


@pytest.mark.skipif(not REAL.exists(), reason=f"set FACEGRAPH_MOBILEFACE to Espressif's {FILE}")
def test_the_real_file_gives_verdicts_at_once(run):
    assert "now mobileface" in run("models", "add", REAL, "--use").stdout
    verdicts = [
        [facegraph.compare(orl(person, 1), orl(other, 2)).verdict for other in (1, 2, 3)] for person in (1, 2, 3)
    ]
    assert np.array_equal(np.array(verdicts) == "same", np.eye(3))
