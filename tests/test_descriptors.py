import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation
from skimage import data

from hoir import stages
from hoir.cues.gestures import GESTURES
from hoir.cues.points import Points
from hoir.cues.sequence import Window
from hoir.cues.speeds import Speeds
from hoir.demo.scenes import draw_scene
from hoir.networks.body_layout import MIRRORED_JOINTS
from hoir.people.box import Box
from hoir.people.track import Pose, Track

seeds = st.integers(0, 2**16)


def cosines(rows, others):
    return (rows * others).sum(1) / np.linalg.norm(rows, axis=1) / np.linalg.norm(others, axis=1)


def test_liop_matches_vlfeat(real_data):
    reference = np.load(real_data / "references/liop.npz")
    assert cosines(stages.liop(reference["patches"]), reference["descriptors"]).min() > 0.999


@given(seeds)
def test_liop_ignores_turning_and_contrast(seed):
    patch = ndimage.gaussian_filter(np.random.default_rng(seed).random((41, 41)), 2)
    plain, changed = stages.liop([patch, 300 * np.rot90(patch) + 9])
    assert (plain.shape, plain @ changed) == ((144,), pytest.approx(1, abs=0.01))


@pytest.mark.parametrize("grid", [3, 4])
def test_gist_matches_lmgist(real_data, grid):
    reference = np.load(real_data / "references/gist.npz")
    found = np.array([stages.gist(image, grid) for image in reference["images"]])
    assert cosines(found, reference[f"grid{grid}"]).min() > 0.999
    assert found.mean() == pytest.approx(reference[f"grid{grid}"].mean(), rel=0.01)


@pytest.mark.parametrize(("scale", "direction"), [(0, 0), (1, 2), (3, 4)])
def test_gist_peaks_at_a_gratings_scale_direction_and_cell(scale, direction):
    y, x = np.indices((128, 128))
    along = x * np.cos(np.pi * direction / 8) - y * np.sin(np.pi * direction / 8)
    grating = np.sin(2 * np.pi * 0.3 / 1.85**scale * along) * ((x >= 64) & (y < 64))
    values = stages.gist(np.uint8(128 + 100 * grating), 2).reshape(4, 8, 2, 2)
    assert np.unravel_index(values.argmax(), values.shape) == (scale, direction, 1, 0)


@pytest.mark.parametrize("flow", ["dis", "farneback"])
@pytest.mark.parametrize("count", [1, 5, 20])
def test_trajectories_follow_known_motion(flow, count):
    texture = ndimage.gaussian_filter(data.gravel(), 1.5)
    pictures = [texture[100 + i : 228 + i, 100 - 2 * i : 228 - 2 * i].copy() for i in range(count)]
    mask = np.zeros((128, 128), bool)
    mask[40:100, 30:70] = True
    paths = stages.dense_trajectories(pictures, [mask] * count, flow)
    steps = np.minimum(np.arange(16), count - 1)[:, None]
    assert np.abs(paths[0] - paths[0, :, :1] - steps * [2, -1]).max() < 1
    assert mask[*paths[0, :, 0, ::-1].astype(int).T].all()
    assert np.lexsort(paths[0, :, 0].T).tolist() == list(range(50))
    shapes = stages.trajectory_shapes(paths)
    lengths = np.linalg.norm(shapes[0].reshape(50, 15, 2), axis=2).sum(1)
    assert (shapes.shape, lengths) == ((count, 1500), pytest.approx(float(count > 1), abs=1e-4))


def test_an_empty_mask_has_no_trajectories():
    pictures, masks = np.zeros((2, 32, 32), np.uint8), np.zeros((2, 32, 32), bool)
    assert np.isnan(stages.dense_trajectories(pictures, masks)).all()


def test_posture_of_a_known_figure():
    at = {
        "head": (0, 0), "neck": (0, 1), "upper_torso": (0, 2), "lower_torso": (0, 3),
        "left_elbow": (1, 1), "left_hand": (1, 0), "right_elbow": (-1, 1),
        "right_hand": (np.nan, np.nan), "left_knee": (4, 3), "left_foot": (4, 5),
        "right_knee": (np.nan, np.nan), "right_foot": (0, 7),
    }  # fmt: skip
    posture = stages.kinematic_posture([at[name] for name in stages.POINTS])
    distances = [np.hypot(*at[name]) / 2 for name in stages.POINTS]
    angles = np.radians([90, np.nan, 90, np.nan, 90])
    assert posture == pytest.approx([*distances, *angles], abs=1e-5, nan_ok=True)


@given(seeds)
def test_posture_ignores_place_size_and_turning_in_space(seed):
    points = np.random.default_rng(seed).normal(size=(12, 3))
    points[3] += 4  # a trunk of some length
    moved = 3 * Rotation.random(random_state=seed).apply(points) + 5
    one, other = stages.kinematic_posture([points, moved])
    assert np.delete(one, 16) == pytest.approx(np.delete(other, 16), abs=1e-3)


@given(seeds)
def test_lop_matches_a_histogram_of_the_point_cloud(seed):
    random = np.random.default_rng(seed)
    depth = random.integers(1800, 2400, (90, 100)) * (random.random((90, 100)) > 0.3)
    x, y, z = point = random.integers([-20, -20, 1900], [120, 110, 2300]) + np.array([0, 0, 0.5])
    cloud = np.column_stack([np.argwhere(depth) + 0.5, depth[depth > 0]])
    reach = [(y - 36, y + 36), (x - 36, x + 36), (z - 160, z + 160)]
    counts = np.histogramdd(cloud, (12, 12, 4), reach)[0]
    found, missing = stages.local_occupancy(depth, [point, (np.nan, 0, 0)])
    assert found == pytest.approx(1 / (1 + np.exp(-counts / 8)), abs=1e-6)
    assert np.isnan(missing).all()


def test_spm_counts_words_by_region_and_tells_layouts_apart():
    brick, grass = data.brick()[:240], data.grass()[:240]
    layouts = [
        np.hstack([a[:, i : i + 120], b[:, i : i + 120]])
        for a, b in ((brick, grass), (grass, brick))
        for i in range(0, 360, 60)
    ]
    descriptors = np.array([stages.dense_sift(picture) for picture in layouts])
    encoder = stages.SpatialPyramid(words=16).fit(descriptors[::2])
    words, shares = encoder.word_grids(descriptors)[1], encoder.pyramids(descriptors)[1] ** 2
    assert 144 * 4 * shares[:16] == pytest.approx(
        np.bincount(words.ravel(), minlength=16), abs=1e-3
    )
    assert 144 * 2 * shares[-16:] == pytest.approx(
        np.bincount(words[9:, 9:].ravel(), minlength=16), abs=1e-3
    )
    values = encoder.transform(descriptors[1::2])
    assert values.shape == (6, 128)
    assert np.sign(values[:, 0] * values[0, 0]).tolist() == [1, 1, 1, -1, -1, -1]


@pytest.mark.parametrize("name", GESTURES)
@given(seed=st.integers(0, 99), turn=st.sampled_from([0, 90, 180, 270]), size=st.floats(0.5, 2))
def test_gestures_ignore_place_size_and_hand_and_heading(name, seed, turn, size):
    random = np.random.default_rng(seed)
    flat = draw_scene("drink", seed, frames=9).joints * [0.01, -0.01]
    metres = np.dstack([flat, random.normal(0, 0.05, flat.shape[:2])])

    def cue(places):
        poses = [
            Pose(step / 15, Box(0, 0, 1, 1), np.ones((13, 3), np.float32), joints_m=own)
            for step, own in enumerate(places)
        ]
        return GESTURES[name](Window([], Track(1, poses))).values

    other = size * metres[:, MIRRORED_JOINTS] * [-1, 1, 1] + random.normal(size=3)
    if name != "trunk":  # which holds the travel in the room
        other = (
            Rotation.from_euler("y", turn, degrees=True)
            .apply(other.reshape(-1, 3))
            .reshape(other.shape)
        )
    assert cue(other) == pytest.approx(cue(metres), abs=1e-3)
    metres[3:5, 6] = metres[:, 0] = np.nan
    assert np.isfinite(cue(metres)).all()
    assert np.isfinite(cue(metres[:1])).all()
    assert GESTURES[name](Window([], None)).values.shape == (0, cue(metres).shape[1])


@pytest.mark.parametrize("step_s", [0.1, 0.5])
def test_speeds_are_the_slopes_of_points(step_s):
    joints = draw_scene("swing_bat", 0, frames=12).joints
    box = Box(0, 0, 100, 200)
    poses = [
        Pose(i * step_s, box, np.float32(np.c_[joints[i][:, :2], np.ones(13)])) for i in range(12)
    ]
    window = Window([], Track(1, poses))
    points, speeds = Points()(window), Speeds()(window)
    slopes = np.gradient(points.values[:, : speeds.values.shape[1]], points.times_s, axis=0)
    assert np.exp(speeds.values) - 0.3 == pytest.approx(np.abs(slopes), abs=1e-3)
    assert not len(Speeds()(Window([], Track(1, poses[:1]))))
