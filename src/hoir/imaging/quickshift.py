"""Quick shift superpixels (Vedaldi and Soatto, 2008)."""

import math
from functools import lru_cache

import numpy as np
from numpy import float32, uint64
from numpy.typing import NDArray

from hoir.compiled import kernel
from hoir.imaging.colour import lab_planes
from hoir.video.frame import Picture

_FAR = 1e5  # the colour of the margin, which nothing is near
_BLOCK = 1024  # pixels summed at a time, so that they stay in the processor's first cache


def quickshift(
    picture: Picture, kernel_px: float = 3.0, max_distance: float = 10.0, ratio: float = 0.5
) -> NDArray[np.int32]:
    """Label the superpixels of an 8-bit RGB picture, from 0.

    1. Each pixel is a point of its place and `ratio` times its L*a*b* colour.
    2. Its density is the sum of Gaussians of width `kernel_px` over the points around it.
    3. It links to the nearest denser point, if that is within `max_distance`.
    4. Each tree of links is a superpixel.

    The arguments mean what scikit-image's `kernel_size`, `max_dist` and `ratio` do.
    """
    reach = math.ceil(3 * kernel_px)
    height, width = picture.shape[:2]
    # With a margin, a neighbour is a fixed step along the flattened picture.
    inside = np.s_[..., reach + 1 : reach + 1 + height, :width]
    planes = np.full((3, height + 2 * reach + 2, width + reach), _FAR, float32)
    np.multiply(ratio, lab_planes(picture), out=planes[inside])
    colours, stride = planes.reshape(3, -1), planes.shape[2]
    ahead, nearest_first = _neighbours(reach, stride)
    first, last = (reach + 1) * stride, (reach + 1 + height) * stride

    sums = _density(colours, *ahead, first, last, float32(kernel_px))
    density = sums + _tie_breaker(height, width, reach)
    labels = _trees(colours, density, *nearest_first, max_distance**2)
    return np.ascontiguousarray(labels.reshape(planes.shape[1:])[inside])


@lru_cache(maxsize=4)
def _neighbours(reach: int, stride: int) -> list[tuple[NDArray[np.int64], NDArray[float32]]]:
    """The steps to neighbours and their squared lengths: those ahead, and all, nearest first."""
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    steps, spans = down * stride + across, (down**2 + across**2).astype(float32)
    return [(steps[which], spans[which]) for which in (steps > 0, spans.argsort(stable=True)[1:])]


@lru_cache(maxsize=4)
def _tie_breaker(height: int, width: int, reach: int) -> NDArray[np.float64]:
    """Faint, fixed noise, without which a flat area has no denser point; -inf in the margin."""
    noise = np.random.default_rng(42).normal(0, 1e-5, (height, width))
    return np.pad(noise, [(reach + 1, reach + 1), (0, reach)], constant_values=-np.inf).ravel()


@kernel
def _density(
    colours: NDArray[float32],
    steps: NDArray[np.int64],
    spans: NDArray[float32],
    first: int,
    last: int,
    kernel_px: float32,
) -> NDArray[float32]:
    """Each pair is weighed once and counts for both. Unsigned indices let the loop vectorise."""
    light, green, blue = colours[0], colours[1], colours[2]
    from_ahead, from_behind = np.zeros(len(light), float32), np.zeros(len(light), float32)
    scale = float32(1 / (2 * 32 * kernel_px**2))
    for start in range(first, last, _BLOCK):
        for index in range(len(steps)):
            step, span = uint64(steps[index]), spans[index]
            for p in range(uint64(start), uint64(min(start + _BLOCK, last))):
                a, b = light[p] - light[p + step], green[p] - green[p + step]
                c = blue[p] - blue[p + step]
                weight = _decay(scale * (span + a * a + b * b + c * c))
                from_ahead[p] += weight
                from_behind[p + step] += weight
    return from_ahead + from_behind


@kernel
def _decay(x: float32) -> float32:
    """exp(-32 x) to about six places, as a series squared five times. exp does not vectorise."""
    x = x if x < float32(1) else float32(1)
    y = float32(1) - x * (
        float32(1) - x * (float32(1 / 2) - x * (float32(1 / 6) - x * float32(1 / 24)))
    )
    for _ in range(5):
        y *= y
    return y


@kernel
def _trees(
    colours: NDArray[float32],
    density: NDArray[np.float64],
    steps: NDArray[np.int64],
    spans: NDArray[float32],
    max_squared: float,
) -> NDArray[np.int32]:
    """Search outward from each pixel, until place alone is further than the best so far."""
    parents, labels = np.arange(len(density)), np.full(len(density), -1, np.int32)
    pixels, count = np.flatnonzero(density > -np.inf), 0
    for p in pixels:
        best, parent, own = float32(max_squared), p, density[p]
        light, green, blue = colours[0, p], colours[1, p], colours[2, p]
        for index in range(len(steps)):
            if spans[index] > best:
                break
            q = uint64(p + steps[index])
            a, b, c = light - colours[0, q], green - colours[1, q], blue - colours[2, q]
            distance = spans[index] + a * a + b * b + c * c
            is_better = (density[q] > own) & (distance < best)
            best, parent = (distance, np.int64(q)) if is_better else (best, parent)
        parents[p] = parent
        if parent == p:
            labels[p], count = count, count + 1
    for p in pixels:
        root = p
        while labels[root] < 0:
            root = parents[root]
        while labels[p] < 0:
            labels[p], p = labels[root], parents[p]
    return labels
