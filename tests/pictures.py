"""Pictures and films as cameras and other programs store them."""

import io
import struct
from fractions import Fraction

import av
import numpy as np
from PIL import Image
from pillow_heif import register_heif_opener
from sample_photos import portrait

register_heif_opener()

COLOUR = np.asarray(Image.fromarray(portrait()).reduce(4))[:96]
GREY = np.asarray(Image.fromarray(COLOUR).convert("L"))
# What a camera stores for each EXIF orientation, given the upright picture.
STORED = {
    1: lambda x: x,
    2: np.fliplr,
    3: lambda x: np.rot90(x, 2),
    4: np.flipud,
    5: lambda x: x.swapaxes(0, 1),
    6: np.rot90,
    7: lambda x: np.rot90(x, 2).swapaxes(0, 1),
    8: lambda x: np.rot90(x, 3),
}


def saved(image, kind, **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def saved_turned(upright, kind, orientation, **options):
    exif = Image.Exif()
    exif[274] = orientation
    return saved(np.ascontiguousarray(STORED[orientation](upright)), kind, exif=exif.tobytes(), **options)


def error(pixels, expected):
    """The mean difference, in grey levels."""
    assert pixels.dtype == np.uint8
    assert pixels.shape == (*expected.shape[:2], 3)
    return np.abs(pixels - np.atleast_3d(expected).astype(float)).mean()


def write_film(path, frames, times=None, rotation=0, pixel_aspect=1, codec="libx264", tags=None):
    """`frames` are RGB or grey arrays, shown at `times` in seconds or else ten a second.

    `rotation` goes into an MP4 track header's matrix: the degrees to turn anticlockwise. A phone held upright has -90.
    """
    with path.open("wb") as file, av.open(file, "w") as container:
        container.metadata.update(tags or {})
        stream = container.add_stream(codec, 10, {"preset": "veryfast"} if codec == "libx264" else {})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.time_base = Fraction(1, 10)
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24" if pixels.ndim == 3 else "gray")
            frame.pts, frame.time_base = round(10 * times[index]) if times else index, Fraction(1, 10)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    if rotation:
        data = bytearray(path.read_bytes())
        cosine, sine = (round(65536 * part(np.radians(-rotation))) for part in (np.cos, np.sin))
        struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, cosine, sine, 0, -sine, cosine)
        path.write_bytes(data)
    return path
