"""The peer: X-CLIP as a user would run it from transformers, with logistic regression on top."""

from collections.abc import Sized
from pathlib import Path

import av
import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from transformers import XCLIPModel

from hoir.networks.body_module import standardise

FRAMES, SIDE_PX = 8, 224


class StockXClip:
    """Decode with PyAV, convert 8 evenly spaced frames, crop the centre, run fp32 on all cores."""

    def __init__(self) -> None:
        self.model = XCLIPModel.from_pretrained("microsoft/xclip-base-patch32", dtype=torch.float32)

    def embed(self, path: Path) -> NDArray[np.float32]:
        return self.embed_pictures(decoded(path))

    @torch.inference_mode()
    def embed_pictures(self, pictures: list[np.ndarray]) -> NDArray[np.float32]:
        pixels = standardise(torch.from_numpy(views_of(pictures)).permute(0, 3, 1, 2).float())
        embedding = self.model.get_video_features(pixels[None]).pooler_output[0].numpy()
        return np.asarray(embedding / np.linalg.norm(embedding))


def decoded(path: Path) -> list[np.ndarray]:
    with av.open(str(path)) as container:
        frames = list(container.decode(video=0))
    return [frames[i].to_ndarray(format="rgb24") for i in _chosen(frames)]


def views_of(pictures: list[np.ndarray]) -> NDArray[np.uint8]:
    return np.stack([_centre(pictures[i]) for i in _chosen(pictures)])


def fit_peer(embeddings: ArrayLike, labels: ArrayLike) -> Pipeline:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(
        embeddings, labels
    )


def _chosen(frames: Sized) -> list[int]:
    return list(np.linspace(0, len(frames) - 1, FRAMES).round().astype(int))


def _centre(picture: np.ndarray) -> np.ndarray:
    side = min(picture.shape[:2])
    top, left = ((length - side) // 2 for length in picture.shape[:2])
    square = picture[top : top + side, left : left + side]
    return cv2.resize(square, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
