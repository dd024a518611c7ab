"""Evidence as pictures and as a printable page."""

from facegraph.evidence.drawing.page import image_tag, page_of
from facegraph.evidence.drawing.picture import picture_of
from facegraph.evidence.drawing.report import Report, ReportedFace
from facegraph.evidence.drawing.views import View, face_views

__all__ = ["Report", "ReportedFace", "View", "face_views", "image_tag", "page_of", "picture_of"]
