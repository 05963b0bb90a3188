"""Starting, following and cancelling long work."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import Field

from hoir.web.requests import Body, PathText, TheDesk
from hoir.workspace.jobs import Job

router = APIRouter(prefix="/jobs")


class Training(Body):
    skip_unreadable: bool = False


class Reviewing(Body):
    video: str


class Paths(Body):
    """Videos within the project's folders. A relative path starts at the project."""

    paths: list[PathText] = Field(min_length=1)


class Exporting(Body):
    format: str
    video: str | None = None  # None for all that have labels or events
    predictions: bool = True


@router.post("/train", status_code=202)
def train(desk: TheDesk, body: Training) -> Job:
    return desk.train(skip_unreadable=body.skip_unreadable)


@router.post("/review", status_code=202)
def review(desk: TheDesk, body: Reviewing) -> Job:
    return desk.review(body.video)


@router.post("/predict", status_code=202)
def predict(desk: TheDesk, body: Paths) -> Job:
    """Its result is what `hoir predict --json` prints."""
    return desk.predict(list(map(Path, body.paths)))


@router.post("/timeline", status_code=202)
def timeline(desk: TheDesk, body: Paths) -> Job:
    """Its result is what `hoir timeline --json` prints."""
    return desk.timeline(list(map(Path, body.paths)))


@router.post("/export", status_code=202)
def export(desk: TheDesk, body: Exporting) -> Job:
    return desk.export(body.format, body.video, predictions=body.predictions)


@router.get("/{job_id}")
def get_job(desk: TheDesk, job_id: str) -> Job:
    return desk.job(job_id)


@router.delete("/{job_id}")
def cancel(desk: TheDesk, job_id: str) -> Job:
    return desk.cancel(job_id)


@router.get("/{job_id}/file")
def exported_file(desk: TheDesk, job_id: str) -> FileResponse:
    file = desk.exported(job_id)
    return FileResponse(file, media_type="application/octet-stream", filename=file.name)
