"""One way in for every picture and film, and the names that travel with them."""

from facegraph.images.limits import MAX_PIXELS
from facegraph.images.photo import Photo
from facegraph.images.reading import ImageSource, name_of, read_image, read_pages

__all__ = ["MAX_PIXELS", "ImageSource", "Photo", "name_of", "read_image", "read_pages"]
