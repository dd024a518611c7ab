"""Read a network in Espressif's .espdl format.

The file is a header of 16 bytes and a FlatBuffer that mirrors ONNX. The numbers that `_Table` is asked for are the
fields' positions in the schema, `esp-dl/fbs_loader/espdl.fbs` in github.com/espressif/esp-dl.
"""

import math
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Array, Floats

_MAGIC, _HEADER = b"EDL2", 16
_INTEGER_TYPES = {3: "i1", 6: "<i4"}
_GROUP = 16  # output channels that are stored together


class Node(NamedTuple):
    operator: str
    inputs: list[str]
    output: str
    settings: dict[str, list[int]]


class Graph(NamedTuple):
    """The nodes in the order that they run, and their weights in ONNX's order of axes."""

    nodes: list[Node]
    weights: dict[str, Floats]


def is_espdl(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def read_espdl(data: bytes) -> Graph:
    body = data[_HEADER:]
    graph = _Table(body, struct.unpack_from("<I", body)[0]).table(7)
    nodes = [
        Node(node.text(3), node.texts(0), node.texts(1)[0], {each.text(0): _integers(each) for each in node.tables(5)})
        for node in graph.tables(0)
    ]
    return Graph(nodes, {tensor.text(6): _weights(tensor) for tensor in graph.tables(2)})


def _integers(attribute: _Table) -> list[int]:
    return attribute.array(11, "<i8").tolist() or [attribute.scalar(5, "<q")]


def _weights(tensor: _Table) -> Floats:
    """Weights are stored as integers, with one power of two for the whole tensor."""
    shape = tensor.array(0, "<i8").tolist()
    integers = tensor.array(8, "u1", width=16).view(_INTEGER_TYPES[tensor.scalar(1, "<i")])[: math.prod(shape)]
    values: Floats = np.ldexp(integers.astype(np.float32), int(tensor.array(13, "<i8")[0]))
    if "N16HWC16" not in tensor.text(7):
        return values
    height, width, inputs, outputs = shape
    if outputs == 1:  # depthwise
        inputs, outputs = 1, inputs
    grouped = values.reshape(outputs // _GROUP, height, width, inputs, _GROUP)
    return grouped.transpose(0, 4, 3, 1, 2).reshape(outputs, inputs, height, width)


class _Table:
    """A FlatBuffers table. A field that is absent reads as zero or as empty."""

    def __init__(self, data: bytes, start: int) -> None:
        self._data, self._start = data, start
        self._offsets = start - self._number(start, "<i")

    def scalar(self, field: int, kind: str) -> int:
        return self._number(at, kind) if (at := self._position(field)) else 0

    def array(self, field: int, dtype: str, width: int = 1) -> Array:
        at = self._position(field)
        return self._vector(self._follow(at), dtype, width) if at else np.zeros(0, dtype)

    def text(self, field: int) -> str:
        return self.array(field, "u1").tobytes().decode()

    def texts(self, field: int) -> list[str]:
        return [self._vector(at, "u1").tobytes().decode() for at in self._items(field)]

    def table(self, field: int) -> _Table:
        return _Table(self._data, self._follow(self._position(field)))

    def tables(self, field: int) -> list[_Table]:
        return [_Table(self._data, at) for at in self._items(field)]

    def _items(self, field: int) -> list[int]:
        if not (at := self._position(field)):
            return []
        start = self._follow(at)
        return [self._follow(start + 4 + 4 * index) for index in range(self._number(start))]

    def _position(self, field: int) -> int:
        entry = 4 + 2 * field
        offset = self._number(self._offsets + entry, "<H") if entry < self._number(self._offsets, "<H") else 0
        return offset and self._start + offset

    def _follow(self, at: int) -> int:
        return at + self._number(at)

    def _vector(self, at: int, dtype: str, width: int = 1) -> Array:
        return np.frombuffer(self._data, dtype, self._number(at) * width, at + 4)

    def _number(self, at: int, kind: str = "<I") -> int:
        return int(struct.unpack_from(kind, self._data, at)[0])
