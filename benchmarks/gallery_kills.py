"""Kill index, label, migration and forget at random moments, and count what is lost of what they reported as done."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.support.datasets import lfw_halves
from benchmarks.support.kills import jobs_on, kill_often


def main(data: Path, kills: int = 200) -> None:
    people = [photos[:5] for photos in lfw_halves(data / "lfw")[1].values() if len(photos) >= 5][:4]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        (scratch / "photos").mkdir()
        for photo in (photo for photos in people for photo in photos):
            shutil.copy(photo, scratch / "photos")
        jobs = jobs_on(scratch / "photos", scratch)
        print("| Job | Kills | In mid-transaction | Faults |")
        for name, job in jobs.items():
            killed, half_done, faults = kill_often(job, kills // len(jobs), scratch)
            print(f"| {name} | {killed} | {half_done} | {len(faults)} |", *faults, flush=True)
