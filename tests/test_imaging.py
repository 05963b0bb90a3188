import cv2
import mahotas.features.surf
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import color, data, measure, segmentation
from sklearn.metrics import adjusted_rand_score

from hoir import UsageError, stages
from hoir.imaging.colour import lab_planes

PHOTOS = ["astronaut", "coffee", "rocket"]
seeds, sides = st.integers(0, 2**16), st.integers(1, 24)


def photo(name):
    return cv2.resize(getattr(data, name)(), (320, 240), interpolation=cv2.INTER_AREA)


def noise(seed, height, width):
    return np.random.default_rng(seed).integers(90, 140, (height, width, 3), np.uint8)


def agreement(labels, others):
    return adjusted_rand_score(labels.ravel(), others.ravel())


def test_the_stretch_is_a_sigmoid_of_standardised_brightness_that_fills_the_range():
    dim = data.camera() // 3 + 40
    curve = 1 / (1 + np.exp(-2 * (dim - dim.mean()) / dim.std()))
    expected = 255 * (curve - curve.min()) / np.ptp(curve)
    assert np.abs(stages.sigmoid_stretch(dim, gain=2) - expected).max() <= 0.51
    assert (stages.sigmoid_stretch(np.full((4, 4, 3), 7, np.uint8)) == 7).all()


def test_the_gaussian_filter_matches_scipy():
    picture = photo("coffee")
    expected = ndimage.gaussian_filter(picture.astype(float), (1.5, 1.5, 0))
    assert np.abs(stages.gaussian_filter(picture, 1.5) - expected).max() < 1.5


def test_lab_matches_scikit_image():
    picture = photo("astronaut")
    assert lab_planes(picture).transpose(1, 2, 0) == pytest.approx(color.rgb2lab(picture), abs=1e-3)


@pytest.mark.parametrize("name", PHOTOS)
@pytest.mark.parametrize(("kernel", "distance", "ratio"), [(3, 10, 0.5), (2, 6, 1)])
def test_quickshift_matches_scikit_image(name, kernel, distance, ratio):
    expected = segmentation.quickshift(photo(name), ratio, kernel, distance)
    assert agreement(stages.quickshift(photo(name), kernel, distance, ratio), expected) >= 0.95


@pytest.mark.parametrize("name", PHOTOS)
@pytest.mark.parametrize("settings", [(100, 0.5, 50), (300, 0.8, 20)])
def test_felzenszwalb_matches_scikit_image(name, settings):
    expected = segmentation.felzenszwalb(photo(name), *settings)
    assert agreement(stages.felzenszwalb(photo(name), *settings), expected) >= 0.95


@given(seeds, sides, sides)
def test_superpixels_match_at_any_small_size(seed, height, width):
    picture = noise(seed, height, width)
    for ours, theirs in (
        (stages.quickshift(picture, 2, 9, 0.3), segmentation.quickshift(picture, 0.3, 2, 9)),
        (stages.felzenszwalb(picture, 20, 0.8, 3), segmentation.felzenszwalb(picture, 20, 0.8, 3)),
    ):
        assert np.unique(ours).tolist() == list(range(ours.max() + 1))
        assert agreement(ours, theirs) >= 0.9


def test_surf_matches_mahotas():
    picture, places = (
        data.camera()[::2, ::2].copy(),
        np.mgrid[40:210:12, 40:210:12].reshape(2, -1).T,
    )
    points = np.column_stack([places[:, ::-1], np.full((len(places), 3), 2)])
    expected = mahotas.features.surf.descriptors(picture, points, descriptor_only=True)
    cosines = (stages.surf(picture, places, 2) * expected).sum(1)
    # Where two orientations nearly tie, the two may pick differently.
    assert np.median(cosines) > 0.99
    assert np.mean(cosines > 0.95) > 0.8


def test_surf_is_the_same_in_a_turned_picture():
    picture, places = (
        data.camera()[::2, ::2].copy(),
        np.mgrid[60:200:20, 60:200:20].reshape(2, -1).T,
    )
    turned = stages.surf(np.rot90(picture).copy(), [(y, 256 - x) for x, y in places])
    assert np.median((stages.surf(picture, places) * turned).sum(1)) > 0.97


def test_sift_follows_a_shift_and_ignores_contrast():
    picture = data.camera()[::2, ::2].copy()
    here, there = stages.sift(picture, [(100, 80)]), stages.sift(picture[9:, 5:] // 2, [(95, 71)])
    assert np.corrcoef(here, there)[0, 1] > 0.99


@pytest.mark.parametrize("superpixels", [stages.quickshift, stages.felzenszwalb])
def test_merging_finds_a_plain_person_and_object(superpixels):
    picture, truth = noise(0, 120, 160), np.zeros((120, 160), int)
    truth[15:110, 60:85], truth[40:62, 85:125] = 1, 2
    picture[truth == 1] += np.array([110, 0, 0], np.uint8)
    picture[truth == 2] += np.array([0, 0, 110], np.uint8)
    picture = stages.gaussian_filter(picture, 0.7)
    masks = stages.person_and_object(stages.merge_regions(picture, superpixels(picture)))
    for mask, true in zip(masks, (truth == 1, truth == 2), strict=True):
        assert (mask & true).sum() / (mask | true).sum() > 0.85


@given(seeds, st.integers(1, 40))
def test_merged_regions_are_whole_superpixels_that_touch_largest_first(seed, regions):
    superpixels = 5 + 2 * np.arange(30).reshape(5, 6).repeat(4, 0).repeat(4, 1)
    merged = stages.merge_regions(noise(seed, 20, 24), superpixels, regions)
    sizes = np.bincount(merged.ravel())
    assert len(sizes) == measure.label(merged + 1, connectivity=1).max() == min(regions, 30)
    assert sorted(sizes, reverse=True) == list(sizes)
    assert all(np.ptp(merged[superpixels == label]) == 0 for label in np.unique(superpixels))


@given(seeds)
def test_ift_costs_match_the_distance_transform(seed):
    blobs = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(60, 80)), 5) > 0
    skeleton = stages.ift_skeleton(blobs)
    off_outline, inside = np.ones(blobs.shape, bool), skeleton.costs >= 0
    off_outline[skeleton.outline[:, 1], skeleton.outline[:, 0]] = False
    expected = ndimage.distance_transform_edt(off_outline)
    assert skeleton.costs[inside] == pytest.approx(expected[inside], abs=0.1)
    to_root = np.argwhere(inside)[:, ::-1] - skeleton.outline[skeleton.roots[inside]]
    assert np.hypot(*to_root.T) == pytest.approx(skeleton.costs[inside], abs=1e-4)
    assert np.isfinite(stages.body_points(skeleton)[0]).all()


def test_a_bar_has_its_middle_line_as_skeleton():
    bar = np.zeros((21, 80), bool)
    bar[3:18, 5:75] = True
    assert set(np.nonzero(stages.ift_skeleton(bar).pixels(0.1))[0]) == {10}


TRUE_POINTS = {
    "head": (50, 10), "upper_torso": (50, 28), "lower_torso": (50, 55),
    "left_hand": (85, 40), "right_hand": (15, 22), "left_foot": (68, 95), "right_foot": (34, 95),
}  # fmt: skip


@pytest.mark.parametrize("hidden", [None, "left_hand", "right_hand"])
def test_a_stick_figure_gives_its_points_and_no_limb_that_it_lacks(hidden):
    mask, at = np.zeros((100, 100), np.uint8), TRUE_POINTS
    cv2.circle(mask, at["head"], 7, 1, -1)
    cv2.line(mask, at["head"], at["upper_torso"], 1, 5)
    cv2.line(mask, at["upper_torso"], at["lower_torso"], 1, 13)
    for name in at.keys() - {hidden, "head"}:
        cv2.line(mask, at["upper_torso" if "hand" in name else "lower_torso"], at[name], 1, 5)
    found = dict(zip(stages.POINTS, stages.body_points(stages.ift_skeleton(mask > 0)), strict=True))
    missing = {name for name, place in found.items() if np.isnan(place).any()}
    assert missing == ({hidden, hidden.replace("hand", "elbow")} if hidden else set())
    for name in at.keys() - missing:
        assert np.linalg.norm(found[name] - at[name]) < 6, name
    assert np.linalg.norm(found["left_knee"] - (59, 75)) < 6


def test_an_empty_mask_has_no_points():
    assert np.isnan(stages.body_points(stages.ift_skeleton(np.zeros((9, 9), bool)))).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: stages.felzenszwalb(data.camera()),
        lambda: stages.quickshift(photo("coffee") / 255),
        lambda: stages.gist(np.zeros((9, 9, 4), np.uint8)),
        lambda: stages.merge_regions(photo("coffee"), np.zeros((480, 640), int)),
        lambda: stages.local_occupancy(np.ones((9, 9)), [(1, 2)]),
        lambda: stages.EmbeddedHMM().fit([np.ones((3, 2)), np.ones((0, 2))]),
    ],
)
def test_arrays_of_the_wrong_kind_are_refused(call):
    with pytest.raises(UsageError, match="pass "):
        call()
