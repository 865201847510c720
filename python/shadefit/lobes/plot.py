"""Pictures of lobes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._arrays import Floats
from ..plot.figures import panels, plain

_VIEW_COSINES = (0.9, 0.5, 0.15)


def _hemisphere(side: int = 160) -> Any:
    """Directions under the pixels of a picture of the hemisphere from above."""
    y, x = np.meshgrid(*[np.linspace(-1, 1, side)] * 2, indexing="ij")
    directions = np.stack([x, y, np.sqrt(np.maximum(1 - x * x - y * y, 0))], axis=-1)
    return directions / np.linalg.norm(directions, axis=-1, keepdims=True)


def show_hemisphere(axes: Any, values: Floats, title: str, top: float | None = None) -> None:
    """Values over `_hemisphere`, on a square-root scale."""
    shown = np.ma.masked_where(_hemisphere(len(values))[..., 2] == 0, np.sqrt(values.clip(0)))
    axes.imshow(
        shown, "magma", origin="lower", extent=(-1, 1, -1, 1), vmin=0, vmax=top and top**0.5
    )
    axes.set(xlabel="l.x", ylabel="l.y", xticks=(-1, 0, 1), yticks=(-1, 0, 1))
    axes.set_title(plain(title), fontsize=9)


def plot_lobe(f: Callable[..., Any], parameters: Mapping[str, tuple[float, float]]) -> Figure:
    """f cos from above, for three views from +x and the middle of each parameter's range."""
    figure, all_axes = panels(len(_VIEW_COSINES), size=(2.6, 2.8))
    middle = {name: (low + high) / 2 for name, (low, high) in parameters.items()}
    light = _hemisphere()
    for axes, cosine in zip(all_axes, _VIEW_COSINES, strict=True):
        values = np.atleast_3d(f(light, [np.sqrt(1 - cosine**2), 0, cosine], *middle.values()))
        show_hemisphere(axes, values.mean(axis=-1) * light[..., 2], f"f cos at n.v = {cosine}")
    figure.suptitle(plain(", ".join(f"{k} = {x:.3g}" for k, x in middle.items())), fontsize=9)
    return figure


def plot_faults(faults: Mapping[str, tuple[Mapping[str, Floats], Floats]]) -> Figure:
    """The points that were tried, in grey, and the faulty ones coloured by their size."""
    figure, all_axes = panels(len(faults), size=(3.2, 2.8))
    for axes, (kind, (points, sizes)) in zip(all_axes, faults.items(), strict=True):
        parameters = list(points)[2:]
        label = parameters[0] if parameters and kind == "energy_gain" else "n.l"
        x, y = points["v"][:, 2], points.get(label, points["l"][:, 2])
        axes.scatter(x[-2048:], y[-2048:], 2, "0.85")
        if len(worst := np.argsort(sizes)[len(sizes) - np.count_nonzero(sizes) :]):
            worst = worst[:: -1 - len(worst) // 4096][::-1]
            figure.colorbar(axes.scatter(x[worst], y[worst], 5, sizes[worst], cmap="plasma"))
        title = kind.replace("_", " ") + ("" if len(worst) else ": none")
        axes.set(xlabel="n.v", ylabel=plain(label), title=title)
    return figure


def plot_ltc(
    f: Callable[..., Any],
    parameters: Mapping[str, tuple[float, float]],
    inverse: Callable[..., Any],
    terms: Callable[..., Any],
) -> Figure:
    """As `plot_lobe`, over a row of the fitted cosines on the same scale."""
    figure, all_axes = panels(len(_VIEW_COSINES), 2, size=(2.5, 2.5))
    middle = [(low + high) / 2 for low, high in parameters.values()]
    light = _hemisphere()
    for index, cosine in enumerate(_VIEW_COSINES):
        truth = f(light, [np.sqrt(1 - cosine**2), 0, cosine], *middle) * light[..., 2]
        matrix = inverse(cosine, *middle)
        o = light @ matrix.T
        density = o[..., 2] * abs(np.linalg.det(matrix)) / (np.pi * np.vecdot(o, o) ** 2)
        rows = {f"f cos at n.v = {cosine}": truth, "LTC": terms(cosine, *middle)[0] * density}
        for axes, (title, values) in zip(all_axes[index::3], rows.items(), strict=True):
            show_hemisphere(axes, values, title, truth.max())
    return figure
