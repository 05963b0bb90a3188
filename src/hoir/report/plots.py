"""The report's plots, as SVG whose text stays text, so that the browser draws any script."""

import io
import warnings

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hoir.evaluation import Evaluation
from hoir.experiments import Experiments
from hoir.experiments.embedding import Embedding

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "hoir",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_BLUE, _GREY = "#2b6cb0", "#718096"
_MAX_NAMED = 40  # more classes or subjects than this would not be legible


def plots(result: Experiments) -> dict[str, bytes]:
    """SVG files by name."""
    # Matplotlib warns of letters that its own fonts lack, though it only measures them.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        figures = {"embedding": _embedding(result.embedding)} if result.embedding else {}
        if evaluation := result.accuracy:
            figures |= {
                "confusion": _confusion(evaluation),
                "calibration": _calibration(evaluation),
            }
            if evaluation.per_subject:
                figures["subjects"] = _subjects(evaluation)
        return {name: _svg(figure) for name, figure in figures.items()}


def _svg(figure: Figure) -> bytes:
    figure.savefig(
        content := io.BytesIO(), format="svg", bbox_inches="tight", metadata={"Date": None}
    )
    return content.getvalue()


def _short(names: list[str]) -> list[str]:
    return [name if len(name) <= 28 else name[:27] + "…" for name in map(str, names)]


def _confusion(evaluation: Evaluation) -> Figure:
    counts = np.array(evaluation.confusion)
    shares = counts / counts.sum(1, keepdims=True).clip(min=1)
    side = min(2.4 + 0.28 * len(counts), 12)
    axes = (figure := Figure((side, side))).subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.set(xlabel="Predicted class", ylabel="True class")
    axes.spines[:].set_visible(True)
    if len(counts) <= _MAX_NAMED:
        names, places = _short(evaluation.classes), range(len(counts))
        axes.set_xticks(places, names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(places, names)
        for row, column in np.argwhere(counts):
            ink = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", color=ink)
    return figure


def _subjects(evaluation: Evaluation) -> Figure:
    accuracies = evaluation.per_subject
    is_few = len(accuracies) <= _MAX_NAMED
    axes = (figure := Figure((4.2, max(0.24 * len(accuracies), 3) if is_few else 3))).subplots()
    if is_few:
        axes.barh(range(len(accuracies)), list(accuracies.values()), 0.65, color=_BLUE)
        axes.set_yticks(range(len(accuracies)), _short(list(accuracies)))
        axes.invert_yaxis()
    else:
        axes.hist(list(accuracies.values()), 10, range=(0, 1), color=_BLUE, rwidth=0.9)
        axes.set_ylabel("Subjects")
    axes.set(xlim=(0, 1), xlabel="Accuracy")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _calibration(evaluation: Evaluation) -> Figure:
    outcomes = np.array(sorted((t.confidence, t.is_correct) for t in evaluation.trials))
    bins = np.array_split(outcomes, np.clip(len(outcomes) // 20, 1, 10))
    axes = (figure := Figure((3.4, 3))).subplots()
    axes.plot([0, 1], [0, 1], "--", color=_GREY, linewidth=1)
    axes.plot(*np.transpose([rows.mean(0) for rows in bins]), "o-", color=_BLUE, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Confidence", ylabel="Accuracy")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return figure


def _embedding(embedding: Embedding) -> Figure:
    axes = (figure := Figure((6.5, 4.8))).subplots()
    x, y, unseen = np.array(embedding.x), np.array(embedding.y), np.array(embedding.unseen)
    classes, codes = np.unique(embedding.labels, return_inverse=True)
    palette = matplotlib.colormaps["tab10" if len(classes) <= 10 else "tab20"]
    dots = []
    for code in range(len(classes)):
        colour = palette(code % palette.N)
        trained, tested = (codes == code) & ~unseen, (codes == code) & unseen
        dots.append(axes.scatter(x[trained], y[trained], s=9, color=colour, linewidths=0))
        axes.scatter(x[tested], y[tested], s=22, color=colour, marker="x", zorder=3)
    if len(classes) <= _MAX_NAMED:
        names = _short(classes.tolist())
        axes.legend(
            dots, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, markerscale=2
        )
    name = {"isomap": "Isomap", "lle": "LLE"}[embedding.method]
    axes.set(xlabel=f"{name} 1", ylabel=f"{name} 2")
    return figure
