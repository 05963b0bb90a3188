"""On a real scheduler with two worker processes, all bound to 127.0.0.1."""

import os
import signal
import socket
import sys

import numpy as np
import psutil
import pytest
from distributed import Client
from layouts import staged

import hoir
from benchmarks.served import local_cluster
from hoir.demo.scenes import RATE_HZ
from hoir.extraction import cluster
from hoir.extraction.labelled import extract_labelled
from hoir.options import Options, progress_bar
from hoir.timeline import chapters
from hoir.video.writer import video_writer


@pytest.fixture(scope="module")
def address(model):
    with local_cluster() as scheduler:
        yield scheduler


def test_the_cluster_listens_on_this_machine_alone(address):
    processes = psutil.Process(), *psutil.Process().children(recursive=True)
    sockets = (own for process in processes for own in process.net_connections())
    assert {own.laddr.ip for own in sockets if own.status == "LISTEN"} == {"127.0.0.1"}


def killing_a_worker(address, killed):
    """Progress that kills a worker once the first step of the video work is done."""

    def progress(steps, description, total):
        for step in progress_bar(steps, description, total):
            if description in ("Reading clips", "Finding events") and not killed:
                with Client(address, set_as_default=False) as client:
                    busy = max((own := client.processing()), key=lambda worker: len(own[worker]))
                    killed.append(len(own[busy]))
                    os.kill(client.run(os.getpid)[busy], getattr(signal, "SIGKILL", signal.SIGTERM))
            yield step

    return progress


@pytest.mark.parametrize("recipe", ["default", "markov"])
def test_cues_equal_the_local_ones_though_a_worker_dies(address, table, recipe, monkeypatch):
    monkeypatch.chdir(table.parent)
    killed, chosen = [], hoir.recipe.make_recipe(recipe)
    there = Options(cache=False, cluster=address, progress=killing_a_worker(address, killed))
    local, remote = (
        extract_labelled(table.name, chosen, options, skip_unreadable=False).clips
        for options in (Options(), there)
    )
    assert killed[0] > 0
    for ours, theirs in zip(local, remote, strict=True):
        assert (ours.segment, ours.people) == (theirs.segment, theirs.people)
        for name, cue in ours.cues.items():
            assert np.array_equal(cue.values, theirs.cues[name].values, equal_nan=True)


def test_a_timeline_equals_the_local_one_though_a_worker_dies(address, model_file, tmp_path):
    with video_writer(file := tmp_path / "v.mp4") as add:
        for start_s in np.arange(4) * chapters.CHAPTER_S + 29:  # each event spans two chapters
            for index, picture in enumerate(staged((1, None), (2, "swing_bat"), (20, None))):
                add(picture, (start_s - 1 if index or start_s > 29 else 0) + index / RATE_HZ)
    killed = []
    progress = killing_a_worker(address, killed)
    remote = hoir.load(model_file, cache=False, cluster=address, progress=progress).timeline(file)
    assert killed[0] > 0
    assert remote == hoir.load(model_file, cache=False).timeline(file)
    assert [(event.label, event.person) for event in remote] == [("swing_bat", "1")] * 4


def test_warnings_and_errors_come_back(cli, address, model_file, stranger, tmp_path):
    (cut := tmp_path / "cut.mp4").write_bytes(stranger.read_bytes()[:-600])
    with (
        cluster.on_cluster(address, hoir.video.open_video) as placed,
        pytest.raises(hoir.InputError, match="no such file"),
    ):
        placed.call(tmp_path / "missing.mp4")
    outcome = cli("predict", model_file, cut, "--cluster", address, "--no-cache", "--json")
    assert outcome.json[0]["best_guess"] == "swing_bat"
    assert "damaged or cut off" in outcome.err


def test_no_scheduler_and_no_dask(cli, model_file, stranger, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_S", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        arguments = "predict", model_file, stranger, "--no-cache", "--cluster", address
        assert "no Dask scheduler answers" in cli(*arguments).err
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert '".[cluster]"' in cli(*arguments).err
