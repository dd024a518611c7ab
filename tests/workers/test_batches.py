from facegraph._workers import batches
from facegraph._workers.threads import Stages


def test_a_chunk_goes_through_one_stage_before_the_next(monkeypatch):
    for module in ("batches", "threads"):
        monkeypatch.setattr(f"facegraph._workers.{module}.cores", lambda: 1)
    calls = []
    work = Stages(lambda item: calls.append("add") or item + 1, lambda item: calls.append("double") or 2 * item)
    assert list(batches.map_photos(work, range(8), 8)) == [2 * (item + 1) for item in range(8)]
    assert calls[:6] == ["add"] * 3 + ["double"] * 3
    assert work(20) == 42
