"""Where facegraph keeps a user's models and caches. FACEGRAPH_HOME moves both."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return Path(os.environ.get("FACEGRAPH_HOME") or platformdirs.user_data_path("facegraph", False))


def cache_folder() -> Path:
    home = os.environ.get("FACEGRAPH_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path("facegraph", False)
