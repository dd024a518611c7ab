"""Searching the gallery for an upload's faces."""

from typing import Annotated, Any

from fastapi import Form, HTTPException, UploadFile
from fastapi.responses import HTMLResponse, Response
from pydantic import Field

from facegraph.comparison import RELATIVES, Comparison, rate_in_words
from facegraph.faces.choice import choose_face
from facegraph.faces.face import Face
from facegraph.gallery import DEFAULT_CANDIDATES, DEFAULT_RISK, Identification, name_key
from facegraph.images import ImageSource
from facegraph.web.cores import on_a_core
from facegraph.web.evidence import evidence_view
from facegraph.web.parameters import Body
from facegraph.web.pictures import portrait_field
from facegraph.web.responses import report_download
from facegraph.web.service import Served, Service
from facegraph.web.uploads import FaceNumber, MethodName, Portraits, api_router, picture_in

router = api_router("search", "/identify")


class _Search(Body):
    photo: UploadFile
    method: MethodName = None
    fmr: float = Field(DEFAULT_RISK, description="The accepted chance of naming a stranger, over the whole gallery.")
    candidates: int = Field(DEFAULT_CANDIDATES, ge=1, le=100)

    def identified(self, service: Service, photo: ImageSource | Face) -> list[Identification]:
        scoring = service.scoring(self.method)
        return service.gallery.identify(photo, fmr=self.fmr, candidates=self.candidates, **scoring)


class Search(_Search):
    portraits: Portraits = False


class Lead(_Search):
    """One face of a search, and the `name` of one of its candidates."""

    face: FaceNumber = None
    name: str

    def compared(self, service: Service) -> Comparison:
        face = choose_face(picture_in(self.photo), self.face, "Pick one with the field `face`.").face
        for candidate in self.identified(service, face)[0].candidates:
            if name_key(candidate.name) == name_key(self.name):
                return candidate.comparison()
        raise HTTPException(404, f'"{self.name}" is not among the candidates for this face. Search again.')


SearchForm = Annotated[Search, Form(media_type="multipart/form-data")]
LeadForm = Annotated[Lead, Form(media_type="multipart/form-data")]


@router.post("")
@on_a_core
def identify(service: Served, search: SearchForm) -> dict[str, Any]:
    """The photo's `faces`, largest first, each with its `name` (null for a stranger) and its `candidates`."""
    faces = search.identified(service, picture_in(search.photo))
    return {"faces": [_row(found) | portrait_field(found.face, search.portraits) for found in faces]}


def _row(found: Identification) -> dict[str, Any]:
    candidates = [
        {
            **one.to_dict(),
            "chance_in_words": one.chance_in_words,
            "rate_in_words": rate_in_words(one.false_match_rate, one.rate_is_bound, one.searched),
        }
        for one in found.candidates
    ]
    return {**found.to_dict(), "candidates": candidates, "caution": RELATIVES if found.name else ""}


@router.post("/evidence")
@on_a_core
def candidate_evidence(service: Served, lead: LeadForm) -> dict[str, Any]:
    """As /api/compare/evidence, for a face and a candidate, held to the search's stricter rate."""
    return evidence_view(lead.compared(service))


@router.post("/report", response_class=HTMLResponse)
@on_a_core
def candidate_report(service: Served, lead: LeadForm) -> Response:
    """As /api/compare/report, for a face and a candidate."""
    return report_download(lead.compared(service).to_html())
