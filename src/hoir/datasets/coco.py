"""People with true outlines and joints, from a keypoints file in COCO's format."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hoir.errors import InputError
from hoir.networks.body_layout import JOINTS
from hoir.people.box import Box

MAX_COCO_BYTES = 2**28
_MAX_SIDE_PX = 16_384
_FACE = 5  # the first keypoints: nose, eyes and ears
_LIMBS = [f"{s}_{j}" for j in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for s in "lr"]
_OUTLINE_BITS = 4  # of a pixel's fractions, for OpenCV


@dataclass(frozen=True, eq=False)
class TruePerson:
    box: Box
    joints: NDArray[np.float32]  # (13, 2) in the order of JOINTS; NaN where not labelled
    polygons: list[NDArray[np.float64]]

    def mask(self, width: int, height: int) -> NDArray[np.bool_]:
        mask = np.zeros((height, width), np.uint8)
        for polygon in self.polygons:
            corners = np.rint((polygon - 0.5) * 2**_OUTLINE_BITS).astype(np.int32)
            cv2.fillPoly(mask, [corners], (1,), shift=_OUTLINE_BITS)
        return mask.view(bool)


@dataclass(frozen=True, eq=False)
class Photo:
    file: Path | None  # None if only the outlines are given
    width: int
    height: int
    people: list[TruePerson]


def is_coco(data: object) -> bool:
    return isinstance(data, str | Path) and Path(data).suffix.lower() == ".json"


def read_coco(file: Path) -> list[Photo]:
    """The photos in which someone has joints. Crowds have none, and are left out."""
    if not file.is_file():
        raise InputError(f"{file}: there is no such file")
    if file.stat().st_size > MAX_COCO_BYTES:
        raise InputError(f"{file}: a keypoints file may have {MAX_COCO_BYTES // 2**20} MB at most")
    try:
        content, people = json.loads(file.read_bytes()), defaultdict(list)
        for entry in content["annotations"]:
            if any(entry["keypoints"]) and not entry.get("iscrowd"):
                people[entry["image_id"]].append(_person(entry))
        photos = [
            Photo(_located(i.get("file_name"), file), int(i["width"]), int(i["height"]), found)
            for i in content["images"]
            if (found := people[i["id"]])
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file}: it is not a keypoints file in COCO's format") from error
    if not photos:
        raise InputError(f"{file}: nobody in it has joints")
    for photo in photos:
        if photo.file and not photo.file.is_file():
            raise InputError(f"{file}: its photo {photo.file} is missing")
        if not 0 < min(photo.width, photo.height) <= max(photo.width, photo.height) <= _MAX_SIDE_PX:
            raise InputError(f"{file}: a photo's sides must be from 1 to {_MAX_SIDE_PX} pixels")
    return photos


def _person(entry: dict[str, Any]) -> TruePerson:
    keypoints = np.array(entry["keypoints"], np.float32).reshape(_FACE + len(_LIMBS), 3)
    places = np.where(keypoints[:, 2:] > 0, keypoints[:, :2], np.float32(np.nan))
    face = places[:_FACE][keypoints[:_FACE, 2] > 0]
    by_name = dict(zip(_LIMBS, places[_FACE:], strict=True))
    by_name["head"] = face.mean(0) if len(face) else places[0]
    left, top, width, height = map(float, entry["bbox"])
    polygons = [np.array(polygon, float).reshape(-1, 2) for polygon in entry["segmentation"]]
    joints = np.array([by_name[joint] for joint in JOINTS])
    return TruePerson(Box(left, top, left + width, top + height), joints, polygons)


def _located(name: str | None, file: Path) -> Path | None:
    """In `images` beside the file, or where COCO's own download has it."""
    if name is None:
        return None
    own = file.parent.parent / file.stem.rpartition("_")[2] / name
    return own if own.is_file() else file.parent / "images" / name
