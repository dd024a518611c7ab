"""The one place that starts onnxruntime."""

import os
from pathlib import Path

import numpy as np

from facegraph._support.arrays import Array, Pixels
from facegraph.errors import ModelError

# onnxruntime's official builds send usage events unless this is set before they load (see its Privacy.md).
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()

_GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider")  # those that allow calls from many threads


class Session:
    """An ONNX network that reads pictures: as bytes, or else as planes of floats, which may be in `bgr` order.

    It runs on the calling thread alone: batches get their speed from working on several photos at once, and a
    session without a thread pool survives a fork.
    """

    def __init__(self, path: Path, may_use_gpu: bool = False, bgr: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # Photos come in all sizes; memory kept for each size seen would never be given back.
        options.enable_mem_pattern = False
        installed = onnxruntime.get_available_providers() if may_use_gpu else ()
        providers = [*(name for name in _GPU_PROVIDERS if name in installed), "CPUExecutionProvider"]
        self.path, self._colours = path, slice(None, None, -1 if bgr else 1)
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, providers)
            picture = self._session.get_inputs()[0]
            self._input, self._reads_bytes = picture.name, picture.type == "tensor(uint8)"
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"{path}: not a usable ONNX network ({error}). Install or add it again.") from error

    def run(self, outputs: list[str], pictures: Pixels) -> list[Array]:
        """`pictures` is n x height x width x 3 RGB bytes."""
        planes = pictures.transpose(0, 3, 1, 2)[:, self._colours]
        batch = pictures if self._reads_bytes else np.ascontiguousarray(planes, np.float32)
        try:
            results: list[Array] = self._session.run(outputs, {self._input: batch})
        except Exception as error:
            raise ModelError(f"{self.path}: the network failed to run ({error}). Check its input shape.") from error
        return results

    def run_in_batches(self, outputs: list[str], pictures: Pixels, size: int) -> list[Array]:
        """`run`, on at most `size` of the pictures at once."""
        if len(pictures) <= size:
            return self.run(outputs, pictures)
        parts = [self.run(outputs, pictures[start : start + size]) for start in range(0, len(pictures), size)]
        return [np.concatenate(same) for same in zip(*parts, strict=True)]
