"""Clips a second from file to label, with the networks loaded and no cache."""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import hoir
from benchmarks.common import LEAN, SETS, print_header, print_row, table_of
from benchmarks.stock_xclip import FRAMES, StockXClip, decoded, fit_peer, views_of
from hoir.extraction.threads import one_thread_each
from hoir.networks.language import Language
from hoir.recipe import Settings

CLIPS, TURNS = 120, 3

Label = Callable[[list[Path]], object]


def measure(data: Path) -> None:
    peer = StockXClip()
    print_header(
        *("set", "stock X-CLIP", "hoir", "one clip a call", "lean settings"),
        "X-CLIP on hoir's runtime",
    )
    for name in SETS:
        stock, *others = _rates(table_of(data, name), peer)
        print_row(f"`{name}`", f"{stock:.2f}", *(f"{r:.2f} ({r / stock:.2f}×)" for r in others))  # noqa: RUF001


def _rates(table: Path, peer: StockXClip) -> list[float]:
    """The contenders take turns on the same clips, so that a busy spell slows all alike."""
    segments = hoir.read_data(table)
    paths = [
        segments[i].source for i in np.random.default_rng(0).permutation(len(segments))[:CLIPS]
    ]
    together, singly, lean = (_uncached(table, settings) for settings in ({}, {}, LEAN))
    examples = {segment.label: segment.source for segment in segments}
    head = fit_peer(2 * [peer.embed(path) for path in examples.values()], 2 * list(examples))
    on_our_runtime = _on_the_runtime_of(together)
    contenders: list[Label] = [
        lambda clips: head.predict([peer.embed(clip) for clip in clips]),
        together.predict,
        lambda clips: [singly.predict(clip) for clip in clips],
        lean.predict,
        lambda clips: head.predict(on_our_runtime(clips)),
    ]
    seconds = np.zeros(len(contenders))
    for label in contenders:
        label(paths[:8])
    for turn in range(TURNS):
        for index, label in enumerate(contenders):
            started = time.perf_counter()
            label(paths[turn::TURNS])
            seconds[index] += time.perf_counter() - started
    return list(len(paths) / seconds)


def _uncached(table: Path, settings: Settings) -> hoir.Recognizer:
    with tempfile.TemporaryDirectory() as folder:
        hoir.train(table, file := Path(folder, "model.hoir"), settings=settings)
        return hoir.load(file, cache=False)


def _on_the_runtime_of(model: hoir.Recognizer) -> Callable[[list[Path]], NDArray[np.float32]]:
    """The peer's frames and network, with hoir's conversion, precision and clip on each core."""
    network = model.extractor.parts.networks["appearance"]
    language, is_first = Language(network.weights), (np.arange(FRAMES) == 0).astype(np.uint8)

    def embed(clips: list[Path]) -> NDArray[np.float32]:
        with ThreadPoolExecutor(model.extractor.workers) as pool, one_thread_each():
            tokens = pool.map(lambda clip: network(views_of(decoded(clip)), is_first)[0], clips)
            return language.clips(np.array(list(tokens)))

    return embed
