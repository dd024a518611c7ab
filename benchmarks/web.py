"""The HTTP API under load.

Eight clients post LFW's 250x250 pairs to a `facegraph serve` on loopback, and share the cores with it. Every score
is checked against the library's. Then a burst of more clients than the server takes on must queue or get 503.
"""

import json
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np
import psutil  # type: ignore[import-untyped]

import facegraph
from benchmarks.support.serving import Server, served
from facegraph._workers.threads import cores
from facegraph.images.folders import photo_files

CLIENTS = 8
STAGES = 5
BURST = 200


class Pair(NamedTuple):
    body: bytes
    content_type: str
    score: float


def pairs_in(folder: Path, count: int) -> list[Pair]:
    """Encoded beforehand, to keep the clients cheap. Face 1 is named, since some photos show several."""
    photos = [photo for photo in islice(photo_files([folder]), 2 * count) if facegraph.detect(photo)]
    pairs = []
    for a, b in zip(photos[::2], photos[1::2], strict=False):
        files = {"a": a.read_bytes(), "b": b.read_bytes()}
        request = httpx.Request("POST", "/", files=files, data={"face_a": "1", "face_b": "1"})
        score = facegraph.compare(a, b, face_a=1, face_b=1).score
        pairs.append(Pair(request.read(), request.headers["content-type"], score))
    return pairs


def post(server: Server, pairs: list[Pair]) -> list[tuple[int, float]]:
    """One client's statuses and waits, over one connection."""
    answers = []
    with closing(HTTPConnection(server.address, timeout=120)) as connection:
        for pair in pairs:
            start = time.perf_counter()
            connection.request("POST", "/api/compare", pair.body, {"Content-Type": pair.content_type, **server.headers})
            response = connection.getresponse()
            answer = json.load(response)
            answers.append((response.status, time.perf_counter() - start))
            if response.status != 503 and answer.get("score") != pair.score:
                sys.exit(f"The library scores {pair.score}, but the server said {answer}")
    return answers


def load(server: Server, pairs: list[Pair], clients: int, requests: int) -> tuple[Counter[int], list[float]]:
    shares = [[pairs[index % len(pairs)] for index in range(first, requests, clients)] for first in range(clients)]
    with ThreadPoolExecutor(clients) as pool:
        answers = [answer for share in pool.map(post, [server] * clients, shares) for answer in share]
    return Counter(status for status, _ in answers), [wait for _, wait in answers]


def measure(server: Server, pairs: list[Pair], requests: int) -> None:
    process = psutil.Process(server.pid)
    load(server, pairs, CLIENTS, len(pairs))
    print(f"{CLIENTS} clients, {cores()} cores; {process.memory_info().rss / 2**20:.0f} MB after warming up")
    print("requests  answered a second  median ms  99% ms  server CPU ms  server MB")
    count = requests // STAGES
    for stage in range(1, STAGES + 1):
        start, cpu_before = time.perf_counter(), sum(process.cpu_times()[:2])
        statuses, waits = load(server, pairs, CLIENTS, count)
        rate = statuses[200] / (time.perf_counter() - start)
        cpu = 1000 * (sum(process.cpu_times()[:2]) - cpu_before) / count
        median, slow = 1000 * np.percentile(waits, (50, 99))
        memory = process.memory_info().rss / 2**20
        print(f"{stage * count:8}  {rate:17.0f}  {median:9.0f}  {slow:6.0f}  {cpu:13.1f}  {memory:9.0f}", flush=True)
    statuses, _ = load(server, pairs, BURST, min(3 * BURST, requests))
    print(f"{BURST} clients at once: {statuses[200]} answered, {statuses[503]} told to retry (503)")
    print("Every score equals the library's.")


def main(data: Path, requests: int = 10_000, pairs: int = 400) -> None:
    encoded = pairs_in(data / "lfw", pairs)
    with served() as server:
        measure(server, encoded, requests)
