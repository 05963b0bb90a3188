"""Drawn scenes of a figure using an object, with the true masks and joints."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from hoir.demo.figure import Figure, Pen, Point
from hoir.video import Picture

WIDTH, HEIGHT, RATE_HZ = 320, 240, 12
_HANGING = np.array([[-0.15, 0.51], [0.15, 0.51]])  # right and left wrist


@dataclass(frozen=True)
class Action:
    """Where the wrists start and end, and how to draw the object at a share of the way."""

    start: NDArray[np.float64]
    end: NDArray[np.float64]
    draw_object: Callable[[Pen, Point, Point, float], None]


def _bottle(pen: Pen, right: Point, _left: Point, share: float) -> None:
    up = np.array([np.sin(1.9 * share), -np.cos(1.9 * share)])
    pen.line([right - 0.04 * up, right + 0.04 * up], 0.046, (70, 170, 210))
    pen.line([right + 0.04 * up, right + 0.1 * up], 0.02, (235, 240, 245))


def _phone(pen: Pen, right: Point, _left: Point, _share: float) -> None:
    pen.polygon(right + np.array([[0, -0.07], [0.034, -0.07], [0.034, 0], [0, 0]]), (22, 22, 26))


def _book(pen: Pen, right: Point, left: Point, _share: float) -> None:
    spine, up = (right + left) / 2, np.array([0, -0.11])
    for edge, colour in ((right, (244, 240, 226)), (left, (222, 216, 200))):
        pen.polygon([edge, edge + 1.15 * up, spine + up, spine - 0.15 * up], colour)


def _bat(pen: Pen, right: Point, _left: Point, share: float) -> None:
    angle = -0.7 + 2.5 * share
    along = np.array([np.sin(angle), -np.cos(angle)])
    pen.line([right, right + 0.2 * along], 0.018, (176, 124, 66))
    pen.line([right + 0.2 * along, right + 0.42 * along], 0.036, (196, 146, 84))


ACTIONS = {
    "drink": Action(_HANGING, np.array([[-0.11, 0.085], _HANGING[1]]), _bottle),
    "phone": Action(
        np.array([[-0.06, 0.33], _HANGING[1]]), np.array([[-0.08, 0.13], [0.11, 0.46]]), _phone
    ),
    "read": Action(
        np.array([[-0.1, 0.47], [0.1, 0.47]]), np.array([[-0.1, 0.34], [0.1, 0.34]]), _book
    ),
    "swing_bat": Action(
        np.array([[-0.19, 0.27], [-0.16, 0.3]]), np.array([[0.19, 0.34], [0.22, 0.34]]), _bat
    ),
}


@dataclass(frozen=True)
class Scene:
    """A drawn clip and its truth."""

    pictures: list[Picture]
    masks: NDArray[np.bool_]  # (frames, height, width): the figure, without the object
    joints: NDArray[np.float64]  # (frames, 13, 2) in pixels, in the order of JOINTS


def draw_room(seed: int) -> Picture:
    """An empty room: a wall, a window and a floor."""
    random = np.random.default_rng(seed)
    room = np.full((HEIGHT, WIDTH, 3), random.uniform(185, 225, 3))
    room[int(random.uniform(0.68, 0.78) * HEIGHT) :] = random.uniform(0.8, 1.1) * np.array(
        [160, 132, 104]
    )
    left = int(random.choice([16, WIDTH - 76]))
    room[30:104, left : left + 60] = 245
    room[34:100, left + 4 : left + 56] = (168, 204, 232)
    light = cv2.resize(random.uniform(0.88, 1.0, (3, 4)), (WIDTH, HEIGHT))
    return np.asarray(room * light[..., None], np.uint8)


def _shade(pen: Pen) -> None:
    """Darken the figure toward its outline, so that it looks round."""
    depth = cv2.distanceTransform(pen.covered, cv2.DIST_L2, 3)[..., None]
    light = np.where(depth > 0, 0.62 + 0.38 * np.tanh(depth / 5), 1)
    pen.picture[:] = pen.picture * light


def draw_scene(action: str, subject: int, take: int = 0, seed: int = 0, frames: int = 24) -> Scene:
    """One take of an action. A subject keeps their looks and their room in every action."""
    figure = Figure.random(np.random.default_rng([seed, subject]))
    room = draw_room(1000 * seed + subject)
    random = np.random.default_rng([seed, subject, take, list(ACTIONS).index(action)])
    origin = np.array([random.uniform(0.38, 0.62) * WIDTH, random.uniform(22, 34)])
    height_px, pace = random.uniform(175, 200), random.uniform(1.1, 1.7)
    start, end = (
        x + random.normal(0, 0.006, (2, 2)) for x in (ACTIONS[action].start, ACTIONS[action].end)
    )
    pictures, masks, joints = [], [], []
    for time in np.linspace(0, 1, frames):
        share = 0.5 - 0.5 * np.cos(np.pi * min(pace * time, 1))
        right, left = start + share * (end - start)
        skeleton = figure.skeleton(right, left)
        sway = np.array([2 * np.sin(5 * time), 0])
        pen = Pen(room.copy(), np.zeros((HEIGHT, WIDTH), np.uint8), origin + sway, height_px)
        figure.draw(pen, skeleton)
        masks.append(pen.covered > 0)
        _shade(pen)
        ACTIONS[action].draw_object(pen, right, left, share)
        pictures.append(pen.picture)
        joints.append(pen.pixels(list(skeleton.values())))
    return Scene(pictures, np.array(masks), np.array(joints))
