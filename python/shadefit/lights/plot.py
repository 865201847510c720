"""Pictures of probes."""

from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.figure import Figure

from ..plot.figures import panels, plain
from ._environments import map_directions


def plot_probe(probe: Callable[..., Any], parameter: str, values: Sequence[float]) -> Figure:
    """Each level over latitude and longitude, with its highlights compressed."""
    columns = min(len(values), 3)
    figure, all_axes = panels(columns, -(-len(values) // columns), size=(3.0, 1.8))
    images = [probe(map_directions(128), value) for value in values]
    grey = 2 * images[-1].mean() + 1e-30
    for axes in all_axes:
        axes.set_axis_off()
    for axes, value, image in zip(all_axes, values, images, strict=False):
        axes.imshow((image / (image + grey)) ** (1 / 2.2))
        axes.set_title(plain(f"{parameter} {value:.2g}"), fontsize=9)
    return figure
