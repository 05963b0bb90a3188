"""A jointed figure, seen from the front: its build, its skeleton and its picture."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoir.draw.overlay import Colour
from hoir.networks.body_layout import JOINTS
from hoir.video import Picture

Point = NDArray[np.float64]

_SKINS = ((236, 188, 156), (198, 140, 100), (141, 92, 62), (224, 172, 130))
_HAIRS = ((40, 28, 22), (104, 66, 32), (176, 136, 70), (70, 66, 66))
_SHIRTS = ((190, 52, 48), (46, 104, 178), (52, 140, 88), (222, 168, 48), (122, 72, 150))
_TROUSERS = ((42, 54, 92), (58, 58, 62), (96, 76, 56))
_ARM_BONE = 0.165  # like all lengths here, in body heights
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Figure:
    """One drawn subject."""

    skin: Colour
    hair: Colour
    shirt: Colour
    trousers: Colour
    shoulders: float

    @classmethod
    def random(cls, random: np.random.Generator) -> "Figure":
        skin, hair, shirt, trousers = (
            colours[random.integers(len(colours))]
            for colours in (_SKINS, _HAIRS, _SHIRTS, _TROUSERS)
        )
        return cls(skin, hair, shirt, trousers, random.uniform(0.095, 0.115))

    def skeleton(self, right_wrist: Point, left_wrist: Point) -> dict[str, Point]:
        """Joints in body heights: x from the body's middle, y down from the top of the head."""
        joints = {"head": np.array([0, 0.075])}
        for side, sign, wrist in (("r", -1, right_wrist), ("l", 1, left_wrist)):
            shoulder = np.array([sign * self.shoulders, 0.2])
            joints |= {
                f"{side}_shoulder": shoulder,
                f"{side}_elbow": _elbow(shoulder, wrist, sign),
                f"{side}_wrist": wrist,
                f"{side}_hip": np.array([sign * 0.052, 0.51]),
                f"{side}_knee": np.array([sign * 0.066, 0.73]),
                f"{side}_ankle": np.array([sign * 0.076, 0.95]),
            }
        return {name: joints[name] for name in JOINTS}

    def draw(self, pen: "Pen", at: dict[str, Point]) -> None:
        for side in "rl":
            pen.line([at[f"{side}_{x}"] for x in ("hip", "knee", "ankle")], 0.082, self.trousers)
            ankle = at[f"{side}_ankle"]
            pen.oval(ankle + np.array([0.2 * ankle[0], 0.03]), (0.052, 0.024), (34, 30, 30))
        pen.line([at["head"], (0, 0.19)], 0.052, _shaded(self.skin))
        trunk = [at[name] for name in ("r_shoulder", "l_shoulder", "l_hip", "r_hip")]
        pen.polygon(np.array(trunk) * [[1, 0.9], [1, 0.9], [1.8, 1], [1.8, 1]], self.shirt)
        pen.oval((0, 0.056), (0.06, 0.06), self.hair)
        pen.oval((0, 0.084), (0.05, 0.058), self.skin)
        for x in (-0.02, 0.02):
            pen.oval((x, 0.072), (0.007, 0.005), (40, 30, 30))
        pen.line([(-0.014, 0.112), (0.014, 0.112)], 0.006, (150, 70, 66))
        for side in "rl":
            shoulder, elbow, wrist = (at[f"{side}_{x}"] for x in ("shoulder", "elbow", "wrist"))
            pen.line([shoulder, elbow], 0.058, _shaded(self.shirt))
            pen.line([elbow, wrist], 0.044, self.skin)
            pen.oval(wrist, (0.028, 0.028), self.skin)


def _elbow(shoulder: Point, wrist: Point, outward: int) -> Point:
    """Where two bones of equal length meet, bent down and away from the body."""
    half = (wrist - shoulder) / 2
    reach = float(np.linalg.norm(half))
    across = np.array([-half[1], half[0]]) / reach
    across *= np.sign(across @ [outward, 0.6])
    return shoulder + half + 0.8 * across * float(np.sqrt(max(_ARM_BONE**2 - reach**2, 0)))


def _shaded(colour: Colour) -> Colour:
    red, green, blue = (int(0.85 * value) for value in colour)
    return red, green, blue


@dataclass(frozen=True)
class Pen:
    """Draws in body heights on a picture, and marks what it covers in `covered`."""

    picture: Picture
    covered: NDArray[np.uint8]
    origin_px: Point
    height_px: float

    def pixels(self, points: ArrayLike) -> Point:
        return self.origin_px + self.height_px * np.asarray(points, float)

    def polygon(self, corners: ArrayLike, colour: Colour) -> None:
        fixed = np.round((self.pixels(corners) - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(self.picture, [fixed], colour, cv2.LINE_AA, _SUBPIXEL_BITS)
        cv2.fillPoly(self.covered, [fixed], (1,), cv2.LINE_8, _SUBPIXEL_BITS)

    def oval(self, centre: ArrayLike, radii: tuple[float, float], colour: Colour) -> None:
        angles = np.linspace(0, 2 * np.pi, 24)
        self.polygon(np.add(centre, np.c_[np.cos(angles), np.sin(angles)] * radii), colour)

    def line(self, points: Sequence[ArrayLike], width: float, colour: Colour) -> None:
        for start, end in itertools.pairwise(np.asarray(point, float) for point in points):
            along = (end - start) / np.linalg.norm(end - start)
            across = width / 2 * np.array([-along[1], along[0]])
            self.polygon([start + across, end + across, end - across, start - across], colour)
        for point in points:
            self.oval(point, (width / 2, width / 2), colour)
