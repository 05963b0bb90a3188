"""Silhouettes and body points on COCO, as published and from the body network."""

from pathlib import Path

import numpy as np

import hoir
from benchmarks.common import NETWORK, print_header, print_row
from hoir.datasets.coco import Photo, read_coco
from hoir.options import Options
from hoir.people.regions import RegionFinder
from hoir.recipe import make_recipe
from hoir.recipe.parts import Parts
from hoir.video import Frame
from hoir.video.images import read_image

WAYS: dict[str, tuple[str, str, dict[str, str]]] = {
    "`graph` as published": ("keypoints", "graph", {}),
    "`markov` as published": ("keypoints", "markov", {}),
    "network silhouette, skeleton": ("keypoints", "graph", {"people.silhouettes": "network"}),
    "body network": ("keypoints", "graph", NETWORK),
    "true outline, skeleton": ("silhouettes", "graph", {}),
}


def measure(data: Path) -> None:
    rates = {
        way: found
        for way, (file, recipe, settings) in WAYS.items()
        if (
            found := hoir.experiment(
                data / f"coco/{file}.json", recipe=recipe, settings=settings
            ).parts
        )
    }
    print_header("", *rates)
    print_row("people", *(r.poses for r in rates.values()))
    print_row("mask IoU", *(f"{r.mask_iou:.2f}" if r.mask_iou else "" for r in rates.values()))
    print_row("points given", *(f"{r.found['mean']:.0%}" for r in rates.values()))
    for part in next(iter(rates.values())).found:
        cells = (f"{r.within_15_px[part]:.0%} / {r.within_tenth[part]:.0%}" for r in rates.values())
        print_row(part.replace("_", " "), *cells)
    photos = read_coco(data / "coco/keypoints.json")
    for name in ("graph", "markov"):
        finder = Parts(make_recipe(name), {}, Options()).people
        assert isinstance(finder, RegionFinder)
        best = np.mean([_best_overlap(photo, finder) for photo in photos])
        print(f"\nThe best choice of `{name}`'s superpixels has an IoU of {best:.2f}.")


def _best_overlap(photo: Photo, finder: RegionFinder) -> float:
    """Of the superpixels that lie mostly on the largest person, with that person."""
    labels = finder.steps(Frame.of(read_image(Path(str(photo.file)))))[1]
    rows, columns = np.indices((photo.height, photo.width), sparse=True)
    labels = labels[
        rows * labels.shape[0] // photo.height, columns * labels.shape[1] // photo.width
    ]
    true = max(photo.people, key=lambda person: person.box.area).mask(photo.width, photo.height)
    chosen = (2 * np.bincount(labels.ravel(), true.ravel()) > np.bincount(labels.ravel()))[labels]
    return float((chosen & true).sum() / (chosen | true).sum())
