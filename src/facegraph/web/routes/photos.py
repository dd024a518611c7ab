"""The archive's photos. They are asked for by id, and read only from the folders that `serve` was given."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import HTTPException, Query, Response

from facegraph.gallery import StoredPhoto
from facegraph.images import Photo
from facegraph.images.video import frame_at, is_film
from facegraph.web import pictures
from facegraph.web.cores import on_a_core
from facegraph.web.parameters import Body, Id, Paged, PathId
from facegraph.web.responses import Jpeg
from facegraph.web.service import Served, Service
from facegraph.web.uploads import api_router

router = api_router("photos", "/photos")

Time = Annotated[float | None, Query(ge=0, allow_inf_nan=False, description="In a film, the moment in seconds.")]


class MissedFace(Body):
    """The `box` is left, top, width and height, in the upright photo's pixels."""

    box: tuple[int, int, int, int]
    page: Id = 1
    name: str | None = None


@router.get("")
def photos(service: Served, page: Paged, person: Annotated[list[Id], Query(default_factory=list)]) -> dict[str, Any]:
    """Photos by date. Repeat `person`, an id, for those that show all of these people."""
    return service.gallery.together(person, suggested=True, **page).to_dict()


@router.get("/{id}")
def photo(service: Served, id: PathId) -> dict[str, Any]:
    """A photo with its faces. Its picture can be had if it `is_served`."""
    stored = service.gallery.stored_photo(id)
    file = _file_of(service, stored)
    return stored.to_dict() | {"is_served": file is not None, "is_film": file is not None and is_film(file)}


@router.get("/{id}/picture", response_class=Jpeg)
@on_a_core
def picture(service: Served, id: PathId, side: pictures.Side = 2048, page: Id = 1, time: Time = None) -> Response:
    """The upright photo as a JPEG, with no metadata."""
    return Jpeg(pictures.encoded(pictures.fitted(_upright(service, id, page, time), side)))


@router.get("/{id}/size")
@on_a_core
def size(service: Served, id: PathId, page: Id = 1, time: Time = None) -> dict[str, int]:
    """The `width` and `height` in which a page's boxes are measured."""
    known = service.gallery.stored_photo(id).size if page == 1 else None
    width, height = known or _upright(service, id, page, time).size
    return {"width": width, "height": height}


@router.post("/{id}/faces")
@on_a_core
def mark_face(service: Served, id: PathId, missed: MissedFace) -> dict[str, Any]:
    """Add a face that the detector missed. Answers with a step, whose `faces` holds the new id."""
    _served_file(service, id)
    return service.gallery.mark_face(id, missed.box, name=missed.name, page=missed.page).to_dict()


def _file_of(service: Service, stored: StoredPhoto) -> Path | None:
    """Only a scan vouches for a path. An upload's file name is whatever its client said."""
    return service.served_file(stored.files) if stored.indexed else None


def _served_file(service: Service, id: int) -> Path:
    if (file := _file_of(service, service.gallery.stored_photo(id))) is None:
        raise HTTPException(404, f"Photo {id} is not in the folders that `facegraph serve` was given.")
    return file


def _upright(service: Service, id: int, page: int, time: float | None) -> Photo:
    file = _served_file(service, id)
    return frame_at(file, time or 0) if is_film(file) else pictures.page_of(file, page)
