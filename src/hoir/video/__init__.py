"""Timed frames from video files and folders of images."""

from hoir.video.frame import Frame, Picture
from hoir.video.source import Video, open_video, sample_frames

__all__ = ["Frame", "Picture", "Video", "open_video", "sample_frames"]
