"""A timeline as a plot: a lane for each person of each recording."""

import io
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from hoir.datasets import Segment
from hoir.files import MADE_BY

MAX_LANES = 150

_STYLE = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 9}
_CLOCK_STEPS = 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600


def plot_lanes(events: Sequence[Segment], durations_s: Mapping[Path, float], kind: str) -> bytes:
    """The content of a png, svg or pdf file."""
    by_person: dict[Path, dict[str, list[Segment]]] = {s: defaultdict(list) for s in durations_s}
    for event in events:
        by_person[event.source][event.person or "anyone"].append(event)
    lanes = [
        (source, f"person {person}" if person.isdecimal() else person, own)
        for source, people in by_person.items()
        for person, own in sorted(people.items(), key=lambda item: item[0].zfill(9))
        or [("no events", [])]
    ]
    shown, labels = lanes[:MAX_LANES], sorted({str(event.label) for event in events})
    palette = matplotlib.colormaps["tab20"]
    colours = {label: palette(2 * i % 20 + i // 10 % 2) for i, label in enumerate(labels)}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        axes = (figure := Figure((10, 0.6 + 0.35 * len(shown)))).subplots()
        for row, (source, _, own) in enumerate(shown):
            axes.broken_barh([(0, durations_s[source])], (row - 0.35, 0.7), color="#edf0f3")
            bars = [(event.start_s, (event.end_s or 0) - event.start_s) for event in own]
            fills = [colours[str(event.label)] for event in own]
            axes.broken_barh(bars, (row - 0.35, 0.7), color=fills, linewidth=0.4)
        names = [f"{source.name[-40:]}, {person[:30]}" for source, person, _ in shown]
        axes.set_yticks(range(len(shown)), names)
        longest_s = max([1, *durations_s.values()])
        axes.set(xlim=(0, longest_s), ylim=(len(shown) - 0.5, -0.5), xlabel="time in the recording")
        step_s = next((s for s in _CLOCK_STEPS if longest_s / s <= 10), None)
        axes.xaxis.set_major_locator(MaxNLocator(10))
        if step_s:
            axes.set_xticks(range(0, int(longest_s) + 1, step_s))
        axes.xaxis.set_major_formatter(lambda s, _: _clock(s, has_hours=longest_s >= 3600))
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(axis="y", length=0)
        if len(shown) < len(lanes):
            axes.set_title(f"The first {len(shown)} of {len(lanes)} lanes", loc="right")
        axes.legend(
            [Patch(color=colour) for colour in colours.values()],
            [f" {label[:30]}" for label in labels],  # a first underscore would hide it
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=6,
            frameon=False,
        )
        figure.savefig(
            content := io.BytesIO(),
            format=kind.lower(),
            dpi=150,
            bbox_inches="tight",
            metadata={"Creator": MADE_BY},
        )
    return content.getvalue()


def _clock(time_s: float, has_hours: bool) -> str:
    minutes, seconds = divmod(round(time_s), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        if has_hours
        else f"{minutes}:{seconds:02}"
    )
