"""Who has a name. Names travel as parameters, since a path cannot hold every name."""

from typing import Annotated, Any

from fastapi import Form, Response, UploadFile

from facegraph.gallery import StoredFace
from facegraph.web import pictures
from facegraph.web.cores import on_a_core
from facegraph.web.parameters import Body, Id, Paged, PathId, who
from facegraph.web.responses import Jpeg
from facegraph.web.service import Served
from facegraph.web.uploads import FaceNumber, api_router, picture_in

router = api_router("people")


class Renaming(Body):
    """A new `name` that nobody has, or the id of the person to merge `into`."""

    name: str | None = None
    into: Id | None = None


@router.get("/people")
def people(service: Served, details: bool = False) -> list[dict[str, Any]]:
    """Everyone's `name` and number of `photos`, in alphabetical order.

    With `details`: their `id`, `name`, `cover` face, and numbers of `confirmed` and `suggested` faces.
    """
    if details:
        return [person.to_dict() for person in service.gallery.persons()]
    return [{"name": name, "photos": count} for name, count in service.gallery.photo_counts().items()]


@router.post("/people")
@on_a_core
def enroll(
    service: Served,
    photo: UploadFile,
    name: Annotated[str | None, Form()] = None,
    person: Annotated[Id | None, Form(description="A known person's id, in place of a name.")] = None,
    face: FaceNumber = None,
    move: Annotated[bool, Form(description="Take this very face from anyone else who has it.")] = False,
) -> dict[str, Any]:
    """Add a photo of a new or known person. Only a crop around the face is kept."""
    return service.gallery.enroll(who(name, person), picture_in(photo), face=face, move=move).to_dict()


@router.patch("/people", status_code=204)
def rename_by_name(
    service: Served, name: str, new_name: Annotated[str, Form()], merge: Annotated[bool, Form()] = False
) -> None:
    """With `merge`, the new name may be another person's, and the two become one."""
    service.gallery.rename(name, new_name, merge=merge)


@router.patch("/people/{id}")
def rename(service: Served, id: PathId, renaming: Renaming) -> dict[str, Any]:
    """Rename a person, or merge them into another. Answers with a step that can be undone."""
    target = who(renaming.name, renaming.into)
    if isinstance(target, int):
        return service.gallery.rename(id, service.gallery.person(target).name, merge=True).to_dict()
    return service.gallery.rename(id, target).to_dict()


@router.get("/people/{id}/erasure")
@on_a_core
def preview_forget(service: Served, id: PathId) -> dict[str, Any]:
    """What forgetting this person would erase, and what is `beyond_reach`."""
    return service.gallery.preview_forget(id).to_dict()


@router.delete("/people", status_code=204)
def forget_by_name(service: Served, name: str) -> None:
    """Erase a person's name, and every face that is tied to them or matches them. This cannot be undone."""
    service.gallery.forget(name)


@router.delete("/people/{id}", status_code=204)
def forget(service: Served, id: PathId) -> None:
    """The same, by id."""
    service.gallery.forget(id)


@router.get("/people/picture", response_class=Jpeg)
def person_picture(service: Served, name: str) -> Response:
    """A person's cover face."""
    return _picture(service.gallery.photo(service.gallery.person(name).cover))


@router.get("/people/{id}/faces")
def faces_by_date(service: Served, id: PathId, page: Paged, suggested: bool = False) -> dict[str, Any]:
    """A person's confirmed faces, or else the `suggested` ones, by date."""
    return service.gallery.faces_of(id, suggested=suggested, **page).to_dict()


@router.get("/faces")
def faces(service: Served, name: str) -> list[dict[str, Any]]:
    """A person's confirmed faces, in the order in which they were stored."""
    return [stored.to_dict() for stored in service.gallery.photos(name)]


@router.get("/faces/{id}/picture", response_class=Jpeg)
def face_picture(service: Served, id: PathId) -> Response:
    """One stored face."""
    return _picture(service.gallery.photo(id))


@router.delete("/faces/{id}", status_code=204)
def remove_face(service: Served, id: PathId, keep_person: bool = False) -> None:
    """Erase one stored face. A person goes with their last, which `keep_person` refuses."""
    service.gallery.remove(id, keep_person=keep_person)


def _picture(stored: StoredFace) -> Response:
    return Jpeg(pictures.encoded(pictures.portrait(stored.face)))
