"""Who may talk to the server: the holder of the token. Never another account or another web site."""

import os
import re
import secrets
import socket
from dataclasses import dataclass, field
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facegraph.errors import InvalidInputError
from facegraph.web.problems import refusal

_LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)
_TOKEN = re.compile(r"[\w-]{16,}", re.ASCII)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cache-Control": "no-store",  # or faces would outlive `forget` in the browser's cache
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _new_token() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True)
class Access:
    """The `names` that the server answers to, beside the address that a request arrives at, and its `token`."""

    names: frozenset[str] = _LOOPBACK_NAMES
    token: str = field(default_factory=_new_token, repr=False)
    _tickets: set[str] = field(default_factory=set, init=False, repr=False)

    @classmethod
    def for_address(cls, host: str, address: str) -> Access:
        """The rules for a server that was asked for `host` and listens on the IP `address`."""
        token = os.environ.get("FACEGRAPH_TOKEN") or _new_token()
        if not _TOKEN.fullmatch(token):
            raise InvalidInputError(
                "FACEGRAPH_TOKEN must be 16 or more letters, digits, '-' or '_'. Change or unset it."
            )
        names = _LOOPBACK_NAMES | {host.lower()}
        if ip_address(address).is_loopback:
            return cls(names, token)
        machine = socket.gethostname().lower()
        return cls(names | {machine, f"{machine}.local"}, token)

    def ticket(self) -> str:
        """A token that works once, for a browser's command line, which other accounts can read."""
        self._tickets.add(ticket := _new_token())
        return ticket

    def admits(self, given: str) -> bool:
        """Whether `given` is the token, or a ticket, which is then spent."""
        if given in self._tickets:
            self._tickets.remove(given)
            return True
        return secrets.compare_digest(given.encode(), self.token.encode())


class AccessGuard:
    """Refuses what `access` does not allow, and tells the browser to load nothing from elsewhere."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, headers, answer = Request(scope), _HEADERS, self._app
        try:
            self._check_host(request)
            _check_origin(request)
            headers = headers | self._check_token(request)
        except HTTPException as error:
            answer = _in_words(error) if _is_link(request) else refusal(error)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(headers)
            await send(message)

        return await answer(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> None:
        """A site that points its own name at this machine is same-origin to the browser; only Host gives it away."""
        host = _HOST.fullmatch(request.headers.get("host", "").lower())
        arrived_at = request.scope["server"][0]
        if not host or (host[1] or host[2]) not in {*self._access.names, arrived_at}:
            raise HTTPException(403, "The Host header names another server. Use the address that `serve` printed.")

    def _check_token(self, request: Request) -> dict[str, str]:
        """The headers that let a browser which came by the printed link stay in."""
        access = self._access
        cookie = f"facegraph-{request.scope['server'][1]}"  # browsers share cookies between a host's ports
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        if access.admits(request.query_params.get("token", "")):
            return {"Set-Cookie": f"{cookie}={access.token}; HttpOnly; SameSite=Strict; Path=/"}
        if access.admits(credentials if scheme.lower() == "bearer" else request.cookies.get(cookie, "")):
            return {}
        detail = (
            "The token is missing or wrong. Open the link that `serve` printed, or send Authorization: Bearer TOKEN."
        )
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _check_origin(request: Request) -> None:
    """Browsers send no Origin with <img> or <script>, but do say where they were made. A link to the page is fine."""
    own = f"{request.scope['scheme']}://{request.headers['host']}".lower()
    is_foreign = request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    if request.headers.get("origin", own).lower() != own or (is_foreign and not _is_link(request)):
        raise HTTPException(403, "The request's Origin is another web site. Use facegraph's own page.")


def _is_link(request: Request) -> bool:
    return request.scope["path"] == "/" and request.headers.get("sec-fetch-dest") == "document"


def _in_words(error: HTTPException) -> PlainTextResponse:
    return PlainTextResponse(error.detail, error.status_code, error.headers)
