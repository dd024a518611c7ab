"""Where two faces agree, as data. `evidence.drawing` turns it into pictures."""

from facegraph.evidence.distributions import ScoreDistributions, distributions_of
from facegraph.evidence.findings import Evidence, find_evidence

__all__ = ["Evidence", "ScoreDistributions", "distributions_of", "find_evidence"]
