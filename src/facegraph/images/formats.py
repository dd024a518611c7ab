"""What kind of file this is, by its name or by its first bytes, and which extra reads it."""

import importlib.util
import re
from enum import StrEnum
from pathlib import PurePath
from typing import NamedTuple

HEAD_BYTES = 256


class Format(StrEnum):
    """For those that Pillow reads, the value is Pillow's name. No file reaches its other, rarer decoders."""

    JPEG = "JPEG"
    PNG = "PNG"
    GIF = "GIF"
    BMP = "BMP"
    PPM = "PPM"
    WEBP = "WEBP"
    TIFF = "TIFF"
    AVIF = "AVIF"
    HEIF = "HEIF"
    JPEG2000 = "JPEG2000"
    JXL = "JXL"
    RAW = "RAW"
    PDF = "PDF"
    FILM = "FILM"


class Extra(NamedTuple):
    name: str
    module: str
    noun: str

    @property
    def is_installed(self) -> bool:
        return importlib.util.find_spec(self.module) is not None


EXTRAS = {
    Format.JXL: Extra("formats", "pillow_jxl", "JPEG XL file"),
    Format.RAW: Extra("formats", "rawpy", "camera raw file"),
    Format.PDF: Extra("formats", "pypdfium2", "PDF file"),
    Format.FILM: Extra("video", "av", "film"),
}
_SUFFIXES = {
    Format.JPEG: "jpg jpeg jpe jfif mpo",
    Format.PNG: "png",
    Format.GIF: "gif",
    Format.BMP: "bmp",
    Format.PPM: "pgm ppm pbm pnm",
    Format.WEBP: "webp",
    Format.TIFF: "tif tiff",
    Format.AVIF: "avif",
    Format.HEIF: "heic heif hif",
    Format.JPEG2000: "jp2 j2k j2c jpf jpx",
    Format.JXL: "jxl",
    Format.RAW: "3fr arw cr2 cr3 crw dcr dng erf iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw",
    Format.PDF: "pdf",
    Format.FILM: "3g2 3gp avi dv flv m2ts m4v mkv mov mp mp4 mpeg mpg mts mxf ogv vob webm wmv",
}
BY_SUFFIX = {f".{suffix}": kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# The first that matches counts.
_SIGNATURES = {
    Format.JPEG: rb"\xff\xd8\xff",
    Format.PNG: rb"\x89PNG\r\n\x1a\n",
    Format.GIF: rb"GIF8[79]a",
    Format.BMP: rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    Format.PPM: rb"P[1-6f]\s+[#\d]",
    Format.WEBP: rb"RIFF....WEBP",
    Format.RAW: rb"II\*\0....CR\x02|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|\0MRM|II....HEAPCCDR|....ftypcrx ",
    Format.TIFF: rb"II[*+]\0|MM\0[*+]",
    Format.AVIF: rb"....ftyp(?:....){0,8}avi[fs]",
    Format.HEIF: rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    Format.JPEG2000: rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    Format.JXL: rb"\0\0\0\x0cJXL \r\n\x87\n|\xff\x0a",
    Format.PDF: rb"\s*%PDF-",
    Format.FILM: rb"....ftyp(?:isom|iso\d|mp4[12]|avc1|qt  |3g..|M4V |XAVC)|\x1a\x45\xdf\xa3|RIFF....AVI ",
}
_ANY_SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (kind.encode(), pattern) for kind, pattern in _SIGNATURES.items()), re.DOTALL
)


def format_by_name(name: str) -> Format | None:
    return BY_SUFFIX.get(PurePath(name).suffix.lower())


def format_of(head: bytes, name: str) -> Format | None:
    """The content decides. The name tells raw files from TIFF, and knows the raw files and films of rarer kinds."""
    found = _ANY_SIGNATURE.match(head)
    kind = Format(str(found.lastgroup)) if found else None
    if kind not in (None, Format.TIFF):
        return kind
    named = format_by_name(name)
    return named if named is Format.RAW or (named is Format.FILM and kind is None) else kind
