"""`facegraph serve`."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from facegraph.cli.options import CalibrationFile, Exclude
from facegraph.cli.output import notice, say

commands = typer.Typer()

_FOLDERS_HELP = "Folders of photos to scan and show. The page can see no others."
_GALLERY_HELP = "The gallery that keeps faces and names; made if missing. Default: one in facegraph's data folder."
_HOST_HELP = "The address to listen on. Any but loopback opens the page to other machines that have the token."


@commands.command()
def serve(
    folders: Annotated[list[Path] | None, typer.Argument(metavar="[FOLDERS...]", help=_FOLDERS_HELP)] = None,
    gallery: Annotated[Path | None, typer.Option("--gallery", metavar="GALLERY", help=_GALLERY_HELP)] = None,
    exclude: Exclude = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help=_HOST_HELP)] = "127.0.0.1",
    calibration: CalibrationFile = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Name the people in your photos, in a browser. Also starts the HTTP API."""
    import threading
    import webbrowser
    from ipaddress import ip_address

    from facegraph.web.access import Access
    from facegraph.web.app import create_app
    from facegraph.web.limits import Limits
    from facegraph.web.server import link, listen, server_for
    from facegraph.web.service import Service

    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        access = Access.for_address(host, address)
        with closing(Service(gallery, calibration, folders or (), exclude or ())) as service:
            server = server_for(create_app(service, access, Limits()))
            say(link(address, port, access.token))
            notice(f"That link opens the page. Faces and names are kept in {service.gallery_path}. Ctrl-C stops.")
            if not ip_address(address).is_loopback:
                notice("warning: photos and the token cross the network unencrypted. An SSH tunnel is safer.")
            if folders:
                service.start_scan()
            if browser:  # in a thread, since some browsers do not return until they are closed
                threading.Thread(
                    target=webbrowser.open, args=[link(address, port, access.ticket())], daemon=True
                ).start()
            with suppress(KeyboardInterrupt):
                server.run([listener])
