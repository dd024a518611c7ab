"""The kinds of answer."""

import json
from typing import Any

from fastapi.responses import JSONResponse, Response


class Json(JSONResponse):
    """ASCII, like the command line's: a gallery may hold file names that are not valid UTF-8."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False).encode()


class Jpeg(Response):
    media_type = "image/jpeg"


def download(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type=media_type)


def report_download(html: bytes) -> Response:
    return download(html, "facegraph-report.html", "text/html")
