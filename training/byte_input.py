"""Rewriting a quantised network to read a picture's own bytes, with exactly the same result.

onnxruntime is four times slower on three channels than on a multiple of four. So the first convolution reads each
four pixels of a row as one of twelve channels, and gives its two outputs for them side by side.
"""

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from facegraph._support.arrays import Array


def read_bytes(model: ModelProto, shape: list[int | str], bgr: bool) -> None:
    """The new input is RGB, of `shape`: n, height, width, 3. The old one must have been quantised to its own bytes."""
    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    maker = {node.output[0]: node for node in graph.node}
    user = {node.input[0]: node for node in graph.node}
    first = next(node for node in graph.node if node.op_type == "Conv")
    pixels, kernel, bias = (maker[name] for name in first.input)
    if [numpy_helper.to_array(tensors[name]).item() for name in pixels.input[1:]] != [1 / 64, 128]:
        raise ValueError("The examples must hold both black and white.")

    for name in dict.fromkeys([*kernel.input, *bias.input]):
        values = numpy_helper.to_array(tensors[name])
        wider = _paired(values[:, :: -1 if bgr else 1]) if values.ndim == 4 else np.tile(values, 2)
        tensors[name].CopyFrom(numpy_helper.from_array(wider, name))
    del first.attribute[:]
    first.attribute.extend([helper.make_attribute("strides", [2, 1]), helper.make_attribute("pads", [1, 1, 1, 0])])

    rounded, width = user[first.output[0]], tensors[kernel.input[0]].dims[0] // 2
    before = _regrouped("input", 12, pixels.input[0])
    after = [helper.make_node("Transpose", ["paired"], ["pairs"], perm=[0, 2, 3, 1])]
    after += _regrouped("pairs", width, rounded.output[0])
    rounded.output[0], scaling = "paired", [user["input"]]
    while scaling[-1].op_type != "QuantizeLinear":
        scaling.append(user[scaling[-1].output[0]])
    kept = [each for node in graph.node if node not in scaling for each in [node, *(after if node == rounded else [])]]
    used = {name for node in kept for name in node.input}
    initializers = [tensor for tensor in graph.initializer if tensor.name in used]
    del graph.node[:], graph.value_info[:], graph.initializer[:]
    graph.node.extend(before + kept)
    graph.initializer.extend(initializers)
    graph.input[0].CopyFrom(helper.make_tensor_value_info("input", TensorProto.UINT8, shape))


def _paired(kernel: Array) -> Array:
    """A 3 x 3 kernel of stride 2, for two outputs at once, over a group of four pixels and the group before it."""
    wide = np.zeros((2, len(kernel), 3, 3, 8), kernel.dtype)  # output, filter, colour, row, pixel
    wide[0, ..., 3:6] = wide[1, ..., 5:8] = kernel
    return wide.reshape(-1, 3, 3, 2, 4).transpose(0, 4, 1, 2, 3).reshape(-1, 12, 3, 2)


def _regrouped(source: str, channels: int, target: str) -> list[NodeProto]:
    """Rows cut into other `channels`, which then come first. onnxruntime cancels the transposes."""
    shape = numpy_helper.from_array(np.array([0, 0, -1, channels]))
    return [
        helper.make_node("Constant", [], [f"{source}.shape"], value=shape),
        helper.make_node("Reshape", [source, f"{source}.shape"], [f"{source}.rows"]),
        helper.make_node("Transpose", [f"{source}.rows"], [target], perm=[0, 3, 1, 2]),
    ]
