"""How fast a 1080p film is searched, in how much memory, and whether its cuts are kept.

The film is made here: H.264 at 30 frames and 10 megabits a second, panning over scenes from DATA/scenes. Each shot of
two seconds shows other LFW people, from none to three. Every second cut keeps the scene and swaps only the people.
Its faces move but do not turn, so a real film splits into more appearances.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from multiprocessing import get_context
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

import facegraph
from facegraph._support.home import cache_folder
from facegraph.images.folders import photo_files
from facegraph.methods import search_method
from facegraph.methods.films import appearances

RATE, SHOT_SECONDS, SIZE = 30, 2, (1920, 1080)
CAST = (1, 1, 2, 2, 0, 0, 3, 3, 1, 1)  # people in each shot
PORTRAIT, SPACING, PAN = 400, 560, 2  # pixels


def make_film(data: Path, path: Path) -> None:
    rng = np.random.default_rng(0)
    wide = (SIZE[0] + 2 * PAN * RATE * SHOT_SECONDS, SIZE[1])
    pictures = (ImageOps.fit(Image.open(file).convert("RGB"), wide) for file in photo_files([data / "scenes"]))
    scenes = (picture for picture in pictures if not facegraph.detect(picture))
    people = iter(rng.permutation(sorted({photo.parent for photo in photo_files([data / "lfw"])})))
    with av.open(path, "w") as film:
        stream = film.add_stream("libx264", RATE, {"preset": "veryfast"}, bit_rate=10**7, width=SIZE[0], height=SIZE[1])
        for shot, count in enumerate(CAST):
            if shot % 2 == 0:
                scene = next(scenes)
            picture = scene.copy()
            for place in range(count):
                portrait = Image.open(next(photo_files([next(people)]))).crop((55, 45, 195, 205))
                picture.paste(portrait.resize((PORTRAIT * 7 // 8, PORTRAIT)), (350 + SPACING * place, 300))
            grainy = [np.uint8((picture + rng.normal(0, 3, (*picture.size[::-1], 1))).clip(0, 255)) for _ in range(3)]
            for step in range(RATE * SHOT_SECONDS):
                left = PAN * (step + shot % 2 * RATE * SHOT_SECONDS)
                pixels = np.ascontiguousarray(grainy[step % 3][:, left : left + SIZE[0]])
                film.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        film.mux(stream.encode())


def repeat_film(source: Path, path: Path, times: int) -> None:
    with av.open(path, "w") as longer:
        for turn in range(times):
            with av.open(source) as film:
                stream = longer.streams[0] if turn else longer.add_stream_from_template(film.streams[0])
                shift = int(Fraction(turn * len(CAST) * SHOT_SECONDS) / film.streams[0].time_base)
                for packet in film.demux():
                    if packet.size:
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        longer.mux(packet)


def search(path: Path) -> tuple[list[tuple[float, float]], float, float, float]:
    search_method()
    wall, cpu = time.perf_counter(), time.process_time()
    spans = [(each.start, each.end) for each in appearances(path)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return spans, time.perf_counter() - wall, time.process_time() - cpu, peak


def main(data: Path, minutes: float = 10) -> None:
    """`minutes` is the length of the longer of two films."""
    short, long = cache_folder() / "benchmark-film.mp4", cache_folder() / "benchmark-film-long.mp4"
    # Each step has a fresh process, for its own peak of memory.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        if not short.exists():
            pool.submit(make_film, data, long).result()
            long.replace(short)
        print("seconds | times real time | CPU seconds a second | peak MB | appearances | true | across a cut")
        for length in sorted({min(minutes, 1), minutes}):
            times = max(round(60 * length / (len(CAST) * SHOT_SECONDS)), 1)
            repeat_film(short, long, times)
            spans, wall, cpu, peak = pool.submit(search, long).result()
            long.unlink()
            seconds = times * len(CAST) * SHOT_SECONDS
            joined = sum((start + 0.01) // SHOT_SECONDS < (end - 0.5) // SHOT_SECONDS for start, end in spans)
            counts = f"{len(spans)} | {times * sum(CAST)} | {joined}"
            print(f"{seconds} | {seconds / wall:.1f} | {cpu / seconds:.2f} | {peak:.0f} | {counts}")
