"""One video: its pictures, its labels and what was found in it."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse, JSONResponse, Response

from hoir.datasets import Segment
from hoir.web.requests import Body, Name, ReadableVideo, TheDesk, TheProject, TheVideo
from hoir.workspace.overview import label_record, people_page, video_overview
from hoir.workspace.playback import playback, thumbnail
from hoir.workspace.project import NotFoundError
from hoir.workspace.review import Review

router = APIRouter(prefix="/videos/{video_id}")

Seconds = Annotated[float, Query(ge=0, le=1e9)]


class Label(Body):
    """An empty label says that none of the actions happens."""

    label: Name
    start_s: float = 0
    end_s: float | None = None
    person: Name | None = None
    object: Name | None = None

    def of(self, video: Path) -> Segment:
        return Segment(video, **self.model_dump())


class Change(Body):
    remove: list[Label] = []  # noqa: RUF012
    add: list[Label] = []  # noqa: RUF012


class Subject(Body):
    subject: Name


@router.get("")
def get_video(project: TheProject, video: TheVideo) -> JSONResponse:
    """Its labels, and the model's events on which no label has a say."""
    return JSONResponse(video_overview(project, video))


@router.delete("")
def remove_video(project: TheProject, video: TheVideo) -> None:
    project.remove(video)


@router.post("/labels")
def change_labels(project: TheProject, video: TheVideo, body: Change) -> JSONResponse:
    """All or nothing. It gives the new labels as they were stored."""
    removed, added = ([label.of(video) for label in own] for own in (body.remove, body.add))
    stored = project.change(removed, list(map(Review(project, video).with_place, added)))
    return JSONResponse([label_record(label) for label in stored])


@router.put("/subject")
def name_subject(project: TheProject, video: TheVideo, body: Subject) -> None:
    project.name_subject(video, body.subject)


@router.post("/playback")
def prepare(desk: TheDesk, video: ReadableVideo, as_copy: bool = False) -> JSONResponse:
    """The frames' times or, until there is something to play, the job that makes a copy."""
    if ready := playback(desk.project, video, as_copy=as_copy):
        return JSONResponse({"times_s": ready.times_s, "duration_s": ready.duration_s})
    return JSONResponse({"job": desk.make_copy(video).id}, 202)


@router.get("/play")
def play(project: TheProject, video: ReadableVideo) -> FileResponse:
    if not (ready := playback(project, video)):
        raise NotFoundError(f"{video.name}: its copy to play is not made yet")
    return FileResponse(ready.file, media_type="video/mp4")


@router.get("/thumbnail")
def get_thumbnail(video: ReadableVideo, start_s: Seconds = 0, end_s: Seconds = 0) -> Response:
    headers = {"Cache-Control": "private, max-age=600"}
    return Response(thumbnail(video, start_s, end_s or None), 200, headers, "image/jpeg")


@router.get("/people/{page}")
def people(project: TheProject, video: TheVideo, page: int) -> JSONResponse:
    """The outlines, limbs and objects of a few seconds."""
    return JSONResponse(people_page(project, video, page))
