"""Clips a second from file to label, with the networks loaded and no cache."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import hoir
from benchmarks.common import SETS, print_header, print_row, table_of
from benchmarks.stock_xclip import StockXClip, fit_peer

CLIPS, TURNS = 120, 3

Label = Callable[[list[Path]], object]


def measure(data: Path) -> None:
    peer = StockXClip()
    print_header("set", "stock X-CLIP", "hoir", "ratio", "hoir, one clip a call", "ratio")
    for name in SETS:
        stock, together, singly = _rates(table_of(data, name), peer)
        ours = ((f"{rate:.2f}", f"{rate / stock:.2f}x") for rate in (together, singly))
        print_row(f"`{name}`", f"{stock:.2f}", *(cell for pair in ours for cell in pair))


def _rates(table: Path, peer: StockXClip) -> list[float]:
    """The contenders take turns on the same clips, so that a busy spell slows all alike."""
    segments = hoir.read_data(table)
    paths = [
        segments[i].source for i in np.random.default_rng(0).permutation(len(segments))[:CLIPS]
    ]
    with tempfile.TemporaryDirectory() as folder:
        hoir.train(table, file := Path(folder, "model.hoir"))
        together, singly = hoir.load(file, cache=False), hoir.load(file, cache=False)
    examples = {segment.label: segment.source for segment in segments}
    head = fit_peer(2 * [peer.embed(path) for path in examples.values()], 2 * list(examples))
    contenders: list[Label] = [
        lambda clips: head.predict([peer.embed(clip) for clip in clips]),
        together.predict,
        lambda clips: [singly.predict(clip) for clip in clips],
    ]
    seconds = np.zeros(len(contenders))
    for label in contenders:
        label(paths[:16])
    for turn in range(TURNS):
        for index, label in enumerate(contenders):
            started = time.perf_counter()
            label(paths[turn::TURNS])
            seconds[index] += time.perf_counter() - started
    return list(len(paths) / seconds)
