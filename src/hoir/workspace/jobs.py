"""Running long work in another process, so that it can be cancelled and cannot harm the server."""

import multiprocessing
import os
import signal
import threading
import traceback
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Literal

from hoir.errors import HoirError, describe_error, showing_warnings

Task = Callable[..., object]  # takes `progress`
State = Literal["waiting", "running", "done", "failed", "cancelled"]

MAX_OPEN_JOBS, KEPT_JOBS = 100, 200
_MAX_WARNINGS = 20


@dataclass
class Job:
    kind: str
    video: str | None = None  # the id of the one that it is about
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    state: State = "waiting"
    step: str = ""  # what it is doing
    done: int = 0
    total: int | None = None
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    result: Any = None

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "running")


class Worker:
    """Runs jobs one after another. Its process starts when needed, and again after it has died."""

    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        self._queue, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._process: BaseProcess | None = None

    def submit(self, job: Job, task: Task) -> Job:
        """If the same work on a video is already under way, that job is returned."""
        with self._lock:
            unfinished = [other for other in self.jobs.values() if other.is_open]
            for other in unfinished:
                if job.video and (other.kind, other.video) == (job.kind, job.video):
                    return other
            if len(unfinished) >= MAX_OPEN_JOBS:
                raise HoirError(f"{MAX_OPEN_JOBS} jobs are waiting; try again when some are done")
            self.jobs = dict([*self.jobs.items(), (job.id, job)][-KEPT_JOBS:])
            self._queue.submit(self._run, job, task)
        return job

    def cancel(self, job: Job) -> None:
        with self._lock:
            if job.state == "running" and self._process:
                self._process.kill()
            if job.is_open:
                job.state = "cancelled"

    def close(self) -> None:
        for job in reversed(self.jobs.values()):
            self.cancel(job)
        self._queue.shutdown()
        self._stop()

    def _run(self, job: Job, task: Task) -> None:
        try:
            with self._lock:
                if not job.is_open:
                    return
                job.state = "running"
                if not (self._process and self._process.is_alive()):
                    self._start()
            self._connection.send(task)
            while job.is_open:
                news = self._connection.recv()
                with self._lock:
                    if job.is_open:
                        vars(job).update(news)
        except (EOFError, OSError):
            if job.is_open:
                job.error = "its process ended without a word; memory may have run out"
                job.state = "failed"
            self._stop()
        if job.state == "cancelled":
            self._stop()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_work, args=(theirs,), daemon=True)
            process.start()
            self._process = process

    def _stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._connection.close()
        self._process = None


def _work(connection: Connection) -> None:
    """The worker process. It ends with the server, however that ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    sending, said, under_way = threading.Lock(), list[str](), list[dict[str, object]]()

    def tell(**news: object) -> None:
        with sending:
            connection.send(news)

    def progress(steps: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
        under_way.append(own := {"step": description, "done": 0, "total": total})
        tell(**own)
        for done, step in enumerate(steps, 1):
            yield step
            own["done"] = done
            tell(**own)
        under_way.remove(own)
        for outer in under_way[-1:]:
            tell(**outer)

    def warn(message: str) -> None:
        if (message := _encodable(message)) not in said and len(said) < _MAX_WARNINGS:
            said.append(message)
            tell(warnings=said)

    while True:
        task: Task = connection.recv()
        said.clear()
        under_way.clear()
        try:
            with showing_warnings(warn):
                tell(result=task(progress=progress), state="done")
        except Exception as error:
            if not isinstance(error, HoirError | OSError):
                traceback.print_exc()
            tell(error=_encodable(describe_error(error)), state="failed")


def _encodable(text: str) -> str:
    """A file's name may hold bytes that are no text."""
    return text.encode(errors="replace").decode()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
