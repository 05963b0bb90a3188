"""How quickly the app answers, in Chromium: from a key or a click to its result on the page."""

import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import hoir
from benchmarks.common import print_header, print_row, table_of
from benchmarks.joined import join
from benchmarks.pace import loop
from hoir.workspace.adding import open_project
from hoir.workspace.review import Findings, Review

_WAIT = """([selector, text]) => new Promise(function check(resolve) {
    const shows = (element) => element.textContent.includes(text) && element.checkVisibility();
    if ([...document.querySelectorAll(selector)].some(shows)) resolve();
    else setTimeout(check, 5, resolve);
})"""


def measure(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        print_header("step", "seconds", "during training")
        _large_project(data, Path(name))
        _retraining(data, Path(name))


def _large_project(data: Path, folder: Path) -> None:
    """`jhmdb` and `ucf11`, and an hour in which 2,000 made-up events are to be checked."""
    clips = [clip for name in ("jhmdb", "ucf11") for clip in hoir.read_data(table_of(data, name))]
    project, random = open_project(clips, folder / "large"), np.random.default_rng(0)
    loop(
        hoir.read_data(table_of(data, "florence"))[0].source,
        hour := project.folder / "hour.mp4",
        3600,
    )
    project.add([hour])
    events = [
        hoir.Segment(
            hour, clips[n // 2].label, 1.8 * n, 1.8 * n + 1.5, str(n % 3 + 1), confidence=sure
        )
        for n, sure in enumerate(random.random(2000).tolist())
    ]
    Review(project, hour).keep(Findings("", events, "none", (640, 480)))
    with _app(project.folder, "--no-cache") as page:
        home, left = page.url, iter(range(1999, 0, -1))
        review = f"{home}#/review/{project.id_of(hour)}"

        def visit(address: str) -> None:
            page.goto("about:blank")
            page.goto(address)

        def step(action: Callable[[], object], selector: str, text: str) -> float:
            return _seconds(page, action, selector, text)

        def steps() -> dict[str, float]:
            return {
                f"open {len(clips) + 1:,} videos": step(lambda: visit(home), ".card", ""),
                "open an hour with 2,000 events": step(lambda: visit(review), ".time", "/ 1:00"),
                "accept an event; the longest of 10": max(
                    step(lambda: page.keyboard.press("Enter"), "p", f"{next(left):,} to check")
                    for _ in range(10)
                ),
            }

        idle = steps()
        step(lambda: page.get_by_role("button", name="Retrain").click(), ".job", "Reading clips")
        for name, busy_s in steps().items():
            print_row(name, f"{idle[name]:.2f}", f"{busy_s:.2f}")


def _retraining(data: Path, folder: Path) -> None:
    clips = hoir.read_data(table := table_of(data, "florence"))
    project = open_project(table, folder / "florence")
    hoir.train(table, project.model_file)
    join(
        list(np.random.default_rng().permutation(np.array(clips))[:8]),
        day := project.folder / "day.mp4",
    )
    project.add([day])
    with _app(project.folder) as page:
        page.get_by_role("link", name="Review", exact=True).first.click()
        _seconds(page, page.get_by_role("button", name="Find events").click, "button", "Accept")
        _seconds(page, lambda: page.keyboard.press("1"), ".saved", "Saved")
        seconds = _seconds(page, page.get_by_role("button", name="Retrain").click, "p", "newer")
        print_row("retrain and test on `florence`, after a correction", f"{seconds:.1f}", "")


@contextmanager
def _app(*arguments: str | Path) -> Iterator[Page]:
    command = [sys.executable, "-m", "hoir", "serve", "--no-browser", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                (page := browser.new_page()).goto(server.stdout.readline().split()[-1])
                yield page
        finally:
            server.send_signal(signal.SIGINT)


def _seconds(page: Page, action: Callable[[], object], selector: str, text: str) -> float:
    started = time.perf_counter()
    action()
    page.evaluate(_WAIT, [selector, text])
    return time.perf_counter() - started
