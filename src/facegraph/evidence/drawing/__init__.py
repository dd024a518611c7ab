"""Evidence as pictures and as a printable page."""

from facegraph.evidence.drawing.views import View, face_views

__all__ = ["View", "face_views"]
