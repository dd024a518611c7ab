"""The queue for the cores. Only a few photos are decoded at once, and none for a client that has left."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import Any

import anyio.to_thread
from fastapi import HTTPException, Request

_CLIENT_LEFT = 499
_REQUEST = inspect.Parameter("request", inspect.Parameter.KEYWORD_ONLY, annotation=Request)


def on_a_core[Result](route: Callable[..., Result]) -> Callable[..., Awaitable[Result]]:
    """Queue a route for a free core. If its client leaves, it never starts, or ends at its next `check_cancelled`."""

    @wraps(route)
    async def queued(request: Request, **arguments: Any) -> Result:
        work = partial(route, **arguments)
        with anyio.CancelScope() as scope:
            watcher = asyncio.create_task(_cancel_when_left(request, scope))
            try:
                return await anyio.to_thread.run_sync(work, limiter=request.app.state.service.cores)
            finally:
                watcher.cancel()
        raise HTTPException(_CLIENT_LEFT, "The client has left.")

    signature = inspect.signature(route)
    queued.__signature__ = signature.replace(parameters=[*signature.parameters.values(), _REQUEST])  # type: ignore[attr-defined]
    return queued


async def _cancel_when_left(request: Request, scope: anyio.CancelScope) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    scope.cancel()
