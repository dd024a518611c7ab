"""Write trained weights as the ONNX file that ships, in 8 bits, and enter its hash in the manifest beside it.

usage: python -m training.export DATA WORK WEIGHTS.npz [FOLDER]

The weights' name says which network they are: descriptor, detector or inspector. FOLDER is by default the package's
own. Everything that was fitted to the network must then be fitted again.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from facegraph._support.arrays import Floats, Pixels
from facegraph._support.files import file_hash
from facegraph.models.manifest import MANIFEST
from facegraph.models.registry import built_in
from facegraph.models.session import onnxruntime
from training import descriptor, detector, inspector
from training.byte_input import read_bytes
from training.faces import Faces
from training.layers import as_batch
from training.lessons import worse_photo
from training.optimiser import read_weights
from training.views import read_sets

_EXAMPLES = 200  # on which the ranges of the activations are measured
_YUNET_OUTPUTS = [f"{kind}_{stride}" for kind in ("cls", "obj", "bbox", "kps") for stride in detector.FACE_SIZES]


class Shipped(descriptor.Descriptor):
    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        return self.layers(image)[:3]


class AsYuNet(detector.Detector):
    """YuNet's twelve outputs. It takes the root of two scores' product, so ours is given twice."""

    def forward(self, image: Tensor) -> list[Tensor]:
        levels = [level.permute(0, 2, 3, 1).reshape(1, -1, 15) for level in super().forward(image)]
        scores = [level[..., :1].sigmoid() for level in levels]
        boxes, marks = [level[..., 1:5] for level in levels], [level[..., 5:] for level in levels]
        return [*scores, *(score * 1.0 for score in scores), *boxes, *marks]


def examples(name: str, data: Path, work: Path) -> Iterator[Pixels]:
    rng = np.random.default_rng(0)
    if name == "descriptor":
        faces = Faces(work)
        return (worse_photo(faces.draw(rng), rng)[0] for _ in range(_EXAMPLES))
    sets = read_sets(data, work)
    if name == "detector":
        return (detector.mosaic(sets, rng)[0][..., ::-1].copy() for _ in range(_EXAMPLES))
    return (inspector.face_example(sets, rng)[0] for _ in range(_EXAMPLES))


class Feed:
    def __init__(self, pictures: list[Pixels]) -> None:
        self._pictures = iter(pictures)

    def get_next(self) -> dict[str, Floats] | None:
        picture = next(self._pictures, None)
        return None if picture is None else {"input": as_batch(picture[None]).contiguous().numpy()}


def quantise(source: Path, out: Path, pictures: list[Pixels]) -> None:
    from onnxruntime.quantization import QuantType, quantize_static  # after facegraph has turned telemetry off

    options = onnxruntime.SessionOptions()  # folds constants
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = folded = str(source.with_suffix(".folded.onnx"))
    onnxruntime.InferenceSession(source, options)
    # Layers that give coordinates stay in floating point.
    exact = [node.name for node in onnx.load(folded).graph.node if _gives_coordinates(node, out.stem)]
    quantize_static(
        folded,
        out,
        Feed(pictures),
        op_types_to_quantize=["Conv", "Add", "Relu", "Gemm", "Resize"],
        nodes_to_exclude=exact,
        per_channel=True,
        reduce_range=True,  # 7-bit weights cannot saturate on processors without VNNI, so all machines agree
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
    )


def _gives_coordinates(node: onnx.NodeProto, network: str) -> bool:
    return network != "descriptor" and any(re.fullmatch(r"head(s\.\d\.1)?\.weight", name) for name in node.input)


def export(data: Path, work: Path, weights: Path, folder: Path | None = None) -> Path:
    name = weights.stem
    folder = folder or built_in(name).folder
    net: nn.Module
    net, outputs, free = {
        "descriptor": (Shipped(), ["embedding", "fine", "coarse"], {0: "n"}),
        "detector": (AsYuNet(), _YUNET_OUTPUTS, {2: "height", 3: "width"}),
        "inspector": (inspector.Inspector(), ["face"], {0: "n"}),
    }[name]
    samples = read_weights(net, weights)
    pictures, out = list(examples(name, data, work)), folder / f"{name}.onnx"
    pictures[0][0, :2] = [[0], [255]]  # so that the input is quantised to its own bytes
    with tempfile.TemporaryDirectory() as scratch:
        torch.onnx.export(
            net.eval(),
            (as_batch(np.array(pictures[: 2 if 0 in free else 1])).contiguous(),),  # torch would fix a size of 1
            exact := Path(scratch, "exact.onnx"),
            input_names=["input"],
            output_names=outputs,
            dynamic_shapes=[free],
            external_data=False,
            verbose=False,
        )
        quantise(exact, out, pictures)
    model, sizes = onnx.load(out), (1, 3, *pictures[0].shape[:2])
    read_bytes(model, [free.get(axis, sizes[axis]) for axis in (0, 2, 3, 1)], bgr=name == "detector")
    for part in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output, *model.graph.initializer):
        del part.metadata_props[:]  # torch notes the paths of its source files there
    onnx.save(model, out)
    if (manifest := folder / MANIFEST).exists():
        fields = json.loads(manifest.read_text()) | dict.fromkeys(("sha256", "stored_sha256"), file_hash(out))
        manifest.write_text(json.dumps(fields, indent=1) + "\n")
    print(f"{out}: {out.stat().st_size:,} bytes, from weights that saw {samples:,} samples")
    return out


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    export(*map(Path, sys.argv[1:]))
