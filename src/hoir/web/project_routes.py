"""The project as a whole: its overview, its classes, its figures and adding videos."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Header, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from hoir.errors import InputError
from hoir.web.requests import Body, Name, PathText, TheDesk, TheProject
from hoir.workspace.adding import uploading
from hoir.workspace.jobs import Job
from hoir.workspace.overview import overview
from hoir.workspace.training import read_evaluation

router = APIRouter()


class Folder(Body):
    path: PathText


class Renaming(Body):
    old: Name | None = None
    new: Name


@router.get("/state")
def state(desk: TheDesk) -> JSONResponse:
    """The jobs without their results, and a name that changes whenever the project does."""
    jobs = [vars(job) | {"result": None} for job in desk.jobs]
    return JSONResponse({"revision": desk.project.revision, "jobs": jobs})


@router.get("/project")
def get_project(project: TheProject) -> JSONResponse:
    return JSONResponse(overview(project))


@router.get("/evaluation")
def evaluation(project: TheProject) -> JSONResponse:
    """How well the model does on unseen people, with every test."""
    return JSONResponse(read_evaluation(project))


@router.put("/classes")
def name_class(project: TheProject, body: Renaming) -> None:
    project.name_class(body.old, body.new)


@router.post("/folders", status_code=202)
def add_folder(desk: TheDesk, body: Folder) -> Job:
    """Give the app a folder to read, and add its videos."""
    return desk.add_folder(Path(body.path.strip().strip("\"'")))


@router.put("/uploads", status_code=201)
async def upload(
    project: TheProject, request: Request, name: PathText, content_length: Annotated[int, Header()]
) -> dict[str, Any]:
    """The body is the video itself."""
    with uploading(project, name, content_length) as (partial, keep):
        try:
            with partial.open("wb") as file:
                async for piece in request.stream():
                    await run_in_threadpool(file.write, piece)
        except ClientDisconnect as error:
            raise InputError(f"{name}: the upload broke off") from error
        video = await run_in_threadpool(keep)
    return {"id": project.id_of(video), "path": str(video)}
