import json
import stat
from pathlib import Path

import numpy as np
import pytest
from networks import as_yunet, tiny
from sample_photos import orl

import facegraph
from facegraph import InvalidInputError, ModelError, data
from facegraph._support.files import file_hash
from facegraph.models.adding import add_model
from facegraph.models.network import active_network, built_in_network, network_of, session_of
from facegraph.models.registry import active_model, built_in, get_model, list_models, remove_model, use_model
from facegraph.models.session import onnxruntime

GPU_AND_CPU = ["CUDAExecutionProvider", "CPUExecutionProvider"]


def in_use():
    return {model.kind: model.name for model in list_models() if model.active}


def test_the_shipped_models_stay_within_16_mb():
    assert sum(path.stat().st_size for path in data.FOLDER.rglob("*") if path.is_file()) <= 16_000_000


@pytest.mark.parametrize("kind", ["descriptor", "detector", "inspector"])
def test_a_shipped_manifest_has_its_files_hash(kind):
    assert built_in(kind).stored_sha256 == file_hash(built_in(kind).path)


def test_a_model_of_the_first_release_opens_and_says_how_to_renew_its_numbers(tmp_path, orl_face):
    folder = add_model(tiny(tmp_path / "mine.onnx"), preset="facegraph").folder
    fields = json.loads((folder / "model.json").read_text())
    first = {name: fields[name] for name in ("kind", "preset", "source", "sha256", "stored_sha256")}
    (folder / "model.json").write_text(json.dumps(first))
    (folder / "fused.json").write_bytes((Path(__file__).parents[1] / "calibration/format-1.json").read_bytes())
    np.savez(folder / "fused.npz", centre=np.zeros(32))
    use_model("mine")
    assert network_of(get_model("mine")).model.framing == "square"
    assert orl_face(1, 1).embedding.shape == (32,)
    with pytest.raises(ModelError, match="facegraph calibrate FOLDER --model mine"):
        facegraph.compare(orl_face(1, 1), orl_face(1, 2))


def test_nothing_is_written_until_a_model_is_added(home):
    assert in_use() == {"descriptor": "built-in", "detector": "built-in"}
    assert active_network() is built_in_network()
    assert not home.exists()


def test_descriptor_and_detector_are_chosen_apart(tmp_path):
    add_model(tiny(tmp_path / "mine.onnx"))
    finder = add_model(as_yunet(tmp_path / "finder.onnx"))
    assert active_network() is built_in_network()
    use_model("Mine")
    use_model("finder")
    assert active_model("detector") == finder
    assert facegraph.detect(orl(1, 1))[0].embedding.shape == (32,)
    use_model("built-in", "descriptor")
    assert in_use() == {"descriptor": "built-in", "detector": "finder"}
    remove_model("finder")
    assert active_model("detector") == built_in("detector")
    assert [model.name for model in list_models()] == ["built-in", "built-in", "mine"]


def test_a_new_descriptor_gives_no_verdicts_not_even_with_another_models_rates(tmp_path, orl_face):
    use_model(add_model(tiny(tmp_path / "mine.onnx")).name)
    for rates in (None, data.BUILT_IN / "fused.json"):
        with pytest.raises(ModelError, match="facegraph calibrate"):
            facegraph.compare(orl_face(1, 1), orl_face(1, 2), calibration=rates)


def test_a_name_used_again_means_the_new_network(tmp_path, orl_face):
    embeddings = []
    for seed in (0, 1):
        use_model(add_model(tiny(tmp_path / "mine.onnx", seed=seed)).name)
        embeddings.append(orl_face(1, 1).embedding)
        remove_model("mine")
    assert abs(embeddings[0] @ embeddings[1]) < 0.9


def test_a_file_that_changed_is_refused_and_can_be_removed(tmp_path):
    model = add_model(tiny(tmp_path / "mine.onnx"))
    assert stat.S_IMODE(model.folder.stat().st_mode) == 0o700
    use_model("mine")
    tiny(model.path, seed=1)
    for call in (active_network, lambda: use_model("mine")):
        with pytest.raises(ModelError, match="has changed"):
            call()
    (model.folder / "model.json").write_text("[")
    with pytest.raises(ModelError, match="models remove mine"):
        active_network()
    remove_model("mine")
    assert active_network() is built_in_network()


@pytest.mark.parametrize("name", ["built-in", "..", "", "a/b", "missing"])
def test_only_added_models_can_be_removed(tmp_path, name):
    model = add_model(tiny(tmp_path / "mine.onnx"))
    with pytest.raises((InvalidInputError, ModelError)):
        remove_model(name)
    assert model.path.exists()


def test_the_commands_walk_the_user_through(tmp_path, run):
    added = run("models", "add", tiny(tmp_path / "net.onnx"), "--name", "mine", "--use")
    assert in_use()["descriptor"] == "built-in"
    assert "facegraph calibrate FOLDER --model mine" in added.stderr
    assert "no verdicts" in run("models", "use", "mine").stderr
    listed = json.loads(run("models", "list", "--json").stdout.splitlines()[-1])
    assert (listed["name"], listed["active"], listed["ready"]) == ("mine", True, False)
    assert run("models", "remove", "mine").returncode == 0
    assert run("models", "use", "mine").returncode == 2


def test_only_an_added_network_is_offered_an_installed_gpu(tmp_path, monkeypatch):
    model, offered, real = add_model(tiny(tmp_path / "mine.onnx")), [], onnxruntime.InferenceSession
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["AzureExecutionProvider", *GPU_AND_CPU])
    monkeypatch.setattr(
        onnxruntime, "InferenceSession", lambda *given: offered.append(given[2]) or real(*given[:2], GPU_AND_CPU[1:])
    )
    for each in (model, built_in("inspector")):
        session_of.__wrapped__(each)
    assert offered == [GPU_AND_CPU, GPU_AND_CPU[1:]]
