"""How much the server takes on. Uploads wait in memory, so these limits are what keeps it bounded."""

import asyncio
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facegraph.web.problems import refusal

MB = 2**20


@dataclass(frozen=True)
class Limits:
    """Bytes in one body and in all bodies at once, uploads at once, and the longest pause in an upload."""

    body_bytes: int = 64 * MB
    held_bytes: int = 256 * MB
    uploads: int = 128
    pause_seconds: float = 30


class LimitGuard:
    """Counts bodies as they stream in. It runs on the event loop alone, so the counters need no lock."""

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app = app
        self._limits = limits
        self._uploads = 0
        self._held_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):  # no such route reads a body
            return await self._app(scope, receive, send)
        received, is_complete = 0, False

        async def counted_receive() -> Message:
            nonlocal received, is_complete
            if is_complete:  # all that can still come is the news that the client has left
                return await receive()
            message = await self._in_time(receive)
            is_complete = not message.get("more_body")
            size = len(message.get("body", b""))
            received += size
            self._held_bytes += size
            if error := self._excess(received):
                raise error
            return message

        self._uploads += 1
        try:
            if self._uploads > self._limits.uploads:
                await refusal(_busy())(scope, receive, send)
            elif error := self._excess(int(Headers(scope=scope).get("content-length", 0))):
                await refusal(error)(scope, receive, send)
            else:
                await self._app(scope, counted_receive, send)
        finally:
            self._uploads -= 1
            self._held_bytes -= received
        return None

    def _excess(self, body_bytes: int) -> HTTPException | None:
        if body_bytes > self._limits.body_bytes:
            limit = self._limits.body_bytes // MB
            return HTTPException(
                413, f"The photos of one request may take {limit} MB together. Send fewer, or smaller copies."
            )
        return _busy() if self._held_bytes > self._limits.held_bytes else None

    async def _in_time(self, receive: Receive) -> Message:
        try:
            async with asyncio.timeout(self._limits.pause_seconds):
                return await receive()
        except TimeoutError:
            raise HTTPException(408, "The upload stalled. Send it again.", {"Connection": "close"}) from None


def _busy() -> HTTPException:
    return HTTPException(503, "The server is busy. Try again in a moment.", {"Retry-After": "1"})
