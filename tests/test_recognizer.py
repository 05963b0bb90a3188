import shutil
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import hoir
from hoir import InputError, Segment, UsageError
from hoir.demo.scenes import ACTIONS, RATE_HZ, draw_scene
from hoir.networks.weights import PACKAGED_BODY
from hoir.recipe.parts import Parts
from hoir.video import open_video
from hoir.video.frame import resize
from hoir.video.writer import write_video
from hoir.workspace.project import Project
from hoir.workspace.review import Review


@pytest.fixture
def windows(monkeypatch):
    """Grows by one for each clip whose video work is done."""
    calls, window = [], Parts.window
    monkeypatch.setattr(Parts, "window", lambda *arguments: calls.append(1) or window(*arguments))
    return calls


def test_an_unseen_subject_is_labelled(model, stranger):
    prediction = model.predict(stranger)
    assert (prediction.label, prediction.best_guess, prediction.people) == (
        "swing_bat",
        "swing_bat",
        1,
    )
    assert list(prediction.scores) == model.classes == sorted(ACTIONS)
    assert sum(prediction.scores.values()) == pytest.approx(1)
    assert prediction.confidence == max(prediction.scores.values())


def test_one_clip_a_class_and_labels_of_the_users_own_type(table, stranger, tmp_path):
    segments = [replace(s, label=10 + i) for i, s in enumerate(hoir.read_data(table)[::3])]
    hoir.train(segments, tmp_path / "m")
    assert hoir.load(tmp_path / "m").predict(stranger).label == 13


def test_a_piece_of_a_recording_and_a_folder_of_images_are_clips(model, tmp_path):
    first, second = (draw_scene(action, 1, take=5).pictures for action in ("swing_bat", "read"))
    write_video(joined := tmp_path / "joined.mp4", first + second, RATE_HZ)
    for index, picture in enumerate(second):
        cv2.imwrite(str(tmp_path / f"{index}.png"), picture[..., ::-1])
    clips = [Segment(joined, end_s=2), Segment(joined, start_s=2), tmp_path]
    assert [p.label for p in model.predict(clips)] == ["swing_bat", "read", "read"]


def test_an_empty_room_gets_no_label_unless_it_was_taught(model, table, empty_room):
    prediction = model.predict(empty_room)
    assert (prediction.label, prediction.people) == (None, 0)
    assert prediction.best_guess in model.classes
    taught = hoir.train([*hoir.read_data(table), Segment(empty_room, "empty")])
    assert taught.predict(empty_room).label == "empty"


def test_saving_keeps_the_answers_exactly(table, model, stranger):
    assert hoir.train(table).predict(stranger) == model.predict(stranger)


def test_another_precision_and_one_worker_give_the_same_answer(model, model_file, stranger):
    other = hoir.load(model_file, precision="fp32", workers=1).predict(stranger)
    assert other.scores == pytest.approx(model.predict(stranger).scores, abs=0.05)


def test_a_model_carries_its_body_network(table, stranger, tmp_path):
    shutil.copy(PACKAGED_BODY, body := tmp_path / "body.safetensors")
    trained = hoir.train(table, tmp_path / "m", settings={"networks.body": body})
    body.unlink()
    assert hoir.load(tmp_path / "m").predict(stranger) == trained.predict(stranger)


def test_a_model_refuses_other_networks_and_settings(model_file, tmp_path):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="trained with other appearance weights"):
        hoir.load(model_file, settings={"networks.appearance": tmp_path})
    with pytest.raises(UsageError, match="keeps its recipe"):
        hoir.load(model_file, settings={"video.frames": 3})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[: len(content) // 2], "damaged or cut off"),
        (lambda content: content[:-9] + bytes([content[-9] ^ 1]) + content[-8:], "damaged"),
        (lambda content: content.replace(b"swing_bat", b"swing_cat"), "damaged"),
        (lambda content: content.replace(b'"hoir_format":"3"', b'"hoir_format":"4"'), "newer hoir"),
        (lambda _: b"\x80\x04a pickle", "not a hoir model"),
        (lambda _: PACKAGED_BODY.read_bytes(), "not a hoir model"),
    ],
)
def test_a_spoilt_model_file_is_refused(model_file, tmp_path, spoil, message):
    (file := tmp_path / "spoilt").write_bytes(spoil(model_file.read_bytes()))
    with pytest.raises(InputError, match=f"spoilt: .*{message}"):
        hoir.load(file)


def test_a_model_is_plain_safetensors(model_file, tmp_path, stranger, model):
    with safe_open(model_file, "np") as file:
        save_file(load_file(model_file), tmp_path / "copy", file.metadata())
    assert hoir.load(tmp_path / "copy").predict(stranger) == model.predict(stranger)


def test_a_failed_save_leaves_the_earlier_model(model, model_file, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    shutil.copy(model_file, file := tmp_path / "m.hoir")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=r"No space.*m\.hoir"):
        model.save(file)
    assert [p.read_bytes() == model_file.read_bytes() for p in tmp_path.iterdir()] == [True]


def test_a_model_never_replaces_another_kind_of_file(table):
    with pytest.raises(InputError, match="not replaced"):
        hoir.train(table, table)


def test_cache_follows_content_and_settings(model, model_file, table, stranger, tmp_path, windows):
    expected = model.predict(stranger)
    windows.clear()
    assert model.predict(shutil.copy(stranger, tmp_path / "a.mp4")).scores == expected.scores
    hoir.train(table, settings={"classifier.freedom": 1, "cues": "points,body"})
    assert not windows
    write_video(tmp_path / "a.mp4", draw_scene("read", 2, take=9).pictures, RATE_HZ)
    assert model.predict(tmp_path / "a.mp4").label == "read"
    assert hoir.load(model_file, cache=False).predict(stranger).scores == pytest.approx(
        expected.scores, abs=0.02
    )
    hoir.train(hoir.read_data(table)[2:4], settings={"video.frames": 5})
    assert len(windows) == 1 + 1 + 2


def test_an_interrupted_run_resumes_and_a_damaged_entry_is_made_again(table, cache, windows):
    def interrupt(steps, description, _total):
        for count, step in enumerate(steps):
            if description == "Reading clips" and count == 3:
                raise KeyboardInterrupt
            yield step

    options = {"settings": {"video.frames": 3, "cues": "points"}, "workers": 1}
    before = set(cache.glob("cues/*/*"))
    with pytest.raises(KeyboardInterrupt):
        hoir.train(table, progress=interrupt, **options)
    assert 4 <= len(windows) < 12
    weights = hoir.train(table, **options).cue_weights
    assert len(windows) == 12
    entry = min(set(cache.glob("cues/*/*")) - before)
    entry.write_bytes(entry.read_bytes()[:-40])
    assert (hoir.train(table, **options).cue_weights, len(windows)) == (weights, 13)


def test_every_unreadable_clip_is_named_before_the_long_work(table, tmp_path, windows):
    (tmp_path / "junk.mp4").write_bytes(np.random.default_rng(0).bytes(999))
    segments = [
        *hoir.read_data(table),
        *(Segment(tmp_path / n, "read") for n in ("junk.mp4", "gone.mp4")),
    ]
    with pytest.raises(InputError, match=r"(?s)junk\.mp4.*gone\.mp4.*--skip-unreadable"):
        hoir.train(segments, cache=False)
    assert not windows


def test_one_class_or_one_clip_under_two_labels_is_refused(table, tmp_path):
    segments = hoir.read_data(table)
    with pytest.raises(InputError, match="two classes or more, and has only 'drink'"):
        hoir.train(segments[:2])
    copy = shutil.copy(segments[0].source, tmp_path / "copy.mp4")
    with pytest.raises(InputError, match="same clip, labelled 'drink' and 'read'"):
        hoir.train([*segments, Segment(copy, "read")])


def copy_of(clip, file, change=lambda picture: picture, repeats=1, codec="h264", turns=0):
    pictures = [
        change(frame.picture) for frame in open_video(clip).frames() for _ in range(repeats)
    ]
    with av.open(str(file), "w") as container:
        stream = container.add_stream(codec, repeats * RATE_HZ)
        stream.cctx.height, stream.cctx.width = np.rot90(pictures[0], -turns).shape[:2]
        if turns:
            stream.set_display_rotation(90 * turns)
        for picture in pictures:
            stored = np.ascontiguousarray(np.rot90(picture, -turns))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(stored, "rgb24")))
        container.mux(stream.encode())
    return file


def test_a_clip_keeps_its_label_in_any_form(model, stranger, tmp_path):
    copies = [
        copy_of(stranger, tmp_path / "turned.MOV", turns=1),
        copy_of(stranger, tmp_path / "other.avi", codec="mpeg4"),
        copy_of(stranger, tmp_path / "quick ü 動.mkv", repeats=5),
        copy_of(stranger, tmp_path / "dim.mp4", lambda picture: picture // 4),
        copy_of(stranger, tmp_path / "mirrored.ts", lambda picture: picture[:, ::-1]),
    ]
    still = copy_of(stranger, tmp_path / "4k.mp4", lambda picture: resize(picture, 3840, 2880))
    assert {found.best_guess for found in model.predict([*copies, still])} == {"swing_bat"}


def test_a_place_says_which_of_two_people_is_meant(model, tmp_path):
    scenes = (
        draw_scene(action, subject).pictures for action, subject in (("drink", 1), ("swing_bat", 2))
    )
    write_video(pair := tmp_path / "pair.mp4", map(np.hstack, zip(*scenes, strict=True)), RATE_HZ)
    (table := tmp_path / "pair.csv").write_text(
        "path,label,person,actor_x,actor_y\npair.mp4,drink,1,0.25,0.5\npair.mp4,swing_bat,2,0.75,0.5"
    )
    segments = hoir.read_data(table)
    assert [found.best_guess for found in model.predict(segments)] == ["drink", "swing_bat"]
    assert hoir.train(table).clips == 2
    review = Review(Project.open(tmp_path / "project"), pair)
    review.find(model)
    places = (review.with_place(hoir.Segment(pair, "x", 0, 2, person)) for person in "12")
    assert sorted(label.actor_x for label in places) == pytest.approx([0.25, 0.75], abs=0.12)


def test_without_a_tokenizer_the_names_are_left_out(parts, table, tmp_path):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).symlink_to(parts.weights["appearance"].file.with_name(name))
    renamed = [replace(s, label=f"{s.label} " * 99) for s in hoir.read_data(table)]
    with pytest.warns(hoir.InputWarning, match="class names are not used"):
        assert not hoir.train(
            renamed, settings={"networks.appearance": tmp_path}
        ).judge.classifier.names_
    assert hoir.train(renamed).judge.classifier.names_
