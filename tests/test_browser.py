"""The app's whole loop, in Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from test_video import numbered, write

import hoir
from hoir.workspace.project import Project

ODD = "<img src=x> swing"


@pytest.fixture
def app(serving, tmp_path):
    return serving(Project.open(tmp_path / "project"))


@pytest.fixture
def page(app):
    """It must meet no fault in a script, and ask nothing of another address."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        context, faults = playwright.chromium.launch(executable_path=chromium).new_context(), []
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda r: r.url.startswith(app.address) or faults.append(r.url))
        (page := context.new_page()).goto(app.address)
        yield page
        context.close()
    assert not faults


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def enter(page, name, text):
    page.get_by_label(name).fill(text)
    press(page, "Enter")


def drop(page, file):
    script = """([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [file.name, list(file.read_bytes())])


def test_add_label_train_review_correct_and_export(page, app, table, recording, tmp_path):
    project, clips = app.desk.project, hoir.read_data(table)
    clips = [clip for clip in clips if clip.label in ("drink", "swing_bat")]
    (folder := tmp_path / "clips").mkdir()
    for number, clip in enumerate(clips):
        shutil.copy(clip.source, folder / f"{number}.mp4")
    expect(page.get_by_text("No videos yet")).to_be_visible()
    enter(page, "Folder", str(folder))
    expect(page.locator(".card")).to_have_count(6)
    drop(page, recording)
    expect(page.locator(".card")).to_have_count(7)

    click(page, "Label", "link")
    for count, name in enumerate(("drink", ODD), 1):
        enter(page, "New class", name)
        expect(page.locator(".class")).to_have_count(count)
    for number, clip in enumerate(clips):
        expect(page.locator(".picker option:checked")).to_have_text(f"{number}.mp4")
        expect(page.locator(".stage + .row .time")).to_contain_text("/")
        enter(page, "Subject", clip.subject)
        press(page, "1" if clip.label == "drink" else "2")
        expect(page.locator(".item")).to_have_count(1)
        press(page, "n")
    assert [(s.label, s.subject) for s in hoir.read_data(project.tables.labels_file)] == [
        (clip.label.replace("swing_bat", ODD), clip.subject) for clip in clips
    ]

    click(page, "Train", "link")
    click(page, "Train")
    click(page, "Cancel")
    expect(page.get_by_text("Cancelled")).to_be_visible()
    click(page, "Train")
    expect(page.get_by_text("right on unseen people")).to_contain_text("100%")
    click(page, f"{ODD} taken for {ODD}: 3")
    expect(page.locator(".card b")).to_have_text(["3.mp4", "4.mp4", "5.mp4"])
    assert not page.locator("img[src=x]").count()

    click(page, "Review", "link")
    click(page, "Find events")
    expect(page.get_by_text("2 events, 2 to check")).to_be_visible()
    sure = [int(text.strip("%")) for text in page.locator(".item :last-child").all_inner_texts()]
    assert sure == sorted(sure)
    expect(page.locator(".cues")).to_contain_text("Scene")
    is_drawn = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    figures = page.locator(".figures")
    assert any(page.wait_for_timeout(20) or figures.evaluate(is_drawn) for _ in range(500))
    box = page.locator(".track").bounding_box()
    page.mouse.click(box["x"] + box["width"] * 7.02 / 9, box["y"] + 40)
    expect(page.locator(".stage + .row .time")).to_contain_text("0:07.00")
    press(page, "o")
    expect(page.get_by_text("Your label")).to_be_visible()
    press(page, "Enter", "Delete")
    expect(page.get_by_text("all checked")).to_be_visible()
    trimmed, deleted = project.labels[-2:]
    assert (trimmed.label, round(trimmed.end_s, 2), deleted.label) == (ODD, 7.08, "")
    press(page, "Control+z")
    expect(page.get_by_text("1 to check")).to_be_visible()
    press(page, "n", "2")
    expect(page.get_by_text("all checked")).to_be_visible()
    assert project.labels[-1].label == ODD
    press(page, "Control+z")
    expect(page.get_by_text("1 to check")).to_be_visible()
    press(page, "n", "Enter")
    expect(page.get_by_text("all checked")).to_be_visible()
    click(page, "Retrain")
    expect(page.get_by_text("The model is newer")).to_be_visible()
    assert hoir.load(project.model_file).clips == 8

    click(page, "Export", "link")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    events = hoir.read_data(Path(shutil.copy(download.value.path(), tmp_path / "events.csv")))
    assert [(event.label, event.confidence) for event in events] == [("drink", None), (ODD, None)]


def test_keys_mark_the_frames_on_show_and_two_tabs_agree(page, app, tmp_path):
    times_ms = [3000 + 100 * index + 37 * (index % 3) for index in range(20)]
    drop(page, write(tmp_path / "uneven.mkv", list(map(numbered, range(20))), "ffv1", times_ms))
    page.locator(".card a").first.click()
    enter(page, "New class", "wave")
    expect(page.locator(".class")).to_have_count(1)
    expect(page.locator(".stage + .row .time")).to_contain_text("/")
    shows = """number => {
        const [video, canvas] = [document.querySelector("video"), new OffscreenCanvas(96, 32)];
        const context = canvas.getContext("2d");
        context.drawImage(video, 0, 0);
        const bit = (index) => context.getImageData(4 + 8 * index, 16, 1, 1).data[0] > 127;
        return !video.seeking && [0, 1, 2, 3, 4].every((i) => bit(i) === Boolean(number >> i & 1));
    }"""
    for frame in range(1, 9):
        press(page, "ArrowRight", *{4: "i", 8: "o"}.get(frame, ""))
        assert any(page.wait_for_timeout(20) or page.evaluate(shows, frame) for _ in range(500))
    (other := page.context.new_page()).goto(page.url)
    expect(other.locator(".stage + .row .time")).to_contain_text("/")
    press(page, "1")
    press(other, "i", "ArrowRight", "1")
    for tab in (page, other):
        expect(tab.locator(".item")).to_have_count(2)
    press(other, "Control+z")
    expect(page.locator(".item")).to_have_count(1)
    (kept,) = app.desk.project.labels
    assert (kept.start_s, kept.end_s) == (0.437, 0.9)
