"""How kernels are compiled."""

import contextlib
import importlib
from collections.abc import Callable
from typing import Any, cast

import numba


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, free of the GIL, and keep the machine code for later processes where a disk allows."""
    return _compile(function, False)


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` whose sums may be reordered, which lets them use vector instructions."""
    return _compile(function, {"reassoc", "contract"})


def _compile[Function: Callable[..., Any]](function: Function, fastmath: bool | set[str]) -> Function:
    options = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(Function, numba.njit(**options)(function))
    with contextlib.suppress(ImportError, AttributeError):  # the names are numba's own, and may move
        _load_without_compiler(compiled._cache)
    return cast(Function, compiled)


def _load_without_compiler(cache: Any) -> None:
    """Before it loads machine code, numba readies its whole compiler, which takes a third of a short call.

    The code needs only the runtime. Where there is none to load, numba readies the compiler when it compiles.
    """
    start_runtime, load = importlib.import_module("numba.core.runtime").rtsys.initialize, cache._load_overload

    def load_overload(signature: Any, context: Any) -> Any:
        start_runtime(context)
        with cache._guard_against_spurious_io_errors():
            return load(signature, context)

    cache.load_overload = load_overload
