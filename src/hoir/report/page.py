"""An evaluation as one HTML page that needs no other file."""

import base64
from itertools import zip_longest
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from hoir.datasets import Segment
from hoir.draw.sheet import contact_sheet, encode
from hoir.errors import InputError
from hoir.evaluation import Evaluation
from hoir.files import write_atomically
from hoir.report.plots import plots
from hoir.video import open_video, sample_frames

MAX_PICTURED_MISTAKES = 100
_STRIP_FRAMES, _STRIP_FRAME_PX = 5, 200


def write_report(evaluation: Evaluation, file: Path, title: str) -> None:
    pages = Environment(
        loader=PackageLoader("hoir.report", "."), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["percent"] = "{:.1%}".format
    mistakes = evaluation.mistakes
    strips = [_film_strip(trial.segment) for trial in mistakes[:MAX_PICTURED_MISTAKES]]
    page = pages.get_template("report.html").render(
        title=title,
        e=evaluation,
        mistakes=list(zip_longest(mistakes, strips)),
        plots={name: _address(svg, "image/svg+xml") for name, svg in plots(evaluation).items()},
    )
    write_atomically(file, page.encode(errors="replace"))


def _film_strip(segment: Segment) -> str | None:
    try:
        video = open_video(segment.source, _STRIP_FRAME_PX)
        frames = sample_frames(video, _STRIP_FRAMES, segment.start_s, segment.end_s)
    except InputError:  # moved since it was tested; the figures still stand
        return None
    strip = contact_sheet([frame.picture for frame in frames], _STRIP_FRAMES)
    return _address(encode(strip, ".jpg"), "image/jpeg")


def _address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
