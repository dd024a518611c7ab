"""Films as a series of upright frames to look at: a few a second, and the first after each cut."""

import math
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph._support.databases import is_open_database
from facegraph._support.files import PathLike
from facegraph.errors import DamagedImageWarning, UnreadableImageError
from facegraph.images.extras import importing_reader
from facegraph.images.formats import HEAD_BYTES, Format, format_by_name, format_of
from facegraph.images.limits import check_size, explained
from facegraph.images.operations import halve
from facegraph.images.orientation import turned_size, upright
from facegraph.images.photo import Photo

LOOKS_A_SECOND = 2.0
# Named, so that a playlist in disguise cannot make FFmpeg open other files or the network.
_CONTAINERS = "mov,matroska,avi,mpeg,mpegts,asf,flv,ogg,dv,mxf"
_ORIENTATIONS = (1, 8, 3, 6)  # by quarter turns anticlockwise
_SKETCH = (128, 72)  # the size at which successive frames are compared
# A picture jumps if it changes by this many grey levels, and this many times as much as in the frames around.
_JUMP_LEVELS, _JUMP_RATIO = 12.0, 2.5
_MOST_CHANGES = 240
_RATE_TO_SPARE = 20  # frames a second


@dataclass(frozen=True, eq=False)
class Frame:
    """A frame that stands for the film from `time` until the next one looked at, in seconds from the film's start."""

    photo: Photo
    time: float
    until: float
    # For each frame since the last one looked at, a small upright map of how it differs from the one before.
    _changes: Sequence[Floats] = field(repr=False)

    def jumps_in(self, box: Sequence[float]) -> bool:
        """Whether (left, top, width, height) changed at a stroke since the last look, as at a cut."""
        if not self._changes:
            return False
        rows, columns = (_cells(box[i], box[i + 2], self.photo.size[i], self._changes[0].shape[1 - i]) for i in (1, 0))
        *others, greatest = sorted(float(change[rows, columns].mean()) for change in self._changes)
        return _is_jump(greatest, max(others, default=0))


def is_film(source: object) -> bool:
    """Whether `source` is the path of a film, by its content or else its name. A motion photo is its still."""
    if not isinstance(source, str | os.PathLike):
        return False
    path = Path(source)
    by_name = format_by_name(path.name)
    if by_name not in (None, Format.FILM):
        return False
    with suppress(OSError, ValueError):
        if path.is_file() and not is_open_database(path):
            with path.open("rb") as file:
                return format_of(file.read(HEAD_BYTES), path.name) is Format.FILM
    return False


def frames_of(path: PathLike, looks_a_second: float = LOOKS_A_SECOND, sha256: str | None = None) -> Iterator[Frame]:
    """The frames to look at, in order. Raises UnreadableImageError if none can be read, and warns if some cannot."""
    name = os.fsdecode(path)
    with _opened(path) as (container, stream):
        from av.video.reformatter import VideoReformatter

        if (stream.average_rate or 0) >= _RATE_TO_SPARE:
            stream.codec_context.skip_frame = "NONREF"  # often half of the frames, and no other is built on them
        sketcher = VideoReformatter()
        look: tuple[Photo, float, list[Floats]] | None = None
        changes: list[Floats] = []
        previous, motion, end = None, 0.0, 0.0
        for frame, time, end in _timed_frames(container, stream, name):  # noqa: B007 (the last end is the film's)
            sketch = _sketch(frame, sketcher)
            is_cut = False
            if previous is not None and previous.shape == sketch.shape:
                changes = [*changes[-_MOST_CHANGES:], abs(sketch - previous)]
                before, motion = motion, float(changes[-1].mean())
                is_cut = _is_jump(motion, before)
            previous = sketch
            if look is None or is_cut or time - look[1] > 0.999 / looks_a_second:
                if look:
                    yield Frame(look[0], look[1], time, look[2])
                look, changes = (_photo(frame, stream, name, sha256), time, changes), []
        if look is None:
            raise UnreadableImageError(f"{name}: no frame of this film can be decoded. Copy or convert it again.")
        yield Frame(look[0], look[1], end, look[2])


def frame_at(path: PathLike, seconds: float) -> Photo:
    """The upright frame that shows at that time. Raises UnreadableImageError."""
    name = os.fsdecode(path)
    # In a file without an index, a seek may land after the frame that it asks for.
    for start in dict.fromkeys((max(seconds, 0), max(seconds - 15, 0), 0)):
        with _opened(path) as (container, stream):
            if start:
                container.seek(round(start * 1e6) + (container.start_time or 0))
            shown = None
            for frame, time, _ in _timed_frames(container, stream, None):
                if time > seconds + 1e-3 and (shown or start):
                    break
                shown = frame
            if shown:
                return _photo(shown, stream, name, None)
    raise UnreadableImageError(f"{name}: has no frame at {seconds:.1f} s that can be decoded. Index it again.")


def stated_dates(path: PathLike) -> list[str]:
    """What a film's tags say of when it was shot. Apple's is local time, and the usual one UTC."""
    with _opened(path) as (container, _):
        return [container.metadata.get(tag, "") for tag in ("com.apple.quicktime.creationdate", "creation_time")]


def clock(seconds: float) -> str:
    """As a player shows it: 0:07.5, or 1:02:03.0."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}" if minutes >= 60 else f"{minutes}:{tenths / 10:04.1f}"
    )


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[Any, Any]]:
    name = os.fsdecode(path)
    with importing_reader(Format.FILM, name):
        import av
    # An open file, since FFmpeg would take a name such as "http:x" for an address.
    with (
        explained(name),
        Path(path).open("rb") as file,
        av.open(file, "r", container_options={"format_whitelist": _CONTAINERS}) as container,
    ):
        cover = av.stream.Disposition.attached_pic
        streams = [stream for stream in container.streams.video if not stream.disposition & cover]
        if not streams or streams[0].codec_context is None:
            raise UnreadableImageError(f"{name}: holds no pictures in a known coding. Convert it to H.264 in MP4.")
        codec = streams[0].codec_context
        check_size((codec.width, codec.height), name)
        codec.thread_type = "AUTO"
        yield container, streams[0]


def _timed_frames(container: Any, stream: Any, name: str | None) -> Iterator[tuple[Any, float, float]]:
    """Each frame, with when it begins and ends. Given the film's `name`, a loss is warned of."""
    import av

    usual = 1 / float(stream.guessed_rate or 25)
    shift = -(container.start_time or 0) / 1e6
    time = end = 0.0
    is_damaged = False
    packets = container.demux(stream)
    while True:
        try:
            if (packet := next(packets, None)) is None:
                break
            frames = packet.decode()
        except av.FFmpegError:
            is_damaged = True
            continue
        for frame in frames:
            if frame.time is not None and frame.time + shift < time - 1:  # joined recordings start their clocks again
                shift = end - frame.time
            time = end if frame.time is None else max(frame.time + shift, time)
            end = time + (float(frame.duration * stream.time_base) if frame.duration else usual)
            yield frame, time, end
    stated = float((stream.duration or 0) * stream.time_base)
    if name and end and (is_damaged or end < 0.99 * stated - 1):
        warnings.warn(f"{name}: is damaged or cut off. The rest was used.", DamagedImageWarning, stacklevel=1)


def _orientation(frame: Any) -> int:
    return _ORIENTATIONS[round(frame.rotation / 90) % 4]


def _sketch(frame: Any, sketcher: Any) -> Floats:
    grey = sketcher.reformat(frame, *_SKETCH, "gray", interpolation="POINT").to_ndarray()
    return np.rot90(halve(grey.astype(np.float32)), _ORIENTATIONS.index(_orientation(frame)))


def _photo(frame: Any, stream: Any, name: str, sha256: str | None) -> Photo:
    """Camcorders' pixels are not square, and are stretched as a player does."""
    stored = (max(round(frame.width * float(stream.sample_aspect_ratio or 1)), 1), frame.height)
    check_size(stored, name)

    def decode(factor: int) -> Pixels:
        width, height = (math.ceil(side / factor) for side in stored)
        with explained(name):
            pixels = frame.to_ndarray(width=width, height=height, format="rgb24", interpolation="AREA")
        return upright(np.ascontiguousarray(pixels), _orientation(frame))

    return Photo(name, turned_size(stored, _orientation(frame)), decode, sha256=sha256)


def _is_jump(change: float, usual: float) -> bool:
    return change > max(_JUMP_LEVELS, _JUMP_RATIO * usual)


def _cells(start: float, length: float, side: int, count: int) -> slice:
    first = min(max(int(start * count / side), 0), count - 1)
    return slice(first, max(math.ceil((start + length) * count / side), first + 1))
