"""Graph-based superpixels (Felzenszwalb and Huttenlocher, 2004)."""

import numpy as np
from numpy import float32, uint32, uint64
from numpy.typing import NDArray

from hoir.compiled import kernel
from hoir.imaging.cleanup import gaussian_filter
from hoir.video.frame import Picture, check_picture


def felzenszwalb(
    picture: Picture, scale: float = 100.0, sigma_px: float = 0.5, min_pixels: int = 50
) -> NDArray[np.int32]:
    """Label the superpixels of an 8-bit RGB picture, from 0.

    1. Each smoothed pixel has edges to its 8 neighbours, as costly as their colours differ.
    2. Cheapest first, an edge joins two regions if it costs less than each one's costliest edge so
       far plus `scale` over its size.
    3. Regions under `min_pixels` then join a neighbour, again cheapest first.

    The arguments mean what scikit-image's `scale`, `sigma` and `min_size` do.
    """
    check_picture(picture)
    height, width = picture.shape[:2]
    colours = picture.astype(float32)
    if sigma_px:
        colours = gaussian_filter(colours, sigma_px)
    steps = np.array([1, width, width + 1, width - 1])
    edges = _edges(np.ascontiguousarray(colours.reshape(-1, 3).T), steps, width)
    edges.sort()
    halves = edges.view(uint32)[::2], edges.view(float32)[1::2]
    return _join(*halves, steps, height * width, scale, min_pixels).reshape(height, width)


@kernel
def _edges(colours: NDArray[float32], steps: NDArray[np.int64], width: int) -> NDArray[uint64]:
    """Each edge as one integer: the bits of its cost, then its pixel and its direction.

    Positive floats sort as their bits do, and sorting integers is much quicker than an argsort.
    """
    pixels = colours.shape[1]
    edges, costs, count = np.empty(4 * pixels, uint64), np.empty(width, float32), uint64(0)
    bits = costs.view(uint32)
    for direction in range(4):
        step = uint64(steps[direction])
        length = uint64(width if direction == 1 else width - 1)
        for row in range(0, pixels if direction == 0 else pixels - width, width):
            first = uint64(row + (direction == 3))
            for x in range(length):
                p = first + x
                r, g = colours[0, p] - colours[0, p + step], colours[1, p] - colours[1, p + step]
                b = colours[2, p] - colours[2, p + step]
                costs[x] = np.sqrt(r * r + g * g + b * b)
            for x in range(length):
                place = (first + x) << uint64(2) | uint64(direction)
                edges[count + x] = uint64(bits[x]) << uint64(32) | place
            count += length
    return edges[:count]


@kernel
def _join(
    places: NDArray[uint32],
    costs: NDArray[float32],
    steps: NDArray[np.int64],
    pixels: int,
    scale: float,
    min_pixels: int,
) -> NDArray[np.int32]:
    parents, sizes = np.arange(pixels).astype(uint32), np.ones(pixels, uint32)
    limits = np.full(pixels, scale, float32)
    undecided, count = np.empty((len(costs), 2), uint32), 0
    for index in range(len(costs)):
        p = places[index] >> 2
        a, b = _root(parents, p), _root(parents, p + steps[places[index] & 3])
        if a == b:
            continue
        if costs[index] < min(limits[a], limits[b]):
            root = _unite(parents, sizes, a, b)
            limits[root] = costs[index] + scale / sizes[root]
        elif min(sizes[a], sizes[b]) < min_pixels:
            undecided[count, 0], undecided[count, 1] = a, b
            count += 1
    for index in range(count):
        a, b = _root(parents, undecided[index, 0]), _root(parents, undecided[index, 1])
        if a != b and min(sizes[a], sizes[b]) < min_pixels:
            _unite(parents, sizes, a, b)
    labels, count = np.full(pixels, -1, np.int32), 0
    for pixel in range(pixels):
        root = _root(parents, pixel)
        if labels[root] < 0:
            labels[root], count = count, count + 1
        labels[pixel] = labels[root]
    return labels


@kernel
def _root(parents: NDArray[uint32], pixel: int) -> uint32:
    """Two steps up nearly always reach it, and need no branch that could be mispredicted."""
    root = parents[parents[uint32(pixel)]]
    while parents[root] != root:
        root = parents[root]
    parents[uint32(pixel)] = root
    return root


@kernel
def _unite(parents: NDArray[uint32], sizes: NDArray[uint32], a: uint32, b: uint32) -> uint32:
    root, other = (a, b) if sizes[a] >= sizes[b] else (b, a)
    parents[other] = root
    sizes[root] += sizes[other]
    return root
