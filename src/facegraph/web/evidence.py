"""A comparison as the page draws it."""

from typing import Any

from facegraph.comparison import Comparison
from facegraph.evidence.drawing import View, face_views
from facegraph.web.pictures import data_url

_SIDE = 400


def evidence_view(result: Comparison) -> dict[str, Any]:
    views = face_views(result.evidence, result.face_a, result.face_b, _SIDE)
    return {
        "comparison": result.to_dict(),
        "headline": result.headline,
        "rate_in_words": result.rate_in_words,
        "evidence": result.evidence.to_dict(),
        "views": [_layers(view) for view in views],
    }


def _layers(view: View) -> dict[str, Any]:
    """`points` are the clique's, in fractions of the square picture's side."""
    points = (view.points.astype(float) / _SIDE).round(4).tolist()
    return {"picture": data_url(view.picture), "overlay": data_url(view.overlay), "points": points}
