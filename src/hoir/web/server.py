"""Putting the app together, and running it."""

import mimetypes
import secrets
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Unpack

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from hoir.datasets import Data
from hoir.errors import HoirError, InputError, UsageError, describe_error
from hoir.files import PathLike
from hoir.options import OptionKeywords, Options
from hoir.recipe import RecipeLike, Settings, make_recipe
from hoir.web import job_routes, project_routes, video_routes
from hoir.web.guard import Guard
from hoir.workspace.adding import open_project
from hoir.workspace.desk import Desk
from hoir.workspace.project import ConflictError, NotFoundError
from hoir.workspace.training import adopt_model

HOST = "127.0.0.1"

_STATUSES = {NotFoundError: 404, ConflictError: 409}


def serve(
    data: Data | None = None,
    *,
    project: PathLike | None = None,
    model: PathLike | None = None,
    port: int = 0,
    browser: bool = True,
    recipe: RecipeLike = "default",
    settings: Settings | None = None,
    **options: Unpack[OptionKeywords],
) -> None:
    """Run the app until Ctrl-C. Port 0 is any that is free."""
    keywords = {"recipe": make_recipe(recipe, settings), **options}
    keywords.pop("progress", None)  # the app shows its own
    Options(**options)  # refuses a bad one now
    with listening(port) as listener:
        opened = open_project(data, project)
        if model is not None:
            adopt_model(opened, Path(model))
        with closing(Desk(opened, keywords)) as desk, suppress(KeyboardInterrupt):
            server, address = make_server(desk, listener)
            print(f"hoir is at {address}\nLabels are saved in {opened.tables.labels_file}")
            print("Press Ctrl-C to stop.", flush=True)
            if browser:  # a browser in the terminal would not return
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            server.run([listener])


@contextmanager
def listening(port: int) -> Iterator[socket.socket]:
    if not 0 <= port < 2**16:
        raise UsageError(f"the port must be 0 to 65535, not {port}")
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"port {port} is taken or not allowed; choose another") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener


def make_server(desk: Desk, listener: socket.socket) -> tuple[uvicorn.Server, str]:
    """The server, and its address with a new token."""
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    config = uvicorn.Config(
        Guard(_app(desk), port, token),
        lifespan="off",
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config), f"http://{HOST}:{port}/{token}/"


def _app(desk: Desk) -> FastAPI:
    # FastAPI's own pages of docs would load scripts from the internet.
    app = FastAPI(
        title="hoir",
        version=version("hoir"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.desk = desk
    for routes in (project_routes, video_routes, job_routes):
        app.include_router(routes.router, prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    for kind in (HoirError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _as_json)
    return app


def _as_json(_: Request, error: Exception) -> JSONResponse:
    message, status = describe_error(error), _STATUSES.get(type(error), 400)  # type: ignore[arg-type]
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{'.'.join(map(str, first['loc'][1:] or first['loc']))}: {first['msg']}"
    elif isinstance(error, HTTPException):
        message, status = error.detail, error.status_code
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)
