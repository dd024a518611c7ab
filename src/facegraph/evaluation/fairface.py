"""FairFace's crops by demographic group. It has no identities, so any two crops count as strangers."""

from collections import defaultdict
from pathlib import Path

from facegraph._support.tables import read_records

CHILDREN = "Under 10"


def fairface_groups(folder: Path, split: str) -> dict[str, list[Path]]:
    """The seven `race` labels for ages 20 and over, and all children under 10. `split` is "train" or "val"."""
    groups = defaultdict(list)
    for _, row in read_records(folder / "labels.csv", {"file": (), "age": (), "race": ()}):
        if row["file"].startswith(f"{split}/") and row["age"] != "10-19":
            groups[CHILDREN if row["age"] in ("0-2", "3-9") else row["race"]].append(folder / row["file"])
    return dict(sorted(groups.items()))
