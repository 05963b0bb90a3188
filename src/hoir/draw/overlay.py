"""People drawn over a frame."""

import itertools
from collections.abc import Mapping

import cv2
import numpy as np

from hoir.people.box import Box
from hoir.people.track import POINTS, Pose
from hoir.video import Frame, Picture
from hoir.video.frame import fit, resize

Colour = tuple[int, int, int]

_PEOPLE: list[Colour] = [(0, 158, 115), (213, 94, 0), (0, 114, 178), (204, 121, 167), (230, 159, 0)]
_OBJECT, _WHITE, _BLACK = (240, 228, 66), (255, 255, 255), (0, 0, 0)
CHAINS = [
    ("head", "neck", "upper_torso", "lower_torso"),
    *[("neck", f"{side}_elbow", f"{side}_hand") for side in ("left", "right")],
    *[("lower_torso", f"{side}_knee", f"{side}_foot") for side in ("left", "right")],
]


def draw_people(
    frame: Frame,
    people: Mapping[int, Pose],
    side_px: int = 480,
    captions: Mapping[int, str] | None = None,
) -> Picture:
    """The frame with a longer side of `side_px`, with silhouettes, points and objects.

    Above each person stands their caption, or else their number.
    """
    scale = side_px / max(frame.width, frame.height)
    size = fit(frame.width * scale, frame.height * scale, None)
    picture = resize(frame.picture, *size)
    for number, pose in people.items():
        colour = _PEOPLE[(number - 1) % len(_PEOPLE)]
        if pose.silhouette:
            mask = pose.silhouette.mask(*size, scale)
            tinted = cv2.transform(picture, np.c_[0.65 * np.eye(3), 0.35 * np.array(colour)])
            cv2.copyTo(tinted, mask.view(np.uint8), picture)
            outlines = cv2.findContours(
                mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
            )[0]
            cv2.drawContours(picture, outlines, -1, colour, 1, cv2.LINE_AA)
        _draw_points(picture, pose, scale, colour)
        _tag(
            picture,
            (captions or {}).get(number, str(number)),
            pose.box.scaled(scale),
            colour,
            _WHITE,
        )
        if pose.object:
            box = pose.object.box.scaled(scale)
            cv2.rectangle(
                picture, (int(box.left), int(box.top)), (int(box.right), int(box.bottom)), _OBJECT
            )
            _tag(picture, pose.object.name, box, _OBJECT, _BLACK)
    _tag(
        picture,
        f"{frame.time_s:.2f} s" + ("" if people else ", nobody"),
        Box(0, 0, 0, 0),
        _BLACK,
        _WHITE,
    )
    return picture


def _draw_points(picture: Picture, pose: Pose, scale: float, colour: Colour) -> None:
    seen = {
        name: (int(x * scale), int(y * scale))
        for name, (x, y, _) in zip(POINTS, pose.points, strict=True)
        if not np.isnan(x)
    }
    for chain in CHAINS:
        for start, end in itertools.pairwise(chain):
            if start in seen and end in seen:
                cv2.line(picture, seen[start], seen[end], _WHITE, 1, cv2.LINE_AA)
    for point in seen.values():
        cv2.circle(picture, point, 4, _WHITE, -1, cv2.LINE_AA)
        cv2.circle(picture, point, 3, colour, -1, cv2.LINE_AA)


def _tag(picture: Picture, text: str, above: Box, fill: Colour, ink: Colour) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)
    left = max(min(int(above.left), picture.shape[1] - width - 7), 0)
    top = max(int(above.top) - height - 8, 0)
    cv2.rectangle(picture, (left, top), (left + width + 6, top + height + 7), fill, -1)
    cv2.putText(
        picture,
        text,
        (left + 3, top + height + 2),
        cv2.FONT_HERSHEY_SIMPLEX,
        0.45,
        ink,
        1,
        cv2.LINE_AA,
    )
