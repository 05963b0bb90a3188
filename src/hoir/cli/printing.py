"""Results as text for a terminal."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hoir import Evaluation, Experiments, Inspection, Prediction, Recognizer, Timeline
    from hoir.demo.run import Demo

_MAX_SUBJECTS = 20


def _table(header: list[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns at their full width, whatever the terminal's, with users' text taken as it is."""
    from rich.cells import cell_len

    lines = [header, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    print()
    for first, *rest in lines:
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        print(first + " " * (widths[0] - cell_len(first)), *cells, sep="  ")


def _shares(shares: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {share:.0%}" for name, share in shares.items())


def trained(model: Recognizer, path: Path) -> None:
    print(f"Trained on {model.clips} clips of: {', '.join(model.classes)}.")
    print(f"Weight of each cue: {_shares(model.cue_weights)}.")
    print(f"Saved {path}")


def evaluation(result: Evaluation, report: Path | None) -> None:
    low, high = result.interval
    print(f"Accuracy {result.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})")
    skipped = f", {result.skipped} skipped" if result.skipped else ""
    print(f"{result.clips} clips{skipped}; {result.split}.")
    if result.caveat:
        print(result.caveat)
    print(f"Refused as none of the classes: {result.refused:.1%} of the tests.")
    if result.background_refused is not None:
        print(f"Rightly refused: {result.background_refused:.1%} of the background's stretches.")
    if events := result.events:
        print(
            f"As timelines: frame accuracy {events.frame_accuracy:.1%}, event F1 {events.f1:.2f} "
            f"({events.matched} of {events.labelled} events found, "
            f"{events.found - events.matched} false)."
        )
    if result.clips_with_nobody:
        print(f"Nobody was found in {result.clips_with_nobody} of the clips.")
    _table(
        ["Class", "Clips", "Precision", "Recall", "Specificity", "F1"],
        (
            [name, s.clips, *(f"{x:.1%}" for x in (s.precision, s.recall, s.specificity, s.f1))]
            for name, s in result.per_class.items()
        ),
    )
    numbers = [str(number) for number in range(1, len(result.classes) + 1)]
    rows = zip(numbers, result.classes, result.confusion, strict=True)
    _table(
        ["True \\ predicted", *numbers],
        (
            [f"{n:>{len(numbers[-1])}} {name}", *(c or "." for c in counts)]
            for n, name, counts in rows
        ),
    )
    if len(result.per_subject) > _MAX_SUBJECTS:
        print("\n--json and --report give each subject's accuracy.")
    elif result.per_subject:
        _table(["Subject", "Accuracy"], ([n, f"{a:.1%}"] for n, a in result.per_subject.items()))
    print(f"\nWeight of each cue: {_shares(result.cue_weights)}.")
    _report(report)


def experiments(result: Experiments, report: Path | None) -> None:
    from hoir.experiments.tables import tables

    if result.accuracy:
        evaluation(result.accuracy, None)
    for table in tables(result):
        print(f"\n{table.title}. {table.note}")
        _table(table.header, table.rows)
    if result.embedding:
        print(
            f"\nIn the embedding, {result.embedding.neighbour_accuracy:.1%} of unseen frames lie "
            "nearest to a frame of their own class. The report plots it."
        )
    for name, cause in result.not_run.items():
        print(f"\nThe experiment {name} was not run, as {cause}.")
    _report(report)


def _report(folder: Path | None) -> None:
    from hoir.api import report_file

    if folder:
        print(f"Report: {report_file(folder)}")


def predictions(results: list[Prediction]) -> None:
    for result in results:
        guess = f"{result.best_guess} ({result.confidence:.0%})"
        answer = guess if result.label is not None else f"none; best guess {guess}"
        print(f"{result.path}: {answer}" + ("" if result.people else "; nobody is in view"))


def timeline(result: Timeline, *, with_events: bool) -> None:
    has_several = len(result.durations_s) > 1
    recordings = f" in {len(result.durations_s)} recordings" * has_several
    events = f"{len(result)} event{'s' * (len(result) != 1)}"
    print(f"{events}{recordings}, from {sum(result.durations_s.values()):.1f} s of video.")
    if result.events and with_events:
        _table(
            ["Source", "Start, s", "End, s", "Person", "Label", "Object", "Confidence"],
            (
                [
                    *(e.source, f"{e.start_s:.2f}", f"{e.end_s:.2f}"),
                    *(e.person, e.label, e.object or "", f"{e.confidence:.0%}"),
                ]
                for e in result
            ),
        )
    if result.events:
        _table(
            ["Person", "Label", "Count", "Total, s", "Mean, s", "First, s", *["In"] * has_several],
            (
                [
                    *(t.person, t.label, t.count),
                    *(f"{s:.1f}" for s in (t.total_s, t.mean_s, t.first_s)),
                    *[t.first_source] * has_several,
                ]
                for t in result.summary()
            ),
        )


def inspection(result: Inspection, out: Path | None) -> None:
    frames = f"{result.frames} frame{'s' * (result.frames != 1)}"
    print(f"{frames} of {result.width}x{result.height}, {result.duration_s:.2f} s.")
    print(
        f"Most people in view at once: {result.people}." if result.people else "Nobody is in view."
    )
    for track in result.tracks:
        role = ", who acts" if track.acts else ""
        objects = _shares({name: count / track.frames for name, count in track.objects.items()})
        using = f"; using {objects} of the time" if objects else ""
        print(f"Person {track.number}{role}: {track.start_s:.2f} to {track.end_s:.2f} s{using}.")
    if out:
        print(f"Pictures, masks and body points: {out}")


def demo(result: Demo) -> None:
    print()
    evaluation(result.evaluation, result.report.parent)
    clip = result.evaluation.trials[0].segment.source
    print("\nLabel a clip with the demo's model:")
    print("   ", shlex.join(["hoir", "predict", result.model.as_posix(), clip.as_posix()]))
    print(
        "Now your own clips. Put them in a folder for each class, such as my-clips/drinking, then:"
    )
    print("    hoir train my-clips -o my-model.hoir")


def cache(folder: str, sizes: dict[str, int], limit: int) -> None:
    print(folder)
    for kind, size in sizes.items():
        print(f"  {kind:<10}{size / 1e6:>10,.1f} MB")
    print(f"Besides the networks it keeps {limit / 1e9:g} GB at most; HOIR_CACHE_GB changes that.")
