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


def test_kept_kernels_load_without_the_compiler_and_a_programs_own_still_get_blas():
    program = """
import sys, numba, numpy
from facegraph._support.products import project
assert project(numpy.eye(2), numpy.eye(2)).trace() == 2
print("numba.np.arraymath" in sys.modules)
assert numba.njit(lambda x: numpy.dot(x, x))(numpy.ones(3)) == 3
"""
    runs = [subprocess.check_output([sys.executable, "-c", program], text=True) for _ in range(2)]
    assert runs[1].strip() == "False"
