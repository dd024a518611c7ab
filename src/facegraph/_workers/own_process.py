"""Process-wide settings, shared by the command line and the workers."""

import gc
import os
import warnings


def tune_own_process() -> None:
    """Settings for a process that runs nothing but facegraph."""
    gc.set_threshold(50_000)  # imports make many objects and little garbage
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # the search for them opens every installed package
    warnings.filterwarnings("ignore", module="PIL")  # remarks on metadata, or on sizes that we refuse ourselves
