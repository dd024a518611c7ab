"""Small ONNX files with other networks' interfaces."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from facegraph.models.registry import built_in


def _value(name, shape, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def _tensors(**arrays):
    return [numpy_helper.from_array(np.asarray(array), name) for name, array in arrays.items()]


def _read_planes(graph, shape, colours):
    graph.initializer.extend(_tensors(colours=colours, half=np.float32(0.5)))
    nodes = [
        helper.make_node("Add", ["data", "half"], ["rounded"]),
        helper.make_node("Gather", ["rounded", "colours"], ["rgb"], axis=1),
        helper.make_node("Transpose", ["rgb"], ["pixels"], perm=[0, 2, 3, 1]),
        helper.make_node("Cast", ["pixels"], ["input"], to=TensorProto.UINT8),
    ]
    for node in reversed(nodes):
        graph.node.insert(0, node)
    graph.input[0].CopyFrom(_value("data", shape))


def as_sface(path):
    """The built-in descriptor behind SFace's interface: `data` in, and `fc1` alone out."""
    model = onnx.load(built_in().path)
    graph = model.graph
    _read_planes(graph, [1, 3, 112, 112], [0, 1, 2])
    graph.node.append(helper.make_node("Identity", ["embedding"], ["fc1"]))
    del graph.output[:], graph.value_info[:]
    graph.output.append(_value("fc1", [1, 512]))
    for node in graph.node:  # leave no hint of which layers are the patch maps
        for names in (node.input, node.output):
            names[:] = [f"layer_{name[::-1]}" if name in ("fine", "coarse") else name for name in names]
    onnx.save(model, path)
    return path


def tiny(path, side=112, channels=8, gain=1.0, seed=0, channels_last=False, old_exporter=False, **saving):
    """Random weights: convolutions to 14x14 and 7x7, then 32 values."""
    rng, cells = np.random.default_rng(seed), side // 16
    shapes = {"first": (6, 3, 8, 8), "second": (channels, 6, 2, 2), "last": (channels * cells**2, 32)}
    weights = _tensors(**{name: np.float32(rng.normal(0, 0.05, shape) * gain) for name, shape in shapes.items()})
    weights += _tensors(slopes=np.float32([-1.2, 0, 0.25, 1, 1.3, 0.5]).reshape(6, 1, 1))
    shapes["slopes"] = (6, 1, 1)
    nodes = [
        helper.make_node("Transpose", ["input"], ["planes"], perm=[0, 3, 1, 2] if channels_last else [0, 1, 2, 3]),
        helper.make_node("Conv", ["planes", "first"], ["large"], strides=[8, 8]),
        helper.make_node("PRelu", ["large", "slopes"], ["active"]),
        helper.make_node("Conv", ["active", "second"], ["small"], strides=[2, 2]),
        helper.make_node("Flatten", ["small"], ["flat"]),
        helper.make_node("MatMul", ["flat", "last"], ["embedding"]),
    ]
    inputs = [_value("input", ["n", side, side, 3] if channels_last else [1, 3, side, side])]
    inputs = [_value(name, shape) for name, shape in shapes.items() if old_exporter] + inputs
    graph = helper.make_graph(nodes, "tiny", inputs, [_value("embedding", [1, 32])], weights)
    opset, version = (8, 3) if old_exporter else (17, 8)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=version), path, **saving
    )
    return path


def as_yunet(path):
    """The built-in detector with the BGR planes of a fixed size that the published YuNet file declares."""
    model = onnx.load(built_in("detector").path)
    _read_planes(model.graph, [1, 3, 640, 640], [2, 1, 0])
    onnx.save(onnx.shape_inference.infer_shapes(model), path)
    return path
