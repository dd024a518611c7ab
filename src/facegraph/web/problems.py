"""Every refusal has one shape: {"error": a fixed word, "detail": the cause and the remedy}."""

from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from facegraph import errors
from facegraph.gallery import NotInGalleryError
from facegraph.web.responses import Json

_LIBRARY_ERRORS: dict[type[Exception], tuple[int, str]] = {
    errors.UnreadableImageError: (422, "unreadable_image"),
    errors.NoFaceError: (422, "no_face"),
    errors.SeveralFacesError: (422, "several_faces"),
    errors.InvalidInputError: (422, "invalid_input"),
    NotInGalleryError: (404, "not_found"),
    errors.FaceGraphError: (500, "server"),
}
_HTTP_ERRORS = {
    401: "no_token",
    403: "foreign_request",
    404: "not_found",
    408: "stalled",
    413: "too_large",
    503: "busy",
}


class Problem(BaseModel):
    error: str
    detail: str


def refusal(error: HTTPException) -> Json:
    return _problem(
        error.status_code, _HTTP_ERRORS.get(error.status_code, "invalid_input"), error.detail, error.headers
    )


def explain_errors(app: FastAPI) -> None:
    for kind in (errors.FaceGraphError, MemoryError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)


async def _explain(_: Request, error: Exception) -> Json:
    if isinstance(error, HTTPException):
        return refusal(error)
    if isinstance(error, RequestValidationError):
        causes = (_field_cause(cause["loc"][:2][-1], cause["msg"]) for cause in error.errors())
        return _problem(422, "invalid_input", " ".join(causes))
    if isinstance(error, MemoryError):
        return _problem(500, "no_memory", "The server has run out of memory. Close other programs, or send less.")
    for kind, (status, word) in _LIBRARY_ERRORS.items():
        if isinstance(error, kind):
            return _problem(status, word, str(error))
    return _problem(500, "server", "A fault in facegraph. The server's log has the details.")


def _field_cause(field: object, message: str) -> str:
    if "UploadFile" in message:
        return f"{field}: must be an uploaded file (curl -F {field}=@photo.jpg), not a path, a URL or other text."
    return f"{field}: {message}."


def _problem(status: int, word: str, detail: str, headers: Mapping[str, str] | None = None) -> Json:
    return Json(Problem(error=word, detail=detail).model_dump(), status, headers)
