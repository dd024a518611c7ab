"""How quickly the page shows each view of a large archive, at rest and during a scan.

The archive is synthetic, with real crops. Chromium opens each view afresh. "Listed" is the time until its tiles are
there, and "pictured" until every picture on the screen has arrived too. The browser shares the cores with the server.
"""

import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.support.galleries import synthetic_archive
from benchmarks.support.serving import served

OPEN = """async (view) => {
    const until = async (isDone) => {
        for (const limit = performance.now() + 20_000; !isDone(); await new Promise(requestAnimationFrame)) {
            if (performance.now() > limit) throw new Error(`${view}: waited in vain for ${isDone}`);
        }
        return performance.now();
    };
    const isAwaited = (image) => !image.complete && image.closest(".tile")?.getBoundingClientRect().top < innerHeight;
    location.hash = "#/compare";
    const start = await until(() => document.querySelector(".pair"));
    location.hash = `#/${view}`;
    const listed = await until(() => document.querySelector(".tile"));
    return [listed - start, (await until(() => ![...document.images].some(isAwaited))) - start];
}"""
SCROLL = """async (frames) => {
    const times = [];
    while (times.length <= frames) {
        scrollBy(0, 40);
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, index) => time - times[index]);
}"""
CONFIRM = """async () => {
    const count = () => document.querySelector(".tabs .count").textContent;
    const [before, start] = [count(), performance.now()];
    document.querySelector(".yes").click();
    while (count() === before && performance.now() - start < 10_000) await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def views_of(api: httpx.Client) -> dict[str, str]:
    first, second, *_ = sorted(api.get("people?details=true").json(), key=lambda person: -person["confirmed"])
    return {
        "Groups": "groups",
        "The largest group": f"group?number={api.get('groups?limit=1').json()['items'][0]['number']}",
        "Singles": "singles",
        "People": "people",
        "The most photographed person": f"person?id={first['id']}",
        "Two people together": f"photos?person={first['id']}&person={second['id']}",
        "Suggestions": "suggestions",
    }


def measure(page: Page, views: dict[str, str], repeats: int) -> None:
    print(f"{'median ms':30}  listed  pictured")
    for title, view in views.items():
        listed, pictured = np.median([page.evaluate(OPEN, view) for _ in range(repeats)], axis=0)
        print(f"{title:30}  {listed:6.0f}  {pictured:8.0f}", flush=True)
    wait = median(page.evaluate(CONFIRM) for _ in range(repeats))
    print(f"From confirming a suggestion to the new suggestions: {wait:.0f} ms")
    page.evaluate(OPEN, "people")
    usual, slow = np.percentile(page.evaluate(SCROLL, 60 * repeats), (50, 95))
    print(f"Scrolling People: {usual:.0f} ms a frame, and {slow:.0f} ms at the 95th percentile")


def main(data: Path, faces: int = 100_000, people: int = 2_000, repeats: int = 5, built: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        gallery = Path(scratch, "archive.db")
        if built:
            shutil.copy(built, gallery)
        else:
            synthetic_archive(data, gallery, faces, people)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for title, folders in (("At rest", []), ("While LFW is scanned", [data / "lfw"])):
            with served(*folders, "--gallery", gallery) as server:
                api = httpx.Client(
                    base_url=f"http://{server.address}/api/", headers=server.headers, timeout=600, trust_env=False
                )
                page = browser.new_page(viewport={"width": 1280, "height": 800})
                start = time.perf_counter()
                page.goto(server.link)
                page.wait_for_selector(".tile", timeout=120_000)
                print(
                    f"{title}. From the printed link to the first view: {time.perf_counter() - start:.1f} s", flush=True
                )
                measure(page, views_of(api), repeats)
                print(f"{api.get('status').json()['counts']}\n")
                page.close()
