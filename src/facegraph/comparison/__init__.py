"""From photos to a verdict. `comparison.pairs` does the same for many pairs at once."""

from facegraph.comparison.comparing import compare
from facegraph.comparison.faces import ComparedFace
from facegraph.comparison.result import Comparison, check_report_path
from facegraph.comparison.saved import face_template
from facegraph.comparison.words import RELATIVES, rate_in_words

__all__ = ["RELATIVES", "ComparedFace", "Comparison", "check_report_path", "compare", "face_template", "rate_in_words"]
