"""Comparing uploads."""

from typing import Annotated, Any

from fastapi import Form, UploadFile
from fastapi.responses import HTMLResponse, Response
from pydantic import Field

from facegraph import comparison
from facegraph.calibration.model import DEFAULT_FMR
from facegraph.errors import InvalidInputError
from facegraph.faces.choice import choose_face
from facegraph.web.cores import on_a_core
from facegraph.web.evidence import evidence_view
from facegraph.web.parameters import Body
from facegraph.web.responses import Json, report_download
from facegraph.web.service import Served, Service
from facegraph.web.uploads import MethodName, api_router, picture_in

router = api_router("compare", "/compare")

_FACES = "Which face of each photo on this side: 1 is the largest, as /api/detect lists."


class Pair(Body):
    """Repeat `a` or `b` for several photos of one person."""

    a: list[UploadFile]
    b: list[UploadFile]
    face_a: list[int] = Field([], description=_FACES)
    face_b: list[int] = Field([], description=_FACES)
    method: MethodName = None
    fmr: float = Field(DEFAULT_FMR, description='The share of strangers that may be called "same".')

    def compared(self, service: Service) -> comparison.Comparison:
        a, b = _side(self.a, self.face_a, "face_a"), _side(self.b, self.face_b, "face_b")
        return comparison.compare(a, b, fmr=self.fmr, **service.scoring(self.method))


def _side(uploads: list[UploadFile], numbers: list[int], field: str) -> Any:
    if not numbers:
        photos: list[Any] = [picture_in(upload) for upload in uploads]
    elif len(numbers) == len(uploads):
        photos = [choose_face(picture_in(upload), number).face for upload, number in zip(uploads, numbers, strict=True)]
    else:
        raise InvalidInputError(f"{field}: give one number for each photo on its side, or none.")
    return photos if len(photos) > 1 else photos[0]


PairForm = Annotated[Pair, Form(media_type="multipart/form-data")]


@router.post("")
@on_a_core
def compare(service: Served, pair: PairForm) -> Json:
    """Whether the two sides show the same person: the JSON of `facegraph compare --json`."""
    return Json(pair.compared(service).to_dict())


@router.post("/evidence")
@on_a_core
def comparison_evidence(service: Served, pair: PairForm) -> dict[str, Any]:
    """The `comparison` with its `evidence`, and pictures of both faces to draw it on."""
    return evidence_view(pair.compared(service))


@router.post("/report", response_class=HTMLResponse)
@on_a_core
def comparison_report(service: Served, pair: PairForm) -> Response:
    """The self-contained report of `facegraph compare --explain why.html`."""
    result = pair.compared(service)
    return report_download(result.to_html(photos=[picture_in(upload).getvalue() for upload in (*pair.a, *pair.b)]))
