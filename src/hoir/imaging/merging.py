"""Merging superpixels into a few regions."""

import numpy as np
from numpy.typing import NDArray

from hoir.compiled import kernel
from hoir.errors import UsageError
from hoir.imaging.colour import lab_planes
from hoir.imaging.sift import sift
from hoir.imaging.surf import surf
from hoir.stopwatch import stage
from hoir.video.frame import Picture

# A region is a row of sums over its pixels, so that merging is adding. These are where parts start.
_AREA, _PLACE, _COLOUR, _PRODUCTS, _SIFT, _SURF, _END = 0, 1, 3, 6, 15, 143, 207
_COLOUR_GAP = 20.0  # in L*a*b*; means this far apart have a similarity of 1 / e


def merge_regions(
    picture: Picture, superpixels: NDArray[np.integer], regions: int = 3, size_bias: float = 0.15
) -> NDArray[np.int32]:
    """Merge neighbouring superpixels until `regions` are left. The largest is labelled 0.

    Two neighbours' similarity is the sum of four, each from 0 to 1: of their mean colours, their
    colour covariances, and the SIFT and SURF descriptors at their superpixels' centres.

    Departures: the papers give no threshold, so the most similar pair merges first. And as that
    alone leaves the whole picture and two specks, what a pair lacks of full similarity is weighed
    by its size to the power `size_bias`; 0 turns this off.
    """
    if superpixels.shape != picture.shape[:2] or regions < 1:
        raise UsageError("pass a superpixel for each pixel of the picture, and 1 region or more")
    labels = np.unique(superpixels, return_inverse=True)[1] if superpixels.min() else superpixels
    labels = np.ascontiguousarray(labels, np.int32)
    sums = _colour_sums(labels, lab_planes(picture))
    areas = sums[:, :_PLACE]
    centres = sums[:, _PLACE:_COLOUR] / np.maximum(areas, 1)
    for name, describe, columns in (
        ("SIFT", sift, np.s_[_SIFT:_SURF]),
        ("SURF", surf, np.s_[_SURF:]),
    ):
        with stage(name):
            descriptors = describe(picture, centres)
        sums[:, columns] = areas * (descriptors - descriptors.mean(0))
    region_of = _merge(sums, _neighbours(labels, len(sums)), regions, size_bias)
    ranks = np.argsort(np.argsort(-sums[:, _AREA], kind="stable"))
    return np.take(ranks[region_of].astype(np.int32), labels)


@kernel
def _colour_sums(labels: NDArray[np.int32], lab: NDArray[np.float32]) -> NDArray[np.float64]:
    sums = np.zeros((labels.max() + 1, _END))
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = labels[y, x]
            sums[label, _AREA] += 1
            sums[label, _PLACE] += x
            sums[label, _PLACE + 1] += y
            for i in range(3):
                sums[label, _COLOUR + i] += lab[i, y, x]
                for j in range(3):
                    sums[label, _PRODUCTS + 3 * i + j] += lab[i, y, x] * lab[j, y, x]
    return sums


@kernel
def _neighbours(labels: NDArray[np.int32], count: int) -> NDArray[np.int64]:
    """Each pair of labels that touch, once."""
    pairs, found = np.empty(2 * labels.size, np.int64), 0
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            for other in (labels[max(y - 1, 0), x], labels[y, max(x - 1, 0)]):
                pair = min(labels[y, x], other) * count + max(labels[y, x], other)
                if other != labels[y, x] and (found == 0 or pair != pairs[found - 1]):
                    pairs[found], found = pair, found + 1
    pairs = np.unique(pairs[:found])
    return np.column_stack((pairs // count, pairs % count))


@kernel
def _merge(
    sums: NDArray[np.float64], pairs: NDArray[np.int64], regions: int, size_bias: float
) -> NDArray[np.int64]:
    """Each superpixel's region. A merged region's sums move to the row of its first superpixel."""
    region_of, met_at = np.arange(len(sums)), np.full(len(sums), -1)
    costs = np.array([_cost(sums[a], sums[b], size_bias) for a, b in pairs])
    for turn in range((sums[:, _AREA] > 0).sum() - regions):
        kept, gone = pairs[costs.argmin()]
        sums[kept] += sums[gone]
        sums[gone, _AREA] = 0
        region_of[region_of == gone] = kept
        for index in range(len(pairs)):
            a, b = region_of[pairs[index, 0]], region_of[pairs[index, 1]]
            pairs[index, 0], pairs[index, 1] = a, b
            if costs[index] < np.inf and kept in (a, b):
                other = a + b - kept
                is_new = other != kept and met_at[other] != turn
                costs[index] = _cost(sums[a], sums[b], size_bias) if is_new else np.inf
                met_at[other] = turn
    return region_of


@kernel
def _cost(a: NDArray[np.float64], b: NDArray[np.float64], size_bias: float) -> float:
    colour_gap = spread_gap = spread_a = spread_b = 0.0
    for i in range(3):
        colour_gap += (a[_COLOUR + i] / a[_AREA] - b[_COLOUR + i] / b[_AREA]) ** 2
        for j in range(3):
            of_a, of_b = _covariance(a, i, j), _covariance(b, i, j)
            spread_gap += (of_a - of_b) ** 2
            spread_a, spread_b = spread_a + of_a**2, spread_b + of_b**2
    similarity = (
        np.exp(-np.sqrt(colour_gap) / _COLOUR_GAP)
        + (1 - np.sqrt(spread_gap) / (np.sqrt(spread_a) + np.sqrt(spread_b) + 1))
        + _alignment(a[_SIFT:_SURF], b[_SIFT:_SURF])
        + _alignment(a[_SURF:], b[_SURF:])
    )
    return (4 - similarity) * (a[_AREA] * b[_AREA] / (a[_AREA] + b[_AREA])) ** size_bias


@kernel
def _covariance(sums: NDArray[np.float64], i: int, j: int) -> float:
    area = sums[_AREA]
    return (sums[_PRODUCTS + 3 * i + j] - sums[_COLOUR + i] * sums[_COLOUR + j] / area) / area


@kernel
def _alignment(a: NDArray[np.float64], b: NDArray[np.float64]) -> float:
    """The cosine, moved to run from 0 to 1."""
    both = of_a = of_b = 0.0
    for i in range(len(a)):
        both, of_a, of_b = both + a[i] * b[i], of_a + a[i] ** 2, of_b + b[i] ** 2
    return 0.5 + 0.5 * both / (np.sqrt(of_a * of_b) + 1e-12)
