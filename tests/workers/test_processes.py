import os
import threading
import warnings

import psutil
import pytest

from facegraph._workers import batches
from facegraph.errors import DamagedImageWarning, FaceGraphError, InvalidInputError
from facegraph.gallery import Gallery


@pytest.fixture(autouse=True)
def short_batches_are_long(monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)  # workers import this module
    monkeypatch.setattr(batches, "LONG_BATCH", 5)
    monkeypatch.setattr(batches, "cores", lambda: 2)
    monkeypatch.setattr("facegraph._workers.threads.cores", lambda: 2)
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


def with_pid(item):
    return item, os.getpid()


def refuse(item):
    raise InvalidInputError(f"not {item}")


def warn(item):
    warnings.warn(f"photo {item}", DamagedImageWarning, stacklevel=1)


def session_of(_):
    return os.getsid(0)


def die_while_answering(item):
    threading.Timer(0.02, os._exit, [1]).start()
    return bytes(20_000_000)


def pids_for(items):
    results = list(batches.map_photos(with_pid, items, len(items)))
    assert [item for item, _ in results] == items
    return {pid for _, pid in results}


def test_only_long_batches_of_new_photos_use_processes(monkeypatch):
    assert pids_for([1, 2]) == pids_for([None] * 50) == pids_for(["/dev/fd/63"] * 50) == {os.getpid()}
    assert os.getpid() not in pids_for(list(range(50)))
    monkeypatch.setattr("sys.executable", "/opt/viewer/bin/viewer")
    assert pids_for(list(range(50))) == {os.getpid()}


@pytest.mark.parametrize(("work", "message"), [(refuse, "not 0"), (die_while_answering, "was stopped")])
def test_a_workers_failure_is_the_callers_error(work, message):
    with pytest.raises(FaceGraphError, match=message):
        list(batches.map_photos(work, range(20), 20))


def test_a_workers_warnings_reach_the_caller():
    with pytest.warns(DamagedImageWarning) as caught:
        list(batches.map_photos(warn, range(6), 6))
    assert sorted(str(warning.message) for warning in caught) == [f"photo {item}" for item in range(6)]


def test_workers_leave_ctrl_c_to_the_parent_and_end_with_an_abandoned_batch():
    results = batches.map_photos(session_of, range(500), 500)
    assert next(results) != os.getsid(0)
    results.close()


def test_processes_name_faces_as_threads_do(tmp_path, orl_folder, monkeypatch):
    (tmp_path / "broken.jpg").write_bytes(b"not a picture")
    photos = [orl_folder / "s1", tmp_path / "broken.jpg"]
    with Gallery(tmp_path / "people.db") as gallery:
        gallery.enroll("Ada", orl_folder / "s1" / "1.png")

        def answers():
            return [([face.to_dict() for face in photo.faces], photo.error) for photo in gallery.identify_all(photos)]

        by_processes = answers()
        monkeypatch.setattr(batches, "LONG_BATCH", 100)
        by_threads = answers()
    assert by_processes == by_threads
    assert by_threads[0][0][0]["name"] == "Ada"
    assert "not a picture" in by_threads[-1][1]
