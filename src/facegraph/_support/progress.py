"""How long jobs report progress without knowing where it is shown."""

from collections.abc import Iterable, Iterator
from typing import Protocol


class Progress(Protocol):
    def __call__[Item](self, items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]: ...


def silent[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    return iter(items)
