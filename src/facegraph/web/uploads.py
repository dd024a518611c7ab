"""Uploaded photos as the library takes them, and the form fields that go with them."""

import io
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from anyio.from_thread import check_cancelled
from fastapi import APIRouter, Form, HTTPException, Request, Response, UploadFile
from fastapi.routing import APIRoute
from starlette.formparsers import MultiPartException, MultiPartParser

from facegraph.methods import METHOD_NAMES

FaceNumber = Annotated[int | None, Form(description="Which of several faces: 1 is the largest, as /api/detect lists.")]
MethodName = Annotated[str | None, Form(description=f"One of: {', '.join(METHOD_NAMES)}.")]
Portraits = Annotated[bool, Form(description="Add each face's `portrait`, as a data URL.")]

_LONGEST_NAME = 255


class _MemoryParser(MultiPartParser):
    """Starlette's own moves an upload of over 1 MB to a temporary file. `LimitGuard` bounds the memory."""

    spool_max_size = 0


class _MemoryRequest(Request):
    async def form(self, **limits: Any) -> Any:  # type: ignore[override]
        if not self.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            return await super().form(**limits)
        try:
            return await _MemoryParser(self.headers, self.stream(), **limits).parse()
        except MultiPartException as error:
            raise HTTPException(400, error.message) from error


class _MemoryRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_in_memory(request: Request) -> Response:
            return await handle(_MemoryRequest(request.scope, request.receive))

        return handle_in_memory


def api_router(tag: str, prefix: str = "") -> APIRouter:
    """A router whose uploads never touch the disk."""
    return APIRouter(prefix=f"/api{prefix}", tags=[tag], route_class=_MemoryRoute)


def picture_in(upload: UploadFile) -> io.BytesIO:
    """The upload's bytes. Its file name is a label for messages, and is never opened."""
    check_cancelled()
    upload.file.seek(0)
    picture = io.BytesIO(upload.file.read())
    picture.name = (upload.filename or "upload")[:_LONGEST_NAME]
    return picture
