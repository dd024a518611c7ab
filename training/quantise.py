"""Quantise the descriptor to 8 bits, which runs about three times faster.

usage: python training/quantise.py DATA FLOAT.onnx OUT.onnx

The ranges of the activations are measured on DATA/fairface/train. Everything fitted to the network must be fitted
again afterwards, since its outputs shift a little.
"""

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from facegraph._support.arrays import Floats
from facegraph.images import read_image
from facegraph.models.session import onnxruntime

CROPS = 120


class Crops:
    """FairFace's crops have nearly the network's framing already."""

    def __init__(self, folder: Path) -> None:
        self.paths = iter(sorted(folder.glob("*.jpg"))[:CROPS])

    def get_next(self) -> dict[str, Floats] | None:
        if (path := next(self.paths, None)) is None:
            return None
        crop = cv2.resize(read_image(path), (112, 112), interpolation=cv2.INTER_AREA)
        return {"input": crop.transpose(2, 0, 1)[None].astype(np.float32)}


def main(data: Path, source: Path, out: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_static  # after facegraph has turned telemetry off

    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()  # folds the half-precision weights' casts into plain weights
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = folded = str(Path(folder, "folded.onnx"))
        onnxruntime.InferenceSession(source, options)
        quantize_static(
            folded,
            out,
            Crops(data / "fairface/train"),
            op_types_to_quantize=["Conv", "Add", "Relu"],
            per_channel=True,
            reduce_range=True,  # 7-bit weights cannot saturate on processors without VNNI, so all machines agree
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
