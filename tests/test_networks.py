import json
import os
import shutil
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, XCLIPModel

import hoir
from hoir import InputError, UsageError
from hoir.demo.scenes import draw_scene
from hoir.networks.architectures import BODY
from hoir.networks.body_layout import HEAT_CELLS, read_joints
from hoir.networks.body_module import standardise
from hoir.networks.language import Language
from hoir.networks.on_torch import OnTorch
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
    is_first = np.uint8(np.arange(8) == 0)
    reference = XCLIPModel.from_pretrained(network.weights.file.parent).vision_model
    with torch.inference_mode():
        expected = reference(
            standardise(torch.tensor(frames).permute(0, 3, 1, 2).float())
        ).pooler_output
    (plain,) = OnTorch(network.architecture.load(network.weights), "cpu")(frames, is_first)
    assert plain == pytest.approx(expected.numpy(), abs=2e-3)
    assert cosine(network(frames, is_first)[0], plain).min() > 0.99


def test_clips_in_one_pass_do_not_see_each_other(parts):
    network, frames = parts.networks["appearance"], pictures(224, 5)
    frames[2:] = 255 - frames[2:]
    (together,) = network(frames, np.uint8([1, 0, 1, 0, 0]))
    (alone,), (as_one,) = (
        network(frames[:2], np.uint8([1, 0])),
        network(frames, np.uint8([1, 0, 0, 0, 0])),
    )
    assert 1 - cosine(together[:2], alone).min() < 0.2 * (1 - cosine(as_one[:2], alone).min())


class Doubler(torch.nn.Module):
    """Holds up its first batch until it is told to go on."""

    def __init__(self):
        super().__init__()
        self.sizes, self.go_on = [], threading.Event()

    def forward(self, pictures):
        self.sizes.append(len(pictures))
        self.go_on.wait()
        if pictures.shape[1] == 3:
            raise MemoryError
        return (2.0 * pictures,)


def test_calls_that_wait_for_the_device_run_as_one_batch_a_size():
    network = OnTorch(doubler := Doubler(), "cpu")
    inputs = [
        np.full(shape, i, np.uint8)
        for i, shape in enumerate([(1, 2), (2, 2), (4, 2), (3, 5), (9, 3)])
    ]
    with ThreadPoolExecutor(5) as pool:
        calls = [pool.submit(network, inputs[0])]
        while not doubler.sizes:
            time.sleep(0.01)
        calls += [pool.submit(network, own) for own in inputs[1:]]
        while len(network._waiting) < 4:
            time.sleep(0.01)
        doubler.go_on.set()
    assert sorted(doubler.sizes) == [1, 3, 6, 9]
    assert isinstance(calls.pop().exception(), MemoryError)
    assert [call.result()[0].tolist() for call in calls] == [(2 * x).tolist() for x in inputs[:4]]


def test_the_gpus_path_gives_the_labels_of_the_cpus(model_file, model, table, monkeypatch):
    """With PyTorch on the CPU standing in for the GPU."""
    monkeypatch.setattr(
        "hoir.networks.on_torch.OnTorch", lambda network, _: OnTorch(network, "cpu")
    )
    clips = [segment.source for segment in hoir.read_data(table)[:3]]
    batched = hoir.load(model_file, device="cuda", cache=False).predict(clips)
    assert [p.label for p in batched] == [p.label for p in model.predict(clips)]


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
    plain = OnTorch(network.architecture.load(network.weights), "cpu")
    plain.weights = network.weights
    expected, found = Detector(plain)(picture)[0], Detector(network)(picture)[0]
    assert found.name == expected.name == "person"
    assert found.box.iou(expected.box) > 0.9


def test_full_precision_body_network_equals_pytorch():
    crops = pictures(160, 3)
    converted = Network(BODY, body_weights(), Runtime(precision="fp32"))(crops)
    for found, expected in zip(
        converted, OnTorch(BODY.load(body_weights()), "cpu")(crops), strict=True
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
    crops, unshared = pictures(160, 1), Runtime(threads=3)
    before = Network(BODY, body_weights(), unshared)(crops)
    for name in ("graph.xml", "graph.bin"):
        file = next(tmp_path.rglob(name))
        file.write_bytes(file.read_bytes()[::-1])
        assert np.array_equal(Network(BODY, body_weights(), unshared)(crops)[0], before[0])


def test_equal_networks_are_loaded_once_and_freed_with_their_last_user():
    runtimes = Runtime(threads=5), Runtime(threads=5), Runtime(threads=5, precision="fp32")
    first, same, other = (Network(BODY, body_weights(), runtime) for runtime in runtimes)
    assert first.load() is same.load() is not other.load()
    loaded = weakref.ref(first.load())
    del first, same
    assert loaded() is None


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
