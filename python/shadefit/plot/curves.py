"""Named curves and images, side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from .figures import panels

_CHANNELS = {name: f"tab:{name}" for name in ("red", "green", "blue")}


def plot_curves(x: ArrayLike, label: str, groups: Mapping[str, Mapping[str, ArrayLike]]) -> Figure:
    """A panel for each group of curves over x. A group's name labels its y axis."""
    figure, all_axes = panels(len(groups), xlabel=label)
    for axes, (title, curves) in zip(all_axes, groups.items(), strict=True):
        for name, values in curves.items():
            axes.plot(x, values, label=name, color=_CHANNELS.get(name))
        axes.set_ylabel(title)
        axes.legend(fontsize=8)
    return figure


def plot_images(
    images: Mapping[str, NDArray[Any]],
    columns: int = 3,
    over: Mapping[str, tuple[float, float]] | None = None,
    side: float = 3.0,
) -> Figure:
    """Linear RGB or grey images in [0, 1], shown with a display's gamma.

    `over` names the axes, and gives their ends: left to right, then bottom to top. Each picture
    is `side` inches wide.
    """
    figure, all_axes = panels(columns, -(-len(images) // columns), size=(side, side + 0.1))
    for axes in all_axes:
        axes.set_axis_off()
    for axes, (title, image) in zip(all_axes, images.items(), strict=False):
        shown = axes.imshow(
            np.clip(image, 0, 1) ** (1 / 2.2), "gray", vmin=0, vmax=1, aspect="auto"
        )
        if over:
            (xlabel, x), (ylabel, y) = over.items()
            shown.set_extent((*x, *y))
            axes.set(xlabel=xlabel, ylabel=ylabel)
            axes.set_axis_on()
        axes.set_title(title, fontsize=10)
    return figure
