"""The two papers' graph algorithms, on plain arrays. The in-face measure is `in_face.in_face`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
