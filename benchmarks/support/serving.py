"""A `facegraph serve` in a process of its own, as a user would start it."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit


class Server(NamedTuple):
    link: str
    pid: int

    @property
    def address(self) -> str:
        return urlsplit(self.link).netloc

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.link.partition('?token=')[2]}"}


@contextmanager
def served(*arguments: object) -> Iterator[Server]:
    command = [sys.executable, "-m", "facegraph", "serve", "--port", "0", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield Server(process.stdout.readline().strip(), process.pid)
        finally:
            process.terminate()
