"""How kernels are compiled."""

import contextlib
import importlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, free of the GIL, and keep the machine code for later processes where a disk allows."""
    return _compile(function, False)


def summing_kernel(function: Function) -> Function:
    """A `kernel` whose sums may be reordered, which lets them use vector instructions."""
    return _compile(function, {"reassoc", "contract"})


def _compile(function: Function, fastmath: bool | set[str]) -> Function:
    options = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(Function, numba.njit(**options)(function))


def _spare_numba_its_search_for_scipy() -> None:
    """numba imports scipy.linalg only to learn that it is installed, which takes a sixth of a short call."""
    with contextlib.suppress(ImportError, AttributeError):  # the names are numba's own, and may move
        linalg: Any = importlib.import_module("numba.np.linalg")
        search, linalg.ensure_blas = linalg.ensure_blas, lambda: None
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            linalg.ensure_blas = search


_spare_numba_its_search_for_scipy()
