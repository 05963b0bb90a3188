"""An evaluation and any experiments, as one HTML page that needs no other file."""

import base64
from itertools import zip_longest
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from hoir.datasets import Segment
from hoir.draw.sheet import contact_sheet, encode
from hoir.errors import InputError
from hoir.experiments import Experiments
from hoir.experiments.tables import tables
from hoir.files import write_atomically
from hoir.report.plots import plots
from hoir.video import open_video, sample_frames

MAX_PICTURED_MISTAKES = 100
_STRIP_FRAMES, _STRIP_FRAME_PX = 5, 200


def write_report(result: Experiments, file: Path, title: str) -> None:
    pages = Environment(
        loader=PackageLoader("hoir.report", "."), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["percent"] = "{:.1%}".format
    mistakes = result.accuracy.mistakes if result.accuracy else []
    strips = [_film_strip(trial.segment) for trial in mistakes[:MAX_PICTURED_MISTAKES]]
    page = pages.get_template("report.html").render(
        title=title,
        result=result,
        e=result.accuracy,
        tables=tables(result),
        mistakes=list(zip_longest(mistakes, strips)),
        plots={name: _address(svg, "image/svg+xml") for name, svg in plots(result).items()},
    )
    write_atomically(file, page.encode(errors="replace"))


def _film_strip(segment: Segment) -> str | None:
    try:
        video = open_video(segment.source, _STRIP_FRAME_PX)
        frames = sample_frames(video, _STRIP_FRAMES, segment.start_s, segment.end_s)
    except InputError:  # joints only, or moved since it was tested; the figures still stand
        return None
    strip = contact_sheet([frame.picture for frame in frames], _STRIP_FRAMES)
    return _address(encode(strip, ".jpg"), "image/jpeg")


def _address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
