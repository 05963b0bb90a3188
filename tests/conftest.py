import json
import os
import threading
from collections import namedtuple
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import pytest
from hypothesis import settings
from layouts import staged, write_msr_clip

import hoir
from hoir.cli import main
from hoir.demo.run import draw_clips
from hoir.demo.scenes import RATE_HZ, draw_room, draw_scene
from hoir.options import Options
from hoir.recipe.parts import Parts, fetch_weights
from hoir.video.writer import write_video
from hoir.web.server import listening, make_server
from hoir.workspace.desk import Desk

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOIR_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("HOIR_DATA"):
        pytest.skip("HOIR_DATA is not set")
    return Path(os.environ["HOIR_DATA"])


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    """Twelve drawn clips: four actions by three subjects."""
    return draw_clips(tmp_path_factory.mktemp("clips"), subjects=3, takes=1)


@pytest.fixture(scope="session")
def model_file(table, tmp_path_factory):
    hoir.train(table, file := tmp_path_factory.mktemp("model") / "drawn.hoir")
    return file


@pytest.fixture(scope="session")
def model(model_file):
    return hoir.load(model_file)


@pytest.fixture(scope="session")
def parts():
    return Parts(hoir.Recipe(), fetch_weights(hoir.Recipe()), Options())


@pytest.fixture(scope="session")
def stranger(tmp_path_factory):
    """A clip of swing_bat by a subject who is not in the table."""
    file = tmp_path_factory.mktemp("stranger") / "stranger.mp4"
    write_video(file, draw_scene("swing_bat", subject=7).pictures, RATE_HZ)
    return file


@pytest.fixture(scope="session")
def empty_room(tmp_path_factory):
    write_video(file := tmp_path_factory.mktemp("room") / "room.mp4", [draw_room(0)] * 12, RATE_HZ)
    return file


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """A stranger who drinks from 1 s to 3 s and swings a bat from 6 s to 8 s, of 9 s."""
    file = tmp_path_factory.mktemp("recording") / "day.mp4"
    write_video(
        file, staged((1, None), (2, "drink"), (3, None), (2, "swing_bat"), (1, None)), RATE_HZ
    )
    return file


class Outcome(namedtuple("Outcome", "status out err")):
    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def msr(tmp_path_factory):
    """Drawn clips as MSR Daily Activity 3D lays them out, in two parts: 3 actions by 2 subjects."""
    root = tmp_path_factory.mktemp("msr")
    for number, action, part in ((1, "drink", 1), (3, "read", 1), (10, "swing_bat", 2)):
        for subject in (1, 2):
            write_msr_clip(root / f"pack{part}", f"a{number:02}_s{subject:02}_e01", action, subject)
    return root


App = namedtuple("App", "address http desk")


@pytest.fixture
def serving():
    """Starts the app on a project, in a thread, with real workers."""
    with ExitStack() as stack:

        def start(project):
            listener = stack.enter_context(listening(0))
            desk = stack.enter_context(closing(Desk(project, {})))
            server, address = make_server(desk, listener)
            (thread := threading.Thread(target=server.run, args=([listener],))).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            client = httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=60)
            return App(address, stack.enter_context(client), desk)

        yield start
