import zipfile

import cv2
import numpy as np
import pytest
import torch

from hoir.demo.scenes import ACTIONS, draw_scene
from hoir.networks.body_layout import JOINTS
from hoir.networks.body_module import load_body_network
from hoir.networks.weights import PACKAGED_BODY
from training import train_body
from training.augment import move
from training.people import People, read_people, score


@pytest.fixture(scope="module")
def people_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    rows = ["id," + ",".join(f"{joint}_{x}" for joint in JOINTS for x in ("x", "y", "known"))]
    with zipfile.ZipFile(folder / "train-drawn.zip", "w") as archive:
        for index, action in enumerate(list(ACTIONS) * 3):
            scene = draw_scene(action, index, frames=1)
            left = int(scene.joints[0, -1, 0]) - 120
            picture, mask = (x[0][:, left : left + 240] for x in (scene.pictures, scene.masks))
            archive.writestr(f"images/{index}.webp", cv2.imencode(".webp", picture[..., ::-1])[1])
            archive.writestr(f"masks/{index}.png", cv2.imencode(".png", np.uint8(mask) * 255)[1])
            rows.append(f"{index}," + ",".join(f"{x - left},{y},1" for x, y in scene.joints[0]))
        archive.writestr("joints.csv", "\n".join(rows))
    return folder


def test_packaged_network_scores_well_on_drawn_people(people_folder):
    network = load_body_network(PACKAGED_BODY.read_bytes()).eval()
    scores = score(network, read_people(people_folder.glob("*.zip")))
    assert min(scores.values()) > 0.75


def test_joints_move_with_the_picture_and_swap_sides_in_a_mirror():
    pictures, joints = torch.zeros(64, 3, 100, 100), torch.full((64, 13, 2), torch.nan)
    pictures[:, 0, 36:44, 36:44] = 255
    joints[:, JOINTS.index("r_wrist")] = 0.4
    torch.manual_seed(0)
    moved = move(People(pictures, pictures[:, :1], torch.ones(64, dtype=bool), joints), 100)
    seen = (~moved.joints[..., 0].isnan()).nonzero().tolist()
    assert {JOINTS[joint] for _, joint in seen} == {"r_wrist", "l_wrist"}
    for row, joint in seen:
        x, y = (100 * moved.joints[row, joint]).int()
        assert moved.pictures[row, 0, y, x] > 200


def test_a_resumed_run_ends_where_an_unbroken_one_does(people_folder, tmp_path, monkeypatch):
    def train(name):
        arguments = f"--samples 8 --batch 2 --device cpu --start {PACKAGED_BODY}".split(maxsplit=7)
        train_body.train_body(
            train_body.parse([str(people_folder), "--out", str(tmp_path / name), *arguments])
        )
        return (tmp_path / name / "body.safetensors").read_bytes()

    def interrupt(*_):
        raise KeyboardInterrupt

    unbroken = train("unbroken")
    with monkeypatch.context() as patch:
        patch.setattr(train_body, "score", interrupt)
        with pytest.raises(KeyboardInterrupt):
            train("resumed")
    assert (tmp_path / "resumed/body.pt").exists()
    assert train("resumed") == unbroken != PACKAGED_BODY.read_bytes()
