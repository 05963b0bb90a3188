"""What the figures of the stages and of the descriptors share."""

import io

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from hoir.cues.sequence import Window, spread_steps
from hoir.people.box import Box
from hoir.people.track import Pose
from hoir.video import Frame

EXAMPLES = 4


def panels(
    rows: int, columns: int, height: float = 2.6, width: float = 3.2
) -> tuple[Figure, list[Axes]]:
    """A figure and its panels, row by row."""
    figure = Figure((width * columns, height * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def show(
    axes: Axes, picture: ArrayLike, title: str, region: Box | None = None, **style: object
) -> None:
    """With a `region`, what is drawn on top is in the frame's pixels."""
    extent = region and (region.left, region.right, region.bottom, region.top)
    axes.imshow(picture, extent=extent, **{"cmap": "gray", **style})  # type: ignore[arg-type]
    axes.set(xticks=[], yticks=[], autoscale_on=False)
    axes.set_title(title, fontsize=10)


def examples(window: Window) -> list[tuple[Frame, Pose]]:
    """A few evenly spaced frames that show the person."""
    shown = window.shown()
    return [shown[step] for step in spread_steps(len(shown), min(EXAMPLES, len(shown)))]


def jpeg(figure: Figure) -> bytes:
    figure.savefig(content := io.BytesIO(), format="jpg", dpi=100, pil_kwargs={"quality": 90})
    return content.getvalue()
