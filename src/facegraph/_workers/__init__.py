"""Spreading per-photo work over threads, processes or a Dask cluster."""
