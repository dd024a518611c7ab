"""Rewriting another network's graph to the built-in one's inputs and outputs, so that the rest knows one interface."""

import math
import struct
from pathlib import Path
from typing import Any

import numpy as np

from facegraph._support.arrays import Array
from facegraph.errors import ModelError, needs_extra
from facegraph.models.espdl import Graph, is_espdl, read_espdl
from facegraph.models.presets import DETECTOR_PRESET, Preset
from facegraph.models.session import Session

with needs_extra("models", "Adding a model"):
    import onnx
    from onnx import TensorProto, helper, numpy_helper

SIDE = 112
DESCRIPTOR_OUTPUTS = ["embedding", "coarse", "fine"]
_DETECTOR_VALUES = {"cls": 1, "obj": 1, "bbox": 4, "kps": 10}
_STRIDES = (8, 16, 32)
_CONVOLUTIONS = ("Conv", "QLinearConv", "ConvInteger")
_EMBEDDING_SIZES = range(16, 4097)
_MAP_SIDES = range(6, 29)
_MOST_CHANNELS = 192


class UnsuitableError(ModelError):
    """Why a network cannot serve, as a clause that follows its file's name."""


def load(path: Path) -> onnx.ModelProto:
    if is_espdl(path):
        try:
            return from_espdl(read_espdl(path.read_bytes()))
        except (struct.error, ValueError, LookupError) as error:
            raise UnsuitableError(f"is a damaged or unsupported .espdl file ({error})") from error
    try:
        model = onnx.load(path, format="protobuf")
    except Exception as error:  # protobuf, the checker of external data and the file system share no narrower base
        raise UnsuitableError(f"is damaged or not an ONNX file ({error})") from error
    if not model.graph.node:
        raise UnsuitableError("is not an ONNX network: it has no layers")
    if len(inputs := _inputs(model)) != 1:
        raise UnsuitableError(f"takes {len(inputs)} inputs, where a face network takes one picture")
    return model


def from_espdl(graph: Graph) -> onnx.ModelProto:
    """The same network in single precision. The chip's channels come last, so its transposes are not needed here."""
    weights, nodes = dict(graph.weights), []
    for operator, inputs, output, settings in graph.nodes:
        attributes: dict[str, Any] = {}
        match operator:
            case "Conv":
                attributes = {"strides": settings["strides"], "pads": settings["pads"], "group": settings["group"][0]}
            case "PRelu":
                weights[inputs[1]] = weights[inputs[1]].reshape(-1, 1, 1)
            case "Gemm":
                weights[inputs[1]], attributes = weights[inputs[1]].reshape(len(weights[inputs[1]]), -1), {"transB": 1}
            case "Transpose":
                operator = "Identity"
            case _ if operator not in ("Add", "Flatten"):
                raise ValueError(f"it uses the operator {operator}")
        nodes.append(helper.make_node(operator, inputs, [output], **attributes))
    picture = helper.make_tensor_value_info(nodes[0].input[0], TensorProto.FLOAT, [1, 3, SIDE, SIDE])
    embedding = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)
    tensors = [numpy_helper.from_array(values, name) for name, values in weights.items()]
    converted = helper.make_graph(nodes, "espdl", [picture], [embedding], tensors)
    return helper.make_model(converted, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def guess_preset(model: onnx.ModelProto) -> str:
    outputs = {output.name for output in model.graph.output}
    if "cls_8" in outputs:
        return DETECTOR_PRESET
    if outputs.issuperset(DESCRIPTOR_OUTPUTS):
        return "facegraph"
    # A network that scales its input itself, as SFace does, wants plain pixels.
    reached = {_inputs(model)[0].name}
    for node in model.graph.node:
        if reached.intersection(node.input):
            if node.op_type in ("Sub", "Mul", "Div", "Add"):
                return "sface"
            if node.op_type in _CONVOLUTIONS:
                break
            reached.update(node.output)
    return "arcface"


def write_detector(model: onnx.ModelProto, target: Path) -> None:
    """Free the input's size, which the published YuNet declares as 640x640 though its layers take any."""
    picture = _inputs(model)[0]
    if picture.type.tensor_type.elem_type != TensorProto.UINT8:  # as the built-in one's recipe writes it
        picture.CopyFrom(helper.make_tensor_value_info(picture.name, TensorProto.FLOAT, [1, 3, "height", "width"]))
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    shapes = {
        f"{kind}_{stride}": (1, 96 * 160 // stride**2, values)
        for kind, values in _DETECTOR_VALUES.items()
        for stride in _STRIDES
    }
    if missing := shapes.keys() - {output.name for output in model.graph.output}:
        raise UnsuitableError(f"is no detector with YuNet's outputs: it lacks {min(missing)}")
    for (name, shape), result in zip(shapes.items(), _try(model, target, list(shapes), (96, 160))[0], strict=True):
        if result.shape != shape:
            raise UnsuitableError(f"gives {name} the shape {result.shape} for a 160x96 picture, not YuNet's {shape}")


def write_descriptor(model: onnx.ModelProto, preset: Preset, target: Path) -> None:
    """RGB pixels in; the embedding and two patch maps out."""
    model = onnx.compose.add_prefix(model, "net/", inplace=True)
    graph = model.graph
    _feed_pixels(model, preset)
    outputs = [output.name for output in graph.output]
    layers = [node.output[0] for node in graph.node if node.op_type in _CONVOLUTIONS and node.output[0] not in outputs]
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in layers)
    results, others = (dict(zip(outputs + layers, run, strict=True)) for run in _try(model, target, outputs + layers))

    vectors = [name for name in outputs if results[name].squeeze().ndim == 1 and results[name].size in _EMBEDDING_SIZES]
    if not vectors:
        raise UnsuitableError(f"gives no embedding: its output has the shape {results[outputs[0]].shape}")
    if np.allclose(results[vectors[0]], others[vectors[0]], atol=0):
        raise UnsuitableError("gives the same embedding for different pictures")
    graph.node.append(helper.make_node("Cast", vectors[:1], ["vector"], to=TensorProto.FLOAT))
    graph.node.append(helper.make_node("Flatten", ["vector"], ["embedding"], axis=0))

    maps = {name: result.shape for name, result in results.items() if _is_patch_map(result)}
    coarse = "net/coarse" if "net/coarse" in maps else _latest_small_map(maps, 0)
    if coarse is None:
        raise UnsuitableError("has no convolution that gives a patch map of 6x6 to 28x28")
    fine = "net/fine" if "net/fine" in maps else _latest_small_map(maps, maps[coarse][2]) or coarse
    for layer, name in ((coarse, "coarse"), (fine, "fine")):
        graph.node.extend(_patch_map(layer, maps[layer][1], name))
    del graph.output[:]
    graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in DESCRIPTOR_OUTPUTS)
    _replace_prelus(graph)
    _try(model, target, DESCRIPTOR_OUTPUTS)


def _replace_prelus(graph: onnx.GraphProto) -> None:
    """PRelu(x) is slope * x + (1 - slope) * Relu(x). onnxruntime runs a whole network twice as fast in that form."""
    tensors, nodes = {tensor.name: tensor for tensor in graph.initializer}, []
    for node in graph.node:
        slopes = tensors.get(node.input[1]) if node.op_type == "PRelu" else None
        is_by_channel = slopes and slopes.data_type == TensorProto.FLOAT and slopes.dims[-2:] == [1, 1]
        if not (slopes and is_by_channel and (count := math.prod(slopes.dims)) > 1):
            nodes.append(node)
            continue
        x, y, slope = node.input[0], node.output[0], numpy_helper.to_array(slopes).reshape(count, 1, 1, 1)
        nodes += [
            _constant(f"{y}.slope", slope),
            _constant(f"{y}.rest", 1 - slope),
            helper.make_node("Relu", [x], [f"{y}.relu"]),
            helper.make_node("Conv", [f"{y}.relu", f"{y}.rest"], [f"{y}.bent"], group=count),
            helper.make_node("Conv", [x, f"{y}.slope"], [f"{y}.straight"], group=count),
            helper.make_node("Add", [f"{y}.straight", f"{y}.bent"], [y]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)


def _inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    weights = {tensor.name for tensor in model.graph.initializer}  # old exporters list these as inputs too
    return [value for value in model.graph.input if value.name not in weights]


def _feed_pixels(model: onnx.ModelProto, preset: Preset) -> None:
    own = _inputs(model)[0]
    shape = [size.dim_value if size.dim_value > 0 else None for size in own.type.tensor_type.shape.dim]
    channels_last = shape[3:] == [3]
    wanted = (1, SIDE, SIDE, 3) if channels_last else (1, 3, SIDE, SIDE)
    if len(shape) != 4 or any(size not in (None, need) for size, need in zip(shape, wanted, strict=True)):
        found = " x ".join(str(size or "any") for size in shape) or "unknown"
        raise UnsuitableError(f"takes an input of shape {found}, where a descriptor takes 1 x 3 x {SIDE} x {SIDE}")
    mixing = np.eye(3)[:: -1 if preset.bgr else 1] / preset.std
    nodes = [
        _constant("mixing", mixing[..., None, None]),
        _constant("offset", np.full(3, -preset.mean / preset.std)),
        helper.make_node("Conv", ["input", "mixing", "offset"], ["scaled"]),
        helper.make_node("Transpose", ["scaled"], ["ordered"], perm=[0, 2, 3, 1] if channels_last else [0, 1, 2, 3]),
        helper.make_node("Cast", ["ordered"], [own.name], to=own.type.tensor_type.elem_type),
    ]
    for node in reversed(nodes):
        model.graph.node.insert(0, node)
    own.CopyFrom(helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, 3, SIDE, SIDE]))


def _is_patch_map(result: Array) -> bool:
    return result.ndim == 4 and result.shape[2] == result.shape[3] and result.shape[2] in _MAP_SIDES


def _latest_small_map(maps: dict[str, tuple[Any, ...]], above: int) -> str | None:
    return min((name for name in reversed(maps) if maps[name][2] > above), key=lambda name: maps[name][2], default=None)


def _patch_map(layer: str, channels: int, name: str) -> list[onnx.NodeProto]:
    """A wide map is narrowed by a fixed random projection, which keeps distances and bounds the memory of a fit."""
    if channels <= _MOST_CHANNELS:
        return [helper.make_node("Cast", [layer], [name], to=TensorProto.FLOAT)]
    signs = np.random.default_rng(0).choice([-1, 1], (_MOST_CHANNELS, channels, 1, 1))
    return [
        helper.make_node("Cast", [layer], [f"{name}.wide"], to=TensorProto.FLOAT),
        _constant(f"{name}.signs", signs / math.sqrt(channels)),
        helper.make_node("Conv", [f"{name}.wide", f"{name}.signs"], [name]),
    ]


def _constant(name: str, values: Array) -> onnx.NodeProto:
    return helper.make_node("Constant", [], [name], value=numpy_helper.from_array(values.astype(np.float32)))


def _try(
    model: onnx.ModelProto, target: Path, outputs: list[str], size: tuple[int, int] = (SIDE, SIDE)
) -> list[list[Array]]:
    """Write the network, and run it on two test pictures."""
    target.touch(0o600)
    target.write_bytes(model.SerializeToString())
    pictures = np.random.default_rng(0).uniform(0, 1, (2, 1, *size, 3)) * np.reshape([255, 100], (2, 1, 1, 1, 1))
    try:
        session = Session(target)
        runs = [[np.asarray(result) for result in session.run(outputs, each)] for each in pictures.astype(np.uint8)]
    except ModelError as error:
        raise UnsuitableError(f"does not run ({error.__cause__})") from error
    if not all(result.dtype.kind in "fiub" and np.isfinite(result).all() for run in runs for result in run):
        raise UnsuitableError("gives values that are not finite numbers")
    return runs
