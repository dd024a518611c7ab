"""The parameters that several routes share."""

from typing import Annotated

from fastapi import Depends, Path, Query
from pydantic import BaseModel, ConfigDict, Field

from facegraph.errors import InvalidInputError

_IDS = 2**53  # what a browser's numbers hold exactly
Id = Annotated[int, Field(ge=1, lt=_IDS)]
PathId = Annotated[int, Path(ge=1, lt=_IDS)]


class Body(BaseModel):
    """A mistyped field must not pass as its default."""

    model_config = ConfigDict(extra="forbid")


async def _page(
    offset: Annotated[int, Query(ge=0, lt=_IDS)] = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> dict[str, int]:
    return {"offset": offset, "limit": limit}


Paged = Annotated[dict[str, int], Depends(_page)]


def who(name: str | None, person: int | None) -> str | int:
    """A `name` may make a new person. A `person`'s id never does, so it is safe in a view that may be stale."""
    if name is not None and person is None:
        return name
    if person is not None and name is None:
        return person
    raise InvalidInputError("name: give either a `name` or the id of a `person`.")
