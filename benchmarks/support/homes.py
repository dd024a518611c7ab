"""Putting a model in use for one run, without touching the user's own choice."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import facegraph
from facegraph._support.home import cache_folder
from facegraph.models.registry import BUILT_IN_NAME, folder_for


@contextmanager
def home_with(model: str) -> Iterator[None]:
    """A temporary home that shares the user's cache. `model` is an installed one, or whatever `add_model` takes."""
    is_file = Path(model).exists()
    installed, cache = None if is_file else folder_for(model), cache_folder()
    cache.mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="facegraph-benchmark-") as home:
        os.environ["FACEGRAPH_HOME"] = home
        cache_folder().symlink_to(cache.absolute(), target_is_directory=True)
        if installed and installed.is_dir():
            shutil.copytree(installed, folder_for(model))
        elif model != BUILT_IN_NAME:
            model = facegraph.add_model(model).name
        facegraph.use_model(model)
        yield
