"""Measuring a method or a paper's experiment on a data set: what `facegraph evaluate` runs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
