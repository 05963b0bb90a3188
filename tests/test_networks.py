import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, XCLIPModel

from hoir import InputError, UsageError
from hoir.demo.scenes import draw_scene
from hoir.networks.architectures import BODY
from hoir.networks.body_layout import HEAT_CELLS, read_joints
from hoir.networks.body_module import standardise
from hoir.networks.language import Language
from hoir.networks.on_torch import on_torch
from hoir.networks.runtime import Network, Runtime
from hoir.networks.weights import PACKAGED_BODY, body_weights, pretrained_weights
from hoir.people.detector import Detector
from hoir.video.frame import resize


def pictures(side, count):
    return np.stack([resize(p, side, side) for p in draw_scene("drink", 0, frames=count).pictures])


def cosine(a, b):
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


def test_appearance_equals_transformers_xclip(parts):
    network, frames = parts.networks["appearance"], pictures(224, 8)
    reference = XCLIPModel.from_pretrained(network.weights.file.parent).vision_model
    with torch.inference_mode():
        expected = reference(
            standardise(torch.tensor(frames).permute(0, 3, 1, 2).float())
        ).pooler_output
    (plain,) = on_torch(network.architecture.load(network.weights), "cpu")(frames)
    assert plain == pytest.approx(expected.numpy(), abs=2e-3)
    assert cosine(network(frames)[0], plain).min() > 0.99


def test_language_equals_transformers_xclip(parts):
    weights, texts = parts.weights["appearance"], ["drinking", "Using a café's phone"]
    reference, language = XCLIPModel.from_pretrained(weights.file.parent), Language(weights)
    vectors = language.phrases(texts)
    tokens = np.random.default_rng(0).normal(size=(2, 8, 768)).astype(np.float32)
    with torch.inference_mode():
        ids = AutoTokenizer.from_pretrained(weights.hub_name)(
            texts, padding=True, return_tensors="pt"
        )
        said = reference.get_text_features(**ids).pooler_output
        shown = reference.mit(reference.visual_projection(torch.tensor(tokens))).pooler_output
    assert cosine(vectors, said.numpy()).min() > 0.9999
    assert cosine(language.clips(tokens), shown.numpy()).min() > 0.9999


@pytest.mark.parametrize("shape", [(240, 320), (320, 160)])
def test_converted_detector_equals_pytorch_at_any_shape(parts, shape):
    network = parts.networks["detector"]
    picture = resize(draw_scene("read", 1).pictures[0], *shape[::-1])
    plain = on_torch(network.architecture.load(network.weights), "cpu")
    plain.weights = network.weights
    expected, found = Detector(plain)(picture)[0], Detector(network)(picture)[0]
    assert found.name == expected.name == "person"
    assert found.box.iou(expected.box) > 0.9


def test_full_precision_body_network_equals_pytorch():
    crops = pictures(160, 3)
    converted = Network(BODY, body_weights(), Runtime(precision="fp32"))(crops)
    for found, expected in zip(
        converted, on_torch(BODY.load(body_weights()), "cpu")(crops), strict=True
    ):
        assert found == pytest.approx(expected, abs=2e-3)


def test_packaged_weights_are_small():
    assert PACKAGED_BODY.stat().st_size <= 10_000_000


def test_joints_are_read_between_cells_and_ignore_a_far_second_peak():
    cells = np.arange(HEAT_CELLS) + 0.5
    heat = -((cells - 10.3) ** 2 + (cells[:, None] - 25.8) ** 2) / 2
    heat[2, 35] = -0.5
    ((joint,),) = read_joints(heat[None, None], np.array([[9.0]]))
    assert joint[:2] * HEAT_CELLS == pytest.approx([10.3, 25.8], abs=0.02)
    assert joint[2] == pytest.approx(2 * np.pi / (2 * np.pi + np.exp(-0.5)), abs=0.01)


def test_a_damaged_conversion_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("HOIR_CACHE", str(tmp_path))
    crops = pictures(160, 1)
    before = Network(BODY, body_weights(), Runtime())(crops)
    next(tmp_path.rglob("graph.xml")).write_text("<net")
    assert np.array_equal(Network(BODY, body_weights(), Runtime())(crops)[0], before[0])


def test_weights_from_a_folder_have_the_hubs_checksum(parts, tmp_path):
    hub = parts.weights["detector"]
    with pytest.raises(InputError, match=r"must hold config\.json"):
        pretrained_weights(str(tmp_path))
    shutil.copytree(hub.file.parent, tmp_path, dirs_exist_ok=True)
    assert pretrained_weights(str(tmp_path)).checksum == hub.checksum


def test_foreign_weights_are_named(tmp_path):
    (file := tmp_path / "other.safetensors").write_bytes(b"something else")
    with pytest.raises(InputError, match=r"other\.safetensors: not weights for the body network"):
        Network(BODY, body_weights(file), Runtime()).load()


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_a_missing_gpu_is_said():
    with pytest.raises(UsageError, match="use --device cpu"):
        Network(BODY, body_weights(), Runtime("cuda")).load()


def test_predicting_needs_no_connection_telemetry_or_pytorch(model_file, stranger):
    script = """
import sys
def refuse(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("connection")
        raise OSError("offline")
sys.addaudithook(refuse)
import hoir
print(hoir.load(sys.argv[1], cache=False).predict(sys.argv[2]).label)
print(*{"torch", "openvino_telemetry"} & set(sys.modules))
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script, model_file, stranger], text=True
    )
    assert printed.split() == ["swing_bat"]


@pytest.mark.parametrize("instructions", ["AVX2", "AVX512_CORE"])
def test_a_processor_with_fewer_instructions_gives_the_same_answer(
    instructions, model, model_file, stranger
):
    printed = subprocess.check_output(
        [sys.executable, "-m", "hoir", "predict", model_file, stranger, "--json", "--no-cache"],
        env=os.environ | {"ONEDNN_MAX_CPU_ISA": instructions},
    )
    assert json.loads(printed)[0]["scores"] == pytest.approx(
        model.predict(stranger).scores, abs=0.05
    )
