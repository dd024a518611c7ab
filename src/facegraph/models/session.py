"""The one place that starts onnxruntime."""

import os
from pathlib import Path

import numpy as np

from facegraph._support.arrays import Array
from facegraph.errors import ModelError

# onnxruntime's official builds send usage events unless this is set before they load (see its Privacy.md).
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()

_GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider")  # those that allow calls from many threads


class Session:
    """An ONNX network with one input.

    It runs on the calling thread alone: batches get their speed from working on several photos at once, and a
    session without a thread pool survives a fork.
    """

    def __init__(self, path: Path, may_use_gpu: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # Photos come in all sizes; memory kept for each size seen would never be given back.
        options.enable_mem_pattern = False
        installed = onnxruntime.get_available_providers() if may_use_gpu else ()
        providers = [*(name for name in _GPU_PROVIDERS if name in installed), "CPUExecutionProvider"]
        self.path = path
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, providers)
            self.input = self._session.get_inputs()[0]
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"{path}: not a usable ONNX network ({error}). Install or add it again.") from error

    def run(self, outputs: list[str], batch: Array) -> list[Array]:
        try:
            results: list[Array] = self._session.run(outputs, {self.input.name: batch})
        except Exception as error:
            raise ModelError(f"{self.path}: the network failed to run ({error}). Check its input shape.") from error
        return results

    def run_in_batches(self, outputs: list[str], inputs: Array, size: int) -> list[Array]:
        """`run`, on at most `size` of the inputs at once."""
        if len(inputs) <= size:
            return self.run(outputs, inputs)
        parts = [self.run(outputs, inputs[start : start + size]) for start in range(0, len(inputs), size)]
        return [np.concatenate(same) for same in zip(*parts, strict=True)]
