"""Naming the archive's faces: groups, suggestions and labels. Each change answers with a step that can be undone."""

from typing import Annotated, Any

from fastapi import Query
from fastapi.responses import HTMLResponse, Response
from pydantic import Field

from facegraph.errors import InvalidInputError
from facegraph.gallery import Group
from facegraph.web.cores import on_a_core
from facegraph.web.evidence import evidence_view
from facegraph.web.parameters import Body, Id, Paged, PathId
from facegraph.web.responses import report_download
from facegraph.web.service import Served
from facegraph.web.uploads import api_router

router = api_router("review")

_SAMPLE = 6
Ids = Annotated[list[Id], Field(min_length=1)]
PersonId = Annotated[Id | None, Query(description="A person's id.")]


class Naming(Body):
    """A new or known `name`, the id of a `person`, or `ignore`."""

    name: str | None = None
    person: Id | None = None
    ignore: bool = False

    def decision(self) -> dict[str, Any]:
        """The library's one keyword argument."""
        given = {field: value for field, value in self if field != "faces" and value not in (None, False)}
        if len(given) != 1:
            fields = ", ".join(field for field in type(self).model_fields if field != "faces")
            raise InvalidInputError(f"Give exactly one of: {fields}.")
        field, value = given.popitem()
        return {field.replace("person", "name"): value}


class Labels(Naming):
    """One decision on all of the `faces`."""

    faces: Ids
    not_person: Id | None = None
    no_face: bool = False
    clear: bool = False


class Answers(Body):
    """Pairs of a face's id and the id of the person who was suggested for it."""

    confirm: list[tuple[Id, Id]] = Field([])
    reject: list[tuple[Id, Id]] = Field([])


class Split(Body):
    faces: Ids


class Merge(Body):
    groups: Ids


class Undo(Body):
    step: Id | None = Field(None, description="By default the last.")


@router.get("/groups")
def groups(service: Served, page: Paged) -> dict[str, Any]:
    """The groups of two or more unnamed faces, largest first, each with its most typical `faces`."""
    found = service.gallery.groups(min_size=2, sample=_SAMPLE, **page)
    return {"total": found.total, "items": [_group_row(group) for group in found]}


@router.get("/singles")
def singles(service: Served, page: Paged) -> dict[str, Any]:
    """The unnamed faces that are alone in their groups."""
    larger = service.gallery.groups(min_size=2, limit=0).total
    found = service.gallery.groups(sample=1, offset=larger + page["offset"], limit=page["limit"])
    return {"total": found.total - larger, "items": [face.to_dict() for group in found for face in group.faces]}


@router.get("/groups/{number}")
def group(service: Served, number: PathId) -> dict[str, Any]:
    """One group, as in the list."""
    return _group_row(service.gallery.group(number, limit=_SAMPLE))


@router.get("/groups/{number}/faces")
def group_faces(service: Served, number: PathId, page: Paged) -> dict[str, Any]:
    """A group's unnamed faces, the most typical first."""
    found = service.gallery.group(number, **page)
    return {"total": found.size, "items": [face.to_dict() for face in found.faces]}


@router.post("/groups")
def split(service: Served, split: Split) -> dict[str, Any]:
    """Take faces out of their groups, into a new one."""
    return service.gallery.split_group(split.faces).to_dict()


@router.post("/groups/merge")
def merge(service: Served, merge: Merge) -> dict[str, Any]:
    """Make one group of several."""
    return service.gallery.merge_groups(merge.groups).to_dict()


@router.post("/groups/{number}/label")
def label_group(service: Served, number: PathId, naming: Naming) -> dict[str, Any]:
    """Name or ignore all of a group's unnamed faces."""
    return service.gallery.label_group(number, **naming.decision()).to_dict()


@router.get("/suggestions")
def suggestions(service: Served, page: Paged, person: PersonId = None) -> dict[str, Any]:
    """The faces that look like a named person, surest first."""
    return service.gallery.suggestions(person, **page).to_dict()


@router.post("/suggestions")
def answer(service: Served, answers: Answers) -> dict[str, Any]:
    """Confirm and reject many suggestions in one step."""
    return service.gallery.review(confirm=answers.confirm, reject=answers.reject).to_dict()


@router.get("/ignored")
def ignored(service: Served, page: Paged) -> dict[str, Any]:
    """The faces that are ignored or marked as no face."""
    return service.gallery.ignored(**page).to_dict()


@router.post("/labels")
def label(service: Served, labels: Labels) -> dict[str, Any]:
    """Name, correct, reject, ignore or clear faces."""
    return service.gallery.label(labels.faces, **labels.decision()).to_dict()


@router.post("/undo")
def undo(service: Served, undo: Undo) -> dict[str, Any]:
    """Take a step back."""
    return {"undone": service.gallery.undo(undo.step).to_dict()}


@router.get("/faces/{id}/evidence")
@on_a_core
def face_evidence(service: Served, id: PathId, person: PersonId = None) -> dict[str, Any]:
    """As /api/compare/evidence, for a stored face and a `person`, by default the suggested one."""
    return evidence_view(service.gallery.explain(id, person).comparison())


@router.get("/faces/{id}/report", response_class=HTMLResponse)
@on_a_core
def face_report(service: Served, id: PathId, person: PersonId = None) -> Response:
    """As /api/compare/report, for the same."""
    return report_download(service.gallery.explain(id, person).comparison().to_html())


def _group_row(group: Group) -> dict[str, Any]:
    faces = [face.to_dict() for face in group.faces]
    return {"number": group.number, "size": group.size, "suggested": group.suggested, "faces": faces}
