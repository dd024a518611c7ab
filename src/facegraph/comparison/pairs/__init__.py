"""Many pairs at once: who appears twice, a verdict for each listed pair, and score matrices."""

from facegraph.comparison.pairs.listed import compare_pairs
from facegraph.comparison.pairs.matrix import ScoreMatrix, score_matrix
from facegraph.comparison.pairs.search import find_pairs
from facegraph.comparison.pairs.table import PairRow, PairTable

__all__ = ["PairRow", "PairTable", "ScoreMatrix", "compare_pairs", "find_pairs", "score_matrix"]
