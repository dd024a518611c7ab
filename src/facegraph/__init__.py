"""Tell whether two photos show the same person, how often a stranger would score that high, and why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from facegraph.errors import (
    FaceGraphError,
    GalleryError,
    InvalidInputError,
    MissingExtraError,
    ModelError,
    NoFaceError,
    SeveralFacesError,
    UnreadableImageError,
)

if TYPE_CHECKING:
    from facegraph.calibration.model import Calibration, Verdict
    from facegraph.comparison import Comparison, compare
    from facegraph.faces.detection import detect
    from facegraph.faces.face import Face
    from facegraph.fitting.own_photos.calibrating import calibrate
    from facegraph.fitting.own_photos.report import CalibrationReport
    from facegraph.gallery import Gallery, NotInGalleryError
    from facegraph.models.adding import add_model
    from facegraph.models.registry import list_models, remove_model, use_model

__version__ = "0.1.0"

__all__ = [
    "Calibration",
    "CalibrationReport",
    "Comparison",
    "Face",
    "FaceGraphError",
    "Gallery",
    "GalleryError",
    "InvalidInputError",
    "MissingExtraError",
    "ModelError",
    "NoFaceError",
    "NotInGalleryError",
    "SeveralFacesError",
    "UnreadableImageError",
    "Verdict",
    "add_model",
    "calibrate",
    "compare",
    "detect",
    "list_models",
    "remove_model",
    "use_model",
]

# Imported on first use, so that `facegraph --help` loads no numerical library.
_LAZY = {
    "Calibration": "calibration.model",
    "CalibrationReport": "fitting.own_photos.report",
    "Comparison": "comparison",
    "Face": "faces.face",
    "Gallery": "gallery",
    "NotInGalleryError": "gallery",
    "Verdict": "calibration.model",
    "add_model": "models.adding",
    "calibrate": "fitting.own_photos.calibrating",
    "compare": "comparison",
    "detect": "faces.detection",
    "list_models": "models.registry",
    "remove_model": "models.registry",
    "use_model": "models.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'facegraph' has no attribute {name!r}")
    return getattr(import_module(f"facegraph.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
