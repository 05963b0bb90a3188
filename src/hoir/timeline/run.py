"""From what the user names to a finished timeline."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from hoir.datasets.folders import clips_in
from hoir.datasets.subsets import check_labels
from hoir.errors import InputError, InputWarning, UsageError
from hoir.extraction.labelled import refuse_or_warn
from hoir.extraction.threads import one_thread_each
from hoir.files import PathLike
from hoir.recognizer.labeller import Labeller, segments_in
from hoir.timeline.live import scan_live
from hoir.timeline.outputs import Files, Outputs
from hoir.timeline.recordings import plan, scan_recordings
from hoir.timeline.result import Timeline
from hoir.timeline.settings import TimelineKeywords, TimelineSettings
from hoir.video.live import LiveVideo, is_live

__all__ = ["Sources", "TimelineKeywords", "make_timeline"]

Sources = PathLike | Iterable[PathLike]


def make_timeline(
    model: Labeller, sources: Sources, output: Files = None, **keywords: Unpack[TimelineKeywords]
) -> Timeline:
    settings = TimelineSettings(**keywords)
    check_labels(settings.objects, model.classes)
    settings = replace(settings, objects={**model.header.objects, **settings.objects})
    named = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not model.window_s:
        message = "this model is older than timelines and will report too much; train it again"
        warnings.warn(message, InputWarning, stacklevel=1)
    with one_thread_each():
        if any(map(is_live, named)):
            if len(named) > 1:
                raise UsageError("a camera or a stream must be the only source")
            video = LiveVideo(str(named[0]), model.recipe.video.max_side_px)
            outputs = Outputs(output, [video.path], settings)
            scan_live(model, video, timeline := Timeline([], {video.path: 0.0}), outputs)
            return outputs.finish(timeline)
        if settings.duration_s:
            raise UsageError("a duration is for a camera or a stream; recordings are read whole")
        stretches, timeline = plan(model, _recordings(named, settings.overlay))
        if len(timeline.skipped) == 1 and not stretches:
            raise InputError(timeline.skipped[0].message)
        refuse_or_warn(timeline.skipped, settings.skip_unreadable)
        _check_names(settings, list(timeline.durations_s))
        outputs = Outputs(output, list(timeline.durations_s), settings)
        try:
            scan_recordings(model, stretches, timeline, outputs)
        except KeyboardInterrupt:
            outputs.update(timeline, now=True)
            raise
        return outputs.finish(timeline)


def _recordings(named: list[PathLike], overlay: PathLike | None) -> list[Path]:
    """Each recording once. Those in folders are found at any depth, but for earlier overlays."""
    paths: dict[Path, Path] = {}
    for path in map(Path, named):
        found = [segment.source for segment in segments_in(path)]
        if path.is_dir() and not (found := [p for p in clips_in(path) if not _is(p, overlay)]):
            raise InputError(f"{path}: it holds no videos")
        paths |= {file.resolve(): file for file in found if file.resolve() not in paths}
    return list(paths.values())


def _is(path: Path, overlay: PathLike | None) -> bool:
    own = Path(overlay or "")
    is_beside = bool(overlay) and path.parent.resolve() == own.parent.resolve()
    return is_beside and path.name.startswith(f"{own.stem}.") and path.suffix == own.suffix


def _check_names(settings: TimelineSettings, sources: list[Path]) -> None:
    known = {"", *(str(name) for path in sources for name in (path, path.name, path.stem))}
    for recording in {str(key).rpartition(":")[0] for key in settings.names} - known:
        raise UsageError(f"a name is given for {recording}, which is not among the recordings")
