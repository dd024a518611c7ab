import subprocess
import sys

import numba
import pytest

from facegraph._support.jit import kernel


def test_a_kernel_runs_where_its_machine_code_cannot_be_kept():
    # Source that lies in no file has no cache folder, just as in a read-only install without a home.
    names = {}
    exec("def double(x):\n    return 2 * x", names)
    with pytest.raises(RuntimeError, match="no locator"):
        numba.njit(cache=True)(names["double"])
    assert kernel(names["double"])(21) == 42


def test_kernels_load_without_scipy_and_a_programs_own_still_get_blas():
    program = """
import sys, numba, numpy
from facegraph._support.products import project
assert project(numpy.eye(2), numpy.eye(2)).trace() == 2 and "scipy.linalg" not in sys.modules
assert numba.njit(lambda x: numpy.dot(x, x))(numpy.ones(3)) == 3
"""
    subprocess.run([sys.executable, "-c", program], check=True)
