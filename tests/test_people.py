import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hoir.cues.points import Points
from hoir.cues.sequence import Window
from hoir.demo.scenes import ACTIONS, HEIGHT, RATE_HZ, WIDTH, draw_room, draw_scene
from hoir.networks.body_layout import JOINTS, MIRRORED_JOINTS
from hoir.people.box import Box, crop
from hoir.people.objects import carried_object, object_in_use
from hoir.people.track import POINTS, Detection, Pose, Track
from hoir.video import Frame
from hoir.video.frame import resize


def timed(pictures):
    return [Frame.of(picture, index / RATE_HZ) for index, picture in enumerate(pictures)]


def true_pose(joints, time_s=0.0, **more):
    box = Box(*joints.min(0), *joints.max(0))
    return Pose(time_s, box, np.float32(np.c_[joints, np.ones(len(joints))]), **more)


@pytest.mark.parametrize("action", ACTIONS)
def test_silhouette_and_joints_match_the_drawn_truth(parts, action):
    scene = draw_scene(action, subject=1, frames=12)
    (track,) = parts.people.tracks(timed(scene.pictures))
    masks = np.array([pose.silhouette.mask(WIDTH, HEIGHT) for pose in track.poses])
    errors = np.linalg.norm(track.joints[..., :2] - scene.joints, axis=2)
    assert (masks & scene.masks).sum() / (masks | scene.masks).sum() > 0.75
    assert np.mean(errors < 0.1 * track.size_px) > 0.85


def test_nobody_is_invented_in_an_empty_room(parts):
    window, tracks = parts.window(timed([draw_room(3)] * 8))
    assert (window.track, tracks, len(Points()(window))) == (None, [], 0)


def test_a_track_ends_when_the_person_vanishes_and_finds_a_newcomer(parts):
    person, room = draw_scene("read", 0, frames=6).pictures, [draw_room(0)] * 6
    counts = [len(people) for _, people in parts.people.stream(timed(person + room + person))]
    assert counts[:12] == [1] * 6 + [0] * 6
    assert counts[-2:] == [1, 1]


def test_a_walking_person_keeps_one_number(parts):
    pictures = draw_scene("phone", 2).pictures
    moving = [np.roll(picture, 7 * index - 80, 1) for index, picture in enumerate(pictures)]
    assert [len(track.poses) for track in parts.people.tracks(timed(moving))] == [len(moving)]


@pytest.mark.parametrize("actor_on_left", [True, False])
def test_the_actor_is_chosen_over_a_larger_bystander(parts, actor_on_left):
    still = resize(draw_scene("read", 2).pictures[0], 400, 300)[:, 70:330]
    acting = [
        np.pad(p[:, 50:270], [(60, 0), (0, 0), (0, 0)], "edge")
        for p in draw_scene("drink", 0, frames=12).pictures
    ]
    window, tracks = parts.window(
        timed(np.hstack([p, still][:: 1 if actor_on_left else -1]) for p in acting)
    )
    assert len(tracks) == 2
    assert (window.track.poses[0].box.centre[0] < 240) == actor_on_left


def test_twelve_points_follow_from_the_joints():
    joints = draw_scene("drink", 0, frames=1).joints[0]
    pose, at = true_pose(joints), dict(zip(JOINTS, joints, strict=True))
    pose.joints[JOINTS.index("l_ankle"), 2] = 0.1
    points = dict(zip(POINTS, pose.points[:, :2], strict=True))
    neck, hips = (at["l_shoulder"] + at["r_shoulder"]) / 2, (at["l_hip"] + at["r_hip"]) / 2
    assert len(points) == 12
    assert points["upper_torso"] == pytest.approx(neck + (hips - neck) / 3)
    assert points["right_hand"] == pytest.approx(at["r_wrist"])
    assert np.isnan(points["left_foot"]).all()


def test_only_an_object_at_the_hand_is_in_use_and_it_moves_with_it():
    first, last = draw_scene("drink", 0, frames=2).joints
    wrist, knee = JOINTS.index("r_wrist"), JOINTS.index("l_knee")
    bottle = Detection("bottle", Box.around(*first[wrist], 10, 24), 0.97)
    others = [
        Detection("couch", Box(0, 0, WIDTH, HEIGHT), 0.99),
        Detection("suitcase", Box(0, 0, WIDTH, HEIGHT), 0.99),
        Detection("cup", Box.around(*first[knee], 8, 8), 0.99),
    ]
    assert object_in_use(true_pose(first), others) is None
    assert object_in_use(true_pose(first), [*others, bottle]) == bottle
    carried = carried_object(true_pose(first, object=bottle), true_pose(last))
    assert carried.box.centre == pytest.approx(tuple(last[wrist]))


@given(st.floats(0.2, 5), st.floats(-500, 500), st.booleans())
def test_points_ignore_place_size_and_handedness(scale, shift, mirrored):
    def describe(sequence):
        return Points()(
            Window([], Track(1, [true_pose(j, t) for t, j in enumerate(sequence)]))
        ).values

    joints = draw_scene("drink", 0, frames=4).joints
    changed = joints[:, MIRRORED_JOINTS] * [-1, 1] if mirrored else joints
    assert describe(scale * changed + shift) == pytest.approx(describe(joints), abs=1e-3)


@given(st.integers(0, 100), st.integers(0, 100), st.sampled_from([16, 32, 64, 128]))
def test_a_crop_samples_where_its_box_says(left, top, side):
    ramp = np.uint8(np.dstack([*np.meshgrid(np.arange(256), np.arange(256)), np.zeros((256, 256))]))
    cropped = crop(ramp, Box(left + 8, top + 8, left + 8 + side, top + 8 + side), 16)
    centres = 8 + (np.arange(16) + 0.5) * side / 16 - 0.5
    assert cropped[0, :, 0] == pytest.approx(left + centres, abs=2)
    assert cropped[:, 0, 1] == pytest.approx(top + centres, abs=2)
