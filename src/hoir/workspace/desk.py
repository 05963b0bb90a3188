"""The jobs that can be started on a project. Each runs in a worker's process, and gives JSON."""

from dataclasses import asdict
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from hoir.datasets.annotations.events import event_record
from hoir.errors import InputError, UsageError
from hoir.model import Recognizer, load
from hoir.options import Progress
from hoir.workspace.adding import add_folder
from hoir.workspace.exports import ENDINGS, export
from hoir.workspace.jobs import Job, Worker
from hoir.workspace.playback import make_copy
from hoir.workspace.project import NotFoundError, Project
from hoir.workspace.review import Review
from hoir.workspace.training import train_project

Keywords = dict[str, Any]  # the recipe and the options, as `hoir.train` takes them


class Desk:
    """Copies and folders have workers of their own, so that they never wait for training."""

    def __init__(self, project: Project, keywords: Keywords) -> None:
        self.project, self.keywords = project, keywords
        self._main, self._copies, self._folders = self._workers = Worker(), Worker(), Worker()

    @property
    def jobs(self) -> list[Job]:
        return [job for worker in self._workers for job in worker.jobs.values()]

    def job(self, job_id: str) -> Job:
        return self._worker_of(job_id).jobs[job_id]

    def cancel(self, job_id: str) -> Job:
        self._worker_of(job_id).cancel(job := self.job(job_id))
        return job

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def add_folder(self, folder: Path) -> Job:
        return self._folders.submit(Job("folder"), partial(_add_folder, self.project, folder))

    def make_copy(self, video: Path) -> Job:
        job = Job("copy", self.project.id_of(video))
        return self._copies.submit(job, partial(make_copy, self.project, video))

    def train(self, *, skip_unreadable: bool = False) -> Job:
        task = partial(train_project, self.project, skip_unreadable, **self.keywords)
        return self._main.submit(Job("train"), task)

    def review(self, video_id: str) -> Job:
        return self._with_model(Job("review", video_id), [self.project.video(video_id)])

    def predict(self, paths: list[Path]) -> Job:
        return self._with_model(Job("predict"), paths)

    def timeline(self, paths: list[Path]) -> Job:
        return self._with_model(Job("timeline"), paths)

    def export(self, kind: str, video_id: str | None, *, predictions: bool) -> Job:
        if kind not in ENDINGS:
            raise UsageError(f"there is no format {kind!r}; use {', '.join(ENDINGS)}")
        video = self.project.video(video_id) if video_id else None
        return self._main.submit(
            Job("export"), partial(export, self.project, video, kind, predictions)
        )

    def exported(self, job_id: str) -> Path:
        if ((job := self.job(job_id)).kind, job.state) != ("export", "done"):
            raise NotFoundError("that job has made no file")
        return Path(job.result)

    def _with_model(self, job: Job, paths: list[Path]) -> Job:
        paths = self.project.readable(self.project.folder / path for path in paths)
        options = {name: value for name, value in self.keywords.items() if name != "recipe"}
        return self._main.submit(job, partial(_use_model, self.project, options, job.kind, paths))

    def _worker_of(self, job_id: str) -> Worker:
        for worker in self._workers:
            if job_id in worker.jobs:
                return worker
        raise NotFoundError("there is no such job")


def _add_folder(project: Project, folder: Path, progress: Progress) -> int:
    return sum(add_folder(project, own) for own in progress([folder], "Looking for videos", None))


def _use_model(
    project: Project, options: Keywords, kind: str, paths: list[Path], progress: Progress
) -> object:
    if not project.model_name:
        raise InputError("the project has no model yet; train one first")
    model = _loaded(project.model_file, project.model_name, **options | {"progress": progress})
    if kind == "predict":
        return [asdict(prediction) for prediction in model.predict(paths)]
    if kind == "timeline":
        return [event_record(event) for event in model.timeline(paths)]
    Review(project, paths[0]).find(model)
    return None


@lru_cache(maxsize=1)  # so that its networks stay loaded from job to job
def _loaded(file: Path, _name: str, **options: Any) -> Recognizer:
    return load(file, **options)
