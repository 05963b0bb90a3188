"""The papers' 7 + 5 body points, read from the skeleton of a silhouette."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hoir.compiled import kernel
from hoir.imaging.skeleton import Skeleton, branches, ift_skeleton
from hoir.people.box import Box
from hoir.people.track import POINTS, Pose, Silhouette
from hoir.stopwatch import stage

Place = NDArray[np.float64]
Path = NDArray[np.int64]  # indices into the tree, from its root outward

SKELETON_PX = 96  # a silhouette's longer side when its skeleton is taken
PRUNING = 0.04
_MAX_ENDS = 6
# These are in lengths of the silhouette's longer side.
_LEAST_LIMB = 0.05
_HEAD_RADIUS = 0.04
_OFF_CENTRE = 0.3  # how much a head's distance from the middle counts against its height
_LEG_DROP = 0.3
# Where the outline shows no fork, the torso lies at these shares of the way from head to foot.
_UPPER_TORSO, _LOWER_TORSO = (0.15, 0.24, 0.35), (0.35, 0.47, 0.6)  # least, usual, most
MIDPOINTS = {
    "neck": ("head", "upper_torso"),
    **{f"{side}_elbow": ("upper_torso", f"{side}_hand") for side in ("left", "right")},
    **{f"{side}_knee": ("lower_torso", f"{side}_foot") for side in ("left", "right")},
}


def body_points(skeleton: Skeleton) -> NDArray[np.float32]:
    """The 12 points (x, y) in the order of POINTS, NaN for a limb that the outline does not show.

    1. The skeleton's ends give the head, hands and feet, and its forks the upper and lower torso.
    2. The neck, elbows and knees are the outline's pixels nearest to the midpoints of two of those.

    The papers do not say which end is which. Here the person is taken to be upright and to face
    the camera: the head is a high, thick end over the body, the feet are the lowest ends, the
    hands are the longest branches left, and their left is the picture's right.
    """
    found = _ends_and_forks(skeleton) if skeleton.pixels(PRUNING).any() else {}
    for name, (one, other) in MIDPOINTS.items():
        if one in found and other in found:
            gaps = ((skeleton.outline - (found[one] + found[other]) / 2) ** 2).sum(1)
            found[name] = skeleton.outline[gaps.argmin()]
    return np.array([found.get(name, (np.nan, np.nan)) for name in POINTS], np.float32) + 0.5


def with_skeleton_points(pose: Pose) -> Pose:
    """The pose with the points of its silhouette's skeleton."""
    if pose.silhouette is None:
        return pose
    with stage("skeleton"):
        skeleton, region = skeleton_of(pose.silhouette, pose.box)
    with stage("body points"):
        return pose.with_points(body_points(skeleton) * (region.side / SKELETON_PX) + region[:2])


def skeleton_of(silhouette: Silhouette, box: Box) -> tuple[Skeleton, Box]:
    """The skeleton at a standard size, and the region of the frame that its pixels cover."""
    region = box.square(1.05)
    return ift_skeleton(silhouette.within(region, SKELETON_PX, SKELETON_PX)), region


def _ends_and_forks(skeleton: Skeleton) -> dict[str, Place]:
    pixels, size = skeleton.pixels(PRUNING), float(np.ptp(skeleton.outline, axis=0).max())
    core = cv2.minMaxLoc(skeleton.costs, pixels.view(np.uint8))[3]
    places, parents = branches(pixels, *core)
    ends = places[[path[-1] for path in _longest_paths(parents, _LEAST_LIMB * size)]]
    radii = skeleton.costs[ends[:, 1], ends[:, 0]]
    thin = np.maximum(_HEAD_RADIUS * size - radii, 0)
    head = ends[
        (ends[:, 1] - radii + _OFF_CENTRE * np.abs(ends[:, 0] - core[0]) + 5 * thin).argmin()
    ]

    places, parents = branches(pixels, *head)
    paths = _longest_paths(parents, _LEAST_LIMB * size)[1:]
    if not paths:
        return {"head": head}
    spine, *others = sorted(paths, key=lambda path: -places[path[-1], 1])
    forks = [_shared(spine, path) / len(spine) for path in others]
    legs = [
        i
        for i, path in enumerate(others)
        if forks[i] >= _LOWER_TORSO[0]
        and places[spine[-1], 1] - places[path[-1], 1] <= _LEG_DROP * size
    ][:1]
    arms = [i for i in range(len(others)) if i not in legs and forks[i] < _LOWER_TORSO[2]]
    arms = sorted(arms, key=lambda i: forks[i] * len(spine) - len(others[i]))[:2]

    found = {"head": head}
    for name, limbs, (least, usual, most) in (
        ("upper_torso", arms, _UPPER_TORSO),
        ("lower_torso", legs, _LOWER_TORSO),
    ):
        share = next((forks[i] for i in limbs if least <= forks[i] <= most), usual)
        found[name] = places[spine[int(share * len(spine))]]
    hands, feet = [others[i][-1] for i in arms], [spine[-1], *(others[i][-1] for i in legs)]
    for name, tips, torso in (("hand", hands, "upper_torso"), ("foot", feet, "lower_torso")):
        across = sorted(places[tips], key=lambda place: place[0])
        sides = ["left"] if len(tips) == 1 and across[0][0] > found[torso][0] else ["right", "left"]
        found |= {f"{side}_{name}": place for side, place in zip(sides, across, strict=False)}
    return found


def _shared(path: Path, other: Path) -> int:
    length = min(len(path), len(other))
    return int((path[:length] == other[:length]).sum())


@kernel
def _longest_paths(parents: NDArray[np.int64], least_steps: float) -> list[Path]:
    """The root alone, then paths from it to the ends that each add most to those before."""
    paths, is_taken = [np.zeros(1, np.int64)], np.arange(len(parents)) == 0
    depths, added = np.zeros(len(parents), np.int64), np.zeros(len(parents), np.int64)
    while len(paths) <= _MAX_ENDS:
        for index in range(1, len(parents)):
            depths[index] = depths[parents[index]] + 1
            added[index] = 0 if is_taken[index] else added[parents[index]] + 1
        end = added.argmax()
        if added[end] < max(least_steps, 1):
            break
        path = np.full(depths[end] + 1, end)
        for step in range(depths[end], 0, -1):
            path[step - 1] = parents[path[step]]
        is_taken[path] = True
        paths.append(path)
    return paths
