"""What the routes are given."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, StringConstraints

from hoir.workspace.desk import Desk
from hoir.workspace.project import Project

Name = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\x00]*$")]
PathText = Annotated[str, StringConstraints(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]


async def _project(desk: TheDesk) -> Project:
    return desk.project


TheProject = Annotated[Project, Depends(_project)]


def _video(project: TheProject, video_id: str) -> Path:
    return project.video(video_id)


def _readable_video(project: TheProject, video_id: str) -> Path:
    return project.readable([project.video(video_id)])[0]


TheVideo = Annotated[Path, Depends(_video)]
ReadableVideo = Annotated[Path, Depends(_readable_video)]
