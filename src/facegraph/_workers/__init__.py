"""Spreading work: `threads.map_ordered` for anything in memory, and `batches.map_photos` for files."""
