"""Writing pictures as an MP4 file."""

from collections.abc import Sequence
from pathlib import Path

import av

from hoir.video.frame import Picture


def write_video(path: Path, pictures: Sequence[Picture], rate_hz: int) -> None:
    """Write H.264, which browsers play. Width and height must be even."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path.absolute()), "w") as container:
        stream = container.add_stream("h264", rate_hz, {"crf": "20", "threads": "1"})
        stream.height, stream.width = pictures[0].shape[:2]
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
