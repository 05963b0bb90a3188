"""Finding people and objects in a picture."""

import json
import math
from functools import cached_property

import numpy as np

from hoir.networks.runtime import Network
from hoir.people.box import Box, bounds, crop
from hoir.people.track import Detection
from hoir.video.frame import Picture, resize

_PIXELS = 320 * 248
_STRIDE_PX = 32
_CLOSE_UP_PX = 368
_LEAST_CONFIDENCE = 0.1
_SAME_THING_IOU = 0.7


class Detector:
    """DETR on a small copy of the picture. It knows people and COCO's other 79 objects."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def __call__(self, picture: Picture) -> list[Detection]:
        """What may be in the picture, the most certain first."""
        whole = bounds(picture)
        stretch = math.sqrt(min(max(whole.width / whole.height, 1 / 4), 4))
        side = math.sqrt(_PIXELS) / _STRIDE_PX
        # Sides that end in half a cell give better boxes than whole cells, for less work.
        size = (
            int(_STRIDE_PX * (round(cells) - 0.5)) for cells in (side * stretch, side / stretch)
        )
        return self._detect(resize(picture, *size), whole)

    def close_up(self, picture: Picture, region: Box) -> list[Detection]:
        """What is in one square region, enlarged so that small objects show."""
        return self._detect(crop(picture, region, _CLOSE_UP_PX), region)

    def _detect(self, view: Picture, region: Box) -> list[Detection]:
        probabilities, boxes = (output[0] for output in self.network(view[None]))
        probabilities = probabilities[:, :-1]  # the last class is "nothing"
        confidences = probabilities.max(1)
        found: list[Detection] = []
        for query in np.argsort(-confidences)[: (confidences >= _LEAST_CONFIDENCE).sum()]:
            name = self._names[str(probabilities[query].argmax())]
            pixels = boxes[query] * (2 * [region.width, region.height])
            box = Box.around(*pixels.tolist()).shifted(region.left, region.top).within(region)
            if all(d.name != name or d.box.iou(box) < _SAME_THING_IOU for d in found):
                found.append(Detection(name, box, float(confidences[query])))
        return found

    @cached_property
    def _names(self) -> dict[str, str]:
        config = json.loads(self.network.weights.file.with_name("config.json").read_bytes())
        return dict(config["id2label"])
