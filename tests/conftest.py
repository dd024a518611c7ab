import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import settings
from sample_photos import orl, write_orl

import facegraph

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that tests start and then interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Tests neither read nor change the user's models and caches."""
    os.environ["FACEGRAPH_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def orl_folder(tmp_path_factory):
    """All of ORL as s1/1.png to s40/10.png. Shared: do not change it."""
    return write_orl(tmp_path_factory.mktemp("orl"))


@pytest.fixture(scope="session")
def orl_face():
    """orl_face(person, photo) is that photo's Face, detected once."""
    faces = {}

    def face(person, photo):
        if (person, photo) not in faces:
            faces[person, photo] = facegraph.detect(orl(person, photo))[0]
        return faces[person, photo]

    return face


@pytest.fixture(scope="session")
def side_by_side():
    """side_by_side((person, photo), ...) is a group photo, left to right in cells 152 pixels wide."""
    return lambda *faces: np.hstack([np.pad(orl(*face), 30, constant_values=60) for face in faces])


@pytest.fixture(scope="session")
def run():
    """run(*arguments) runs the command line in a process of its own."""

    def run_facegraph(*arguments, **options):
        command = [sys.executable, "-m", "facegraph", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert "Traceback" not in result.stderr
        assert "a fault in facegraph" not in result.stderr, result.stderr
        return result

    return run_facegraph
