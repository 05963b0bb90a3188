"""The papers' stages beside the libraries that would do them, taking turns on one core."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import mahotas.features.surf
import numpy as np
from skimage import segmentation
from skimage.morphology import medial_axis
from sklearn.metrics import adjusted_rand_score

import hoir
from benchmarks.common import print_header, print_row, table_of
from hoir import stages
from hoir.extraction import Extractor
from hoir.extraction.suiting import suited
from hoir.extraction.threads import one_thread_each
from hoir.options import Options
from hoir.recipe import make_recipe
from hoir.recipe.parts import Parts
from hoir.video import Picture, open_video, sample_frames
from hoir.video.frame import grey
from hoir.video.images import read_image

PHOTOS, CLIPS, TURNS = 8, 60, 7
SIZES = {"jhmdb": (320, 240), "florence": (640, 480)}
_GABOR = [
    cv2.getGaborKernel((21, 21), 1.5**scale, np.pi * turn / 8, 3 * 1.5**scale, 0.5)
    for scale in range(4)
    for turn in range(8)
]


def measure(data: Path) -> None:
    with one_thread_each():
        _kernels(sorted((data / "coco/images").iterdir())[:PHOTOS])
    print()
    print_header(
        "frames", "library glue, ms", "`graph`, ms", "ratio", "two cores, ms", "ratio to one"
    )
    for name, (width, height) in SIZES.items():
        glue, one, two = _extraction(hoir.read_data(table_of(data, name)))
        times = f"{glue:.0f}", f"{one:.1f}", f"{glue / one:.0f}x", f"{two:.1f}", f"{one / two:.2f}x"
        print_row(f"`{name}`, {width}x{height}", *times)


def _kernels(files: list[Path]) -> None:
    print_header("stage", "size", "library, ms", "hoir, ms", "ratio", "least adjusted Rand index")
    contests: dict[str, tuple[Callable[[Picture], np.ndarray], ...]] = {
        "quick shift": (lambda p: segmentation.quickshift(p, 0.5, 3, 10), stages.quickshift),
        "Felzenszwalb": (lambda p: segmentation.felzenszwalb(p, 100, 0.5, 50), stages.felzenszwalb),
        "SURF": (_mahotas_surf, lambda p: stages.surf(p, _grid(p))),
    }
    for name, contenders in contests.items():
        for size in SIZES.values():
            milliseconds, agreements = np.zeros(2), []
            for photo in (read_image(file, size) for file in files):
                results = [contender(photo).ravel() for contender in contenders]
                milliseconds += [_milliseconds(partial(c, photo)) / len(files) for c in contenders]
                agreements += [] if name == "SURF" else [adjusted_rand_score(*results)]
            theirs, ours = milliseconds
            times = f"{theirs:.0f}", f"{ours:.1f}", f"{theirs / ours:.1f}x"
            print_row(
                name, "{}x{}".format(*size), *times, f"{min(agreements):.3f}" if agreements else ""
            )


def _extraction(segments: list[hoir.Segment]) -> list[float]:
    """Milliseconds a frame, as medians over the turns: glue, and hoir on one core and on two."""
    segments = segments[:: len(segments) // CLIPS][:CLIPS]
    recipe = suited(make_recipe("graph"), segments)
    runs = [Options(workers, cache=False) for workers in (1, 2)]
    extractors = [Extractor(Parts(recipe, {}, options), options) for options in runs]
    jobs = extractors[0].plan(segments)[0]
    frames = sum(len(clip.cues["gist"]) for clip in extractors[1].run(jobs)[0])
    turns = []
    for segment in segments[:: CLIPS // TURNS][:TURNS]:
        pair = [frame.picture for frame in sample_frames(open_video(segment.source), 600)[:2]]
        with one_thread_each():
            glue = _milliseconds(partial(_glue, *pair))
        turns.append([glue, *(_milliseconds(partial(e.run, jobs)) / frames for e in extractors)])
    return list(np.median(turns, 0))


def _glue(picture: Picture, following: Picture) -> None:
    """The heavy stages of `graph` for one frame. It leaves out decoding, merging, LIOP and LOP."""
    brightness, sift = grey(picture), cv2.SIFT.create()
    segmentation.quickshift(picture, 0.5, 3, 10)
    medial_axis(brightness > np.percentile(brightness, 80))
    sift.detectAndCompute(brightness, None)
    sift.compute(brightness, [cv2.KeyPoint(x, y, 8) for x, y in _grid(picture, 8).tolist()])
    for gabor in _GABOR:
        cv2.filter2D(brightness, cv2.CV_32F, gabor)
    cv2.calcOpticalFlowFarneback(brightness, grey(following), None, 0.5, 3, 15, 3, 5, 1.2, 0)
    mahotas.features.surf.surf(brightness)


def _grid(picture: Picture, step_px: int = 10) -> np.ndarray:
    """Places (x, y), clear of the margin in which mahotas gives nothing."""
    height, width = picture.shape[:2]
    return np.mgrid[32 : width - 32 : step_px, 32 : height - 32 : step_px].reshape(2, -1).T


def _mahotas_surf(picture: Picture) -> np.ndarray:
    places = _grid(picture)
    points = np.column_stack([places[:, ::-1], np.full((len(places), 3), 2)])
    return np.asarray(mahotas.features.surf.descriptors(grey(picture), points))


def _milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)
