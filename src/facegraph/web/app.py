"""The application: the page, the routes, and the guards in front of both."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from facegraph import __version__
from facegraph.web.access import Access, AccessGuard
from facegraph.web.limits import LimitGuard, Limits
from facegraph.web.problems import Problem, explain_errors
from facegraph.web.responses import Json
from facegraph.web.routes import ROUTERS
from facegraph.web.service import Service

_STATIC = Path(__file__).parent / "static"


class _PageFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        if path.endswith(".js"):  # Windows may say text/plain, which browsers refuse as a module
            response.headers["Content-Type"] = "text/javascript"
        return response


async def _page() -> FileResponse:
    return FileResponse(_STATIC / "index.html")


def create_app(service: Service, access: Access, limits: Limits) -> FastAPI:
    app = FastAPI(
        title="facegraph",
        version=__version__,
        summary="Compare and identify faces, and name the people in an archive of photos.",
        default_response_class=Json,
        responses={"4XX": {"model": Problem, "description": "Refused, with the cause"}, 503: {"model": Problem}},
        # FastAPI's documentation pages load scripts from elsewhere, and its OpenTelemetry is on by default.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    for router in ROUTERS:
        app.include_router(router)
    app.add_api_route("/", _page, methods=["GET", "HEAD"], include_in_schema=False)
    app.mount("/static", _PageFiles(directory=_STATIC))
    explain_errors(app)
    app.add_middleware(LimitGuard, limits=limits)
    app.add_middleware(AccessGuard, access=access)  # added last, so it runs first
    return app
