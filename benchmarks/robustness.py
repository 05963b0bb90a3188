"""Models trained on clips as they are, and tested on darker, smaller or mirrored copies."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

import hoir
from benchmarks.common import is_tuning, print_header, print_row, split_of, table_of
from benchmarks.stock_xclip import StockXClip, fit_peer
from hoir.video import Picture, open_video
from hoir.video.frame import resize
from hoir.video.writer import video_writer

CHANGES: dict[str, Callable[[Picture], Picture] | None] = {
    "unchanged": None,
    "a quarter as bright": lambda picture: picture // 4,
    "half the size": lambda picture: resize(picture, picture.shape[1] // 2, picture.shape[0] // 2),
    "mirrored": lambda picture: np.ascontiguousarray(picture[:, ::-1]),
}


def measure(data: Path) -> None:
    segments = hoir.read_data(table := table_of(data, "florence"))
    labels, peer = np.array([segment.label for segment in segments]), StockXClip()
    untuned = np.array([not is_tuning(segment) for segment in segments])
    rounds = split_of(table).rounds
    models = [hoir.train([segments[row] for row in train]) for train, _ in rounds]
    originals = np.array([peer.embed(segment.source) for segment in segments])
    print_header("test clips", "stock X-CLIP", "hoir", "hoir, untuned part")
    for name, change in CHANGES.items():
        with tempfile.TemporaryDirectory() as folder:
            clips, embeddings = segments, originals
            if change:
                clips = [changed(s, change, Path(folder, f"{i}.mp4")) for i, s in enumerate(clips)]
                embeddings = np.array([peer.embed(clip.source) for clip in clips])
            theirs, ours = np.empty_like(labels), np.empty_like(labels)
            for model, (train, test) in zip(models, rounds, strict=True):
                theirs[test] = fit_peer(originals[train], labels[train]).predict(embeddings[test])
                ours[test] = [p.best_guess for p in model.predict([clips[row] for row in test])]
        hits = theirs == labels, ours == labels, (ours == labels)[untuned]
        print_row(name, *(f"{own.mean():.1%}" for own in hits))


def changed(clip: hoir.Segment, change: Callable[[Picture], Picture], file: Path) -> hoir.Segment:
    """A copy in H.264, which loses detail in the dark as a camera's does."""
    with video_writer(file) as add:
        for frame in open_video(clip.source).frames():
            add(change(frame.picture), frame.time_s)
    return replace(clip, source=file)
