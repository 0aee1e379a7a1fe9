"""Real worker processes on loopback."""

import os
import shutil
import signal
import socket

import pandas as pd
import pytest

from benchmarks.faults import content
from emile import EmileError, Library, Progress
from emile.extractors import versions
from emile.ontology.errors import UsageError

distributed = pytest.importorskip("distributed", reason="the `cluster` extra is not installed")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


@pytest.fixture(scope="module")
def client(tiny_folder):
    workers = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": 0, "local_directory": tiny_folder}
    with (
        distributed.LocalCluster(env={"EMILE_CACHE": str(tiny_folder / "cache")}, **LOOPBACK, **workers) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def folder(picture):
    for seed in range(42):
        path = picture(f"{seed:02}.png", seed)
    path.with_name("07 is empty.png").touch()
    return path.parent


def test_the_cluster_gives_the_local_result_and_loads_the_models_once(client, works, ingest, tiny, folder, tmp_path):
    with Library(tmp_path / "local") as local:
        local.ingest(folder, effort="fast", encoder=tiny)
        loads = len(client.get_events("emile"))
        report = ingest(folder, scheduler=client.scheduler.address)
        assert (report.pictures_read, len(report.skipped)) == (42, 1)
        assert content(works.folder) == content(local.folder)
        pd.testing.assert_frame_equal(works.claims(), local.claims(), atol=1e-3)
        assert local.ingest(folder, effort="fast", scheduler=client.scheduler.address).changed == 0
    loaders = [event["worker"] for _, event in client.get_events("emile")[loads:]]
    assert len(loaders) == len(set(loaders)) > 0


def test_a_worker_with_other_extractors_refuses(client, works, ingest, picture, monkeypatch):
    monkeypatch.setattr(versions, "RULES", versions.RULES + 1)
    with pytest.raises(EmileError, match=r"worker tcp://127.0.0.1:\d+ refuses .* in its extractors"):
        ingest(picture("a.png", 1), scheduler=client.scheduler.address)
    assert not works.folder.exists()


def test_a_worker_with_other_weights_refuses(client, works, tiny, picture, tmp_path, monkeypatch):
    ours = shutil.copytree(tiny, tmp_path / "ours")
    with (ours / "model.safetensors").open("r+b") as file:
        file.seek(-4, os.SEEK_END)
        file.write(b"\1\2\3\4")
    monkeypatch.setattr("emile.extractors.hub.model_folder", lambda _: ours)  # in this process alone
    with pytest.raises(EmileError, match=r"refuses .* in its encoder"):
        works.ingest(picture("a.png", 1), effort="fast", encoder=tiny, scheduler=client.scheduler.address)


@pytest.mark.parametrize("deaths_allowed", [3, 0])
def test_a_killed_worker_loses_nothing(client, tiny, folder, tmp_path, deaths_allowed):
    client.cluster.scheduler.allowed_failures = deaths_allowed
    client.wait_for_workers(2)
    pids = client.run(os.getpid)

    class Killer(Progress):
        def advance(self, task, done, total):
            busy = [address for address, tasks in client.processing().items() if tasks] if done else []
            if busy and len(pids) == 2:
                os.kill(pids.pop(busy[0]), signal.SIGKILL)

    with Library(tmp_path / "library", progress=Killer()) as library:
        report = library.ingest(folder, effort="fast", encoder=tiny, scheduler=client.scheduler.address)
        assert len(pids) == 1
        given_up = [error for error in report.skipped if "died" in error.cause]
        assert bool(given_up) == (deaths_allowed == 0) and report.pictures_read + len(given_up) == 42
        assert library.ingest(folder, effort="fast").pictures_read == len(given_up) and library.check().empty


def test_an_ingest_waits_for_workers_and_stops_with_its_scheduler(tiny, picture, tmp_path, monkeypatch):
    monkeypatch.setattr("emile.cluster.PATIENCE_S", 0.1)
    monkeypatch.setattr("emile.cluster.CONNECT_S", 2)
    notes = []

    class Closer(Progress):
        def note(self, message):
            notes.append(message)
            cluster.close()

    with (
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as cluster,
        Library(tmp_path / "library", progress=Closer()) as library,
        pytest.raises(EmileError, match=r"the cluster at .* failed"),
    ):
        library.ingest(picture("a.png", 1), effort="fast", encoder=tiny, scheduler=cluster.scheduler_address)
    assert "Waiting for a worker" in notes[0]


def test_a_scheduler_that_does_not_answer_is_a_wrong_call(works, ingest, picture, monkeypatch):
    monkeypatch.setattr("emile.cluster.CONNECT_S", 0.2)
    with socket.socket() as deaf, pytest.raises(UsageError, match="cannot reach a Dask scheduler"):
        deaf.bind(("127.0.0.1", 0))
        ingest(picture("a.png", 1), scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert not works.folder.exists()
