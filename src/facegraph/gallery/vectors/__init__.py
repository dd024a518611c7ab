"""Faces' positions in memory, and the scans over them."""
