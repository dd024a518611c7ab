"""Listening on a socket, and running the app on it."""

import socket
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from facegraph.errors import InvalidInputError


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Opening it ourselves tells us the real address and port, and lets a failure be explained."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise InvalidInputError(f"Cannot listen on {host} port {port} ({error}). Change --port or --host.") from error
    # asyncio sets TCP_NODELAY only where the socket names its protocol; without it, each answer waits 40 ms.
    return socket.socket(family, kind, protocol, listener.detach())


def link(address: str, port: int, token: str) -> str:
    """What to open in a browser."""
    ip = ip_address(address)
    host = socket.gethostname() if ip.is_unspecified else f"[{ip}]" if ip.version == 6 else str(ip)
    return f"http://{host}:{port}/?token={token}"


def server_for(app: FastAPI) -> uvicorn.Server:
    """With no access log, which would hold people's names and the token."""
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
        ws="none",
    )
    return uvicorn.Server(config)
