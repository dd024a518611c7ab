"""Looking at one upload."""

from typing import Annotated, Any

from fastapi import Form, UploadFile

from facegraph.faces import detection
from facegraph.faces.choice import dominates
from facegraph.web import pictures
from facegraph.web.cores import on_a_core
from facegraph.web.uploads import Portraits, api_router, picture_in

router = api_router("uploads")


@router.post("/detect")
@on_a_core
def detect(photo: UploadFile, portraits: Portraits = False) -> dict[str, Any]:
    """The photo's `faces`, largest first. `subject` is the number of the only or clearly dominant one, or null."""
    faces = detection.detect(picture_in(photo))
    rows = [
        {**face.to_dict(), "face": number, **pictures.portrait_field(face, portraits)}
        for number, face in enumerate(faces, 1)
    ]
    return {"faces": rows, "subject": 1 if faces and dominates(faces) else None}


@router.post("/preview")
@on_a_core
def preview(
    photo: UploadFile, page: Annotated[int, Form()] = 1, side: Annotated[pictures.Side, Form()] = 1280
) -> dict[str, Any]:
    """One upright page as a JPEG data URL, with the `width` and `height` in which its boxes are measured."""
    upright = pictures.page_of(picture_in(photo), page)
    width, height = upright.size
    return {
        "page": page,
        "width": width,
        "height": height,
        "picture": pictures.data_url(pictures.fitted(upright, side)),
    }
