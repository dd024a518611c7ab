"""Plumbing that every layer uses: array types, private files, users' lists and progress."""
