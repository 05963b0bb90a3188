"""A project's events as files: the person's labels, and what the model found besides."""

import tempfile
import time
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hoir.datasets.annotations.writing import FORMATS, planned_files
from hoir.datasets.overlaps import by_source
from hoir.datasets.segment import BACKGROUND
from hoir.errors import InputError
from hoir.options import Progress
from hoir.timeline import Timeline
from hoir.timeline.overlay import write_overlay
from hoir.video import open_video
from hoir.workspace.project import Project
from hoir.workspace.review import Review, reviewed_ids

ENDINGS = {name: kind.endings[0] for name, kind in FORMATS.items()} | {
    "summary": ".summary.csv",
    "png": ".png",
    "svg": ".svg",
    "pdf": ".pdf",
    "overlay": ".mp4",
}


def export(
    project: Project, only: Path | None, kind: str, predictions: bool, progress: Progress
) -> str:
    """Of one video, or of all that have events. It gives the file's path; several are zipped."""
    reviewed = reviewed_ids(project) if predictions else set()
    labelled = {label.source for label in project.labels}
    videos = [v for own, v in project.videos.items() if own in reviewed or v in labelled]
    if not (videos := [only] if only else videos):
        raise InputError("there is nothing to export yet; label or review a video first")
    timeline = _timeline(project, videos, predictions, progress)
    (exports := project.folder / "exports").mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=exports))
    file = folder / f"{videos[0].stem if len(videos) == 1 else 'events'}{ENDINGS[kind]}"
    if kind == "summary":
        timeline.save_summary(file)
    elif kind == "overlay":
        events, own = by_source(timeline), planned_files(file, videos, True)
        for path, (video,) in progress(own.items(), "Drawing over the video", len(own)):
            review = Review(project, video)
            source = open_video(video, max(found.size) if (found := review.findings()) else 960)
            write_overlay(path, source, review.drawings(), events.get(video, []), {})
    elif kind in FORMATS:
        timeline.save(file, kind)
    else:
        timeline.save_plot(file)
    if file.exists():
        return str(file)
    files, archive = sorted(folder.iterdir()), folder / f"events-{kind}.zip"
    with zipfile.ZipFile(archive, "w") as zipped:
        for path in files:
            zipped.write(path, path.name)
    return str(archive)


def _timeline(
    project: Project, videos: Sequence[Path], predictions: bool, progress: Progress
) -> Timeline:
    timeline, labels = Timeline(), by_source(s for s in project.labels if s.label != BACKGROUND)
    for video in progress(project.readable(videos), "Gathering events", len(videos)):
        last_s = timeline.durations_s[video] = max(open_video(video).last_time_s(), 0.04)
        events = [
            replace(s, end_s=s.end_s or max(round(last_s, 3), s.start_s + 1e-3))
            for s in labels.get(video, [])
        ]
        events += Review(project, video).open_events() if predictions else []
        timeline.events += sorted(events, key=lambda event: event.start_s)
    return timeline
