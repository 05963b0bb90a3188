"""Skeletons by the image foresting transform (Falcão, Stolfi and Lotufo, 2004)."""

import heapq
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from hoir.compiled import kernel


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The forest grown inward from a shape's outline. Pixels outside the shape hold -1."""

    outline: NDArray[np.int32]  # (length, 2): x and y, in order around the shape
    costs: NDArray[np.float32]  # each pixel's distance to its root on the outline
    roots: NDArray[np.int32]  # each pixel's root, as an index into the outline
    scales: NDArray[np.int32]  # how far along the outline a neighbour's root lies from its own

    def pixels(self, least_share: float = 0.05) -> NDArray[np.bool_]:
        """The skeleton without the branches that stand for less than this share of the outline."""
        return self.scales >= max(least_share * len(self.outline), 3)


def ift_skeleton(mask: NDArray[np.bool_]) -> Skeleton:
    """The multiscale skeleton of the largest shape in a mask, with its holes filled.

    1. The outline's pixels are the seeds, numbered in order.
    2. Cheapest first, each pixel offers its root to its 8 neighbours, at the Euclidean distance.
    3. The skeleton is where neighbours' roots lie far apart along the outline.

    Departure: the papers do not say how branches are pruned; see `Skeleton.pixels`.
    """
    shape = np.zeros(mask.shape, np.uint8)
    outlines = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    outline = np.empty((0, 2), np.int32)
    if outlines:
        outline = np.asarray(max(outlines, key=cv2.contourArea), np.int32).reshape(-1, 2)
        cv2.drawContours(shape, [outline], 0, (1,), cv2.FILLED)
    squared, roots = _forest(shape, outline)
    costs = np.where(shape, np.sqrt(squared, dtype=np.float32), np.float32(-1))
    return Skeleton(outline, costs, roots, _scales(squared, roots, len(outline)))


@kernel
def _forest(
    shape: NDArray[np.uint8], seeds: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    height, width = shape.shape
    costs, roots = np.full(shape.shape, 2**30, np.int32), np.full(shape.shape, -1, np.int32)
    for index in range(len(seeds)):
        costs[seeds[index, 1], seeds[index, 0]], roots[seeds[index, 1], seeds[index, 0]] = 0, index
    queue = list(np.flatnonzero(costs == 0))  # cost and pixel as one number; sorted, so a heap
    while queue:
        cost, pixel = divmod(heapq.heappop(queue), shape.size)
        row, column = divmod(pixel, width)
        if cost > costs[row, column]:
            continue
        root = roots[row, column]
        for y in range(max(row - 1, 0), min(row + 2, height)):
            for x in range(max(column - 1, 0), min(column + 2, width)):
                offer = (x - seeds[root, 0]) ** 2 + (y - seeds[root, 1]) ** 2
                if shape[y, x] and offer < costs[y, x]:
                    costs[y, x], roots[y, x] = offer, root
                    heapq.heappush(queue, offer * shape.size + y * width + x)
    return costs, roots


@kernel
def _scales(costs: NDArray[np.int32], roots: NDArray[np.int32], length: int) -> NDArray[np.int32]:
    """Only the deeper of two pixels takes their gap, so the skeleton is one pixel wide."""
    height, width = roots.shape
    scales = np.minimum(roots, np.int32(0))
    for y in range(height):
        for x in range(width):
            for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                if not (0 <= v < height and 0 <= u < width) or min(roots[y, x], roots[v, u]) < 0:
                    continue
                if (costs[y, x], roots[v, u]) > (costs[v, u], roots[y, x]):
                    gap = abs(roots[v, u] - roots[y, x])
                    scales[y, x] = max(scales[y, x], min(gap, length - gap))
    return scales


@kernel
def branches(
    pixels: NDArray[np.bool_], x: int, y: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The skeleton as a tree from one pixel: places (x, y), nearest first, and their parents."""
    height, width = pixels.shape
    unseen = pixels.copy()
    places, parents = (
        np.empty((pixels.sum() + 1, 2), np.int64),
        np.zeros(pixels.sum() + 1, np.int64),
    )
    places[0, 0], places[0, 1], unseen[y, x] = x, y, False
    index, count = 0, 1
    while index < count:
        x, y = places[index]
        for v in range(max(y - 1, 0), min(y + 2, height)):
            for u in range(max(x - 1, 0), min(x + 2, width)):
                if unseen[v, u]:
                    places[count, 0], places[count, 1], parents[count] = u, v, index
                    unseen[v, u], count = False, count + 1
        index += 1
    return places[:count], parents[:count]
