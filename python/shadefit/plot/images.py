"""Pictures side by side."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from .._arrays import Floats
from .figures import panels


def show_images(
    images: Mapping[str, Floats], columns: int = 0, side: float = 2.6, **options: Any
) -> Figure:
    """Titled pictures in a grid. The options go to imshow."""
    columns = columns or len(images)
    figure, axes = panels(columns, -(-len(images) // columns), size=(side, side + 0.2))
    for each in axes:
        each.set_axis_off()
    for each, (title, image) in zip(axes, images.items(), strict=False):
        each.imshow(image, interpolation="nearest", **options)
        each.set_title(title, fontsize=9)
    return figure
