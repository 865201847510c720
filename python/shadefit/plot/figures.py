"""What all plots share."""

import io
from typing import Any

from matplotlib.figure import Figure


class InlineFigure(Figure):
    """Draws itself in Jupyter whether or not pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        return png_of(self)


def panels(
    columns: int, rows: int = 1, size: tuple[float, float] = (4.0, 3.2), **axes_options: Any
) -> tuple[Figure, list[Any]]:
    """A figure with a grid of axes, each `size` inches, listed row by row."""
    figure = InlineFigure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, subplot_kw=axes_options).flat)


def panel_row(columns: int, size: tuple[float, float] = (4.4, 3.2)) -> tuple[Figure, list[Any]]:
    """Under a title, with fixed margins: a report has dozens, and layout would double their time."""
    width, height = size[0] * columns, size[1]
    figure = InlineFigure(figsize=(width, height))
    left, right, top, bottom = 0.8, 0.5, 0.65, 0.55
    margins = {
        "left": left / width,
        "right": 1 - right / width,
        "top": 1 - top / height,
        "bottom": bottom / height,
        "wspace": (left + right) / (size[0] - left - right),
    }
    return figure, list(figure.subplots(1, columns, squeeze=False, gridspec_kw=margins).flat)


def plain(text: str) -> str:
    """Users' text, kept from being read as maths."""
    return text.replace("$", r"\$")


def png_of(figure: Figure, dpi: int = 90) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=dpi, metadata={"Software": None})
    return stream.getvalue()
