"""What a web browser makes of a video file."""

from pathlib import Path

from hoir.video.file import VideoFile, View, decoded_frames
from hoir.video.hdr import HDR_TRANSFERS
from hoir.video.source import open_video


def is_playable(path: Path) -> bool:
    """Whether any browser shows the pictures that hoir sees, at the same times."""
    if not isinstance(video := open_video(path), VideoFile):
        return False
    with video.opened() as (container, stream):
        if "mp4" not in container.format.name or stream.codec_context.name != "h264":
            return False
        first = next(decoded_frames(container, stream, path), None)
        return (
            first is not None
            and len(container.streams.video) == 1
            and all(sound.codec_context.name == "aac" for sound in container.streams.audio)
            and (first.pts, first.format.name, first.interlaced_frame) == (0, "yuv420p", False)
            and first.color_trc not in HDR_TRANSFERS
            and View.of(first, stream, None) == View(first.width, first.height, False, (1, 1))
        )


def frame_times_s(path: Path) -> list[float]:
    """When each frame of a playable file starts."""
    return [round(time_s, 6) for time_s in VideoFile(path).packet_times_s()]
