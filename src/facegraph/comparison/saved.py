"""A face's template as a few kilobytes, for the user's own database.

The bytes are: `_MAGIC`, `_HEADER`, the method's key in ASCII, the flaws as float64, the template as float16, and a
CRC-32 of all that. Numbers are little-endian.
"""

import struct
import zlib
from typing import TypeGuard

import numpy as np

from facegraph.comparison.faces import ComparedFace, FaceSource
from facegraph.errors import InvalidInputError, ModelError
from facegraph.faces.choice import choose_face
from facegraph.faces.quality import Quality
from facegraph.methods import search_method
from facegraph.methods.protocol import Method, quality_of, template_of

_MAGIC = b"\x89facegraph template\n"
_FORMAT = 1
_HEADER = struct.Struct("<BBB")  # the format, the key's length and the number of flaws
_CHECKSUM = struct.Struct("<I")


def face_template(photo: FaceSource, face: int | None = None) -> bytes:
    """A face as about 5 KB of bytes, which `compare` takes in place of the photo.

    The bytes hold no picture and no file name, but they identify a person, so guard them as you would the photo. They
    belong to the model in use and to the default method: any other refuses them, so keep the photos too.

    Args:
        photo: A path, bytes, a binary file, a PIL image, an RGB array or a `Face`.
        face: Which of several faces, counted from 1 in `detect`'s order.

    Raises:
        UnreadableImageError, NoFaceError, SeveralFacesError: As for `compare`.
    """
    method, chosen = search_method(), choose_face(photo, face, "Pick one with face=N.").face
    key, flaws = method.key.encode("ascii"), np.array(quality_of(chosen, method), "<f8")
    body = _MAGIC + _HEADER.pack(_FORMAT, len(key), len(flaws)) + key + flaws.tobytes()
    body += template_of(chosen, method).astype("<f2").tobytes()
    return body + _CHECKSUM.pack(zlib.crc32(body))


def is_saved(source: object) -> TypeGuard[bytes | bytearray | memoryview]:
    return isinstance(source, bytes | bytearray | memoryview) and bytes(source[: len(_MAGIC)]) == _MAGIC


def read_saved(data: bytes | bytearray | memoryview, name: str, method: Method) -> ComparedFace:
    body, checksum = bytes(data[: -_CHECKSUM.size]), bytes(data[-_CHECKSUM.size :])
    start = len(_MAGIC) + _HEADER.size
    damaged = InvalidInputError(f"{name}: this saved template is damaged or cut off. Store it as binary data, whole.")
    if len(body) < start or checksum != _CHECKSUM.pack(zlib.crc32(body)):
        raise damaged
    version, key_length, flaw_count = _HEADER.unpack_from(body, len(_MAGIC))
    if version != _FORMAT:
        raise ModelError(f"{name}: this saved template has format {version}. Upgrade facegraph to read it.")
    key, numbers = body[start : start + key_length].decode("ascii", "replace"), body[start + key_length :]
    if key != method.key:
        raise ModelError(
            f"{name}: this template was saved under another model or method ({key}, not {method.key}). "
            "Use that one, or save it again from the photo."
        )
    try:
        quality = Quality(*np.frombuffer(numbers, "<f8", flaw_count).tolist())
        template = np.frombuffer(numbers, "<f2", offset=8 * flaw_count).astype(np.float32)
    except (TypeError, ValueError) as error:
        raise damaged from error
    return ComparedFace(None, name, quality, template)
