"""Process-wide settings, shared by the command line and the workers."""

import gc
import os
import warnings


def tune_own_process() -> None:
    """Settings for a process that runs nothing but facegraph."""
    # Work is spread over photos; a thread pool inside each small operation would only spin.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    gc.set_threshold(50_000)  # imports make many objects and little garbage
    warnings.filterwarnings("ignore", module="PIL")  # remarks on metadata, or on sizes that we refuse ourselves
