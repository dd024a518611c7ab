"""How large a picture may be, and what a decoder's failure means to a user."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, UnidentifiedImageError

from facegraph.errors import FaceGraphError, UnreadableImageError, is_lack_of_memory

MAX_PIXELS = 250_000_000
MAX_SIDE = 65_535
MAX_PAGES = 1000


def check_size(size: tuple[int, int], name: str) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise _too_large(name)
    if max(size) > MAX_SIDE:
        raise UnreadableImageError(
            f"{name}: is {size[0]}x{size[1]}, over the limit of {MAX_SIDE:,} pixels a side. Save a smaller copy."
        )


def check_page_count(count: int, name: str) -> None:
    if count > MAX_PAGES:
        raise UnreadableImageError(f"{name}: has {count} pages, over the limit of {MAX_PAGES}. Split the file.")


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn whatever opening or decoding raises into an UnreadableImageError that names the cause."""
    try:
        yield
    except FaceGraphError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise _too_large(name) from error
    except Exception as error:  # on damaged data, decoders raise anything from SyntaxError to struct.error
        if is_lack_of_memory(error):
            cause = "there is not enough memory to read it. Close other programs, or save a smaller copy"
        elif isinstance(error, OSError) and error.filename is not None:
            cause = f"cannot be opened ({error.strerror}). Check the path"
        elif isinstance(error, UnidentifiedImageError):
            cause = "its start is damaged, or it is a rare variant of its format. Save it again as JPEG or PNG"
        else:
            cause = "is damaged or cut off. Copy or save it again"
        raise UnreadableImageError(f"{name}: {cause}.") from error


def _too_large(name: str) -> UnreadableImageError:
    return UnreadableImageError(f"{name}: is over the limit of {MAX_PIXELS // 10**6} megapixels. Save a smaller copy.")


class _PillowLimit:
    """Raises Pillow's pixel limit while any thread decodes, then gives the program's back. It has none per picture."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._readers = 0
        self._theirs = Image.MAX_IMAGE_PIXELS

    def __enter__(self) -> None:
        with self._lock:
            if self._readers == 0:
                self._theirs = Image.MAX_IMAGE_PIXELS
                Image.MAX_IMAGE_PIXELS = self._theirs and max(self._theirs, 2 * MAX_PIXELS)
            self._readers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._readers -= 1
            if self._readers == 0:
                Image.MAX_IMAGE_PIXELS = self._theirs


OUR_LIMIT = _PillowLimit()
