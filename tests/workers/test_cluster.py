import os
import signal
import socket
import sys

import pytest
from distributed import Client, LocalCluster

from facegraph._workers import cluster as scheduler
from facegraph.errors import InvalidInputError, MissingExtraError
from facegraph.gallery import Gallery, plan_enrolment


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(orl_folder, monkeypatch):
    folders = [orl_folder / f"s{person}" for person in range(1, 9)]
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster:
        with Client(cluster) as client:
            victim = min(client.run(os.getpid).values())
        address = cluster.scheduler_address
        with Gallery(None) as gallery:
            monkeypatch.chdir(orl_folder)  # the workers stay where they were
            list(gallery.enroll_all(plan_enrolment("s1") + plan_enrolment("s2"), scheduler=address))
            assert gallery.photo_counts() == {"s1": 10, "s2": 10}
            remote = []
            for photo in gallery.identify_all(folders, scheduler=address):
                remote.append([found.to_dict() for found in photo.faces])
                if len(remote) == 10:
                    os.kill(victim, signal.SIGKILL)
            assert remote == [[found.to_dict() for found in photo.faces] for photo in gallery.identify_all(folders)]
            assert len(remote) == 80


def test_an_address_where_no_scheduler_listens(monkeypatch):
    monkeypatch.setattr(scheduler, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InvalidInputError, match="no Dask scheduler"):
            list(scheduler.map_on_cluster(abs, [1], f"tcp://127.0.0.1:{unused.getsockname()[1]}"))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MissingExtraError, match="dask"):
        list(scheduler.map_on_cluster(abs, [1], "unused"))
