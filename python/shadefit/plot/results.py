"""Fits and LUTs."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._arrays import Columns
from .figures import panel_row, plain

_CHANNEL_COLOURS = ("tab:red", "tab:green", "tab:blue", "tab:gray")


def _colours(count: int) -> tuple[str, ...]:
    return ("tab:blue",) if count == 1 else _CHANNEL_COLOURS[:count]


def _draw_field(axes: Any, x: Any, y: Any, values: Any, **style: Any) -> None:
    side = round(len(values) ** 0.5)
    is_grid = side * side == len(values) and np.all(x.reshape(side, side) == x[::side, None])
    if is_grid:
        grids = (column.reshape(side, side) for column in (x, y, values))
        image = axes.pcolormesh(*grids, shading="gouraud", **style)
    else:
        image = axes.scatter(x, y, c=values, s=12, **style)
    axes.figure.colorbar(image, ax=axes)


def plot_fit(
    x: Columns, target: Any, fitted: Any, names: list[str], relative: bool, title: str
) -> Figure:
    """Curves for one input, maps for two, and scatter plots for more."""
    error = (fitted - target) / (np.abs(target) if relative else 1)
    names = [plain(name) for name in names]
    figure, (left, right) = panel_row(2)
    # Fibres that stand upright, say, leave a two-input fit with a domain of no area.
    is_curve = len(x) == 1 or (len(x) == 2 and np.allclose(x[0], x[1]))
    if is_curve:
        order = np.argsort(x[0])
        is_sparse = len(order) <= 40
        style = "o" if is_sparse else "-"
        for k, colour in enumerate(_colours(target.shape[1])):
            left.plot(x[0][order], target[order, k], style, color=colour, lw=4, alpha=0.3)
            left.plot(x[0][order], fitted[order, k], color=colour, lw=1)
            right.plot(x[0][order], error[order, k], style, color=colour)
        left.set(xlabel=names[0], title=f"target ({'dots' if is_sparse else 'wide'}) and fit")
        right.set(xlabel=names[0])
    elif len(x) == 2:
        worst = np.take_along_axis(error, np.abs(error).argmax(axis=1)[:, None], axis=1)[:, 0]
        limit = max(np.abs(worst).max(), 1e-16)
        _draw_field(left, x[0], x[1], target[:, 0])
        _draw_field(right, x[0], x[1], worst, cmap="RdBu_r", vmin=-limit, vmax=limit)
        left.set(xlabel=names[0], ylabel=names[1])
        left.set_title("target" if target.shape[1] == 1 else "target, first output")
        right.set(xlabel=names[0], ylabel=names[1])
    else:
        left.scatter(target, fitted, s=3)
        right.scatter(target, error, s=3)
        left.set(xlabel="target", ylabel="fit")
        right.set(xlabel="target")
    right.set_title("relative error" if relative else "error")
    figure.suptitle(plain(title))
    return figure


def _filtered(x: Any, rows: Any) -> tuple[Any, Any]:
    """With points between a few wide texels, whose triangles would show as streaks."""
    if len(x) >= 16:
        return x, rows
    texels = np.arange(len(x))
    at = np.linspace(0, len(x) - 1, 16 * (len(x) - 1) + 1)
    return np.interp(at, texels, x), np.array([np.interp(at, texels, row) for row in rows])


def plot_lut(inputs: Columns, data: Any, names: list[str], title: str) -> Figure:
    """Each channel over the inputs. A 3D table shows its middle slice."""
    data = data.reshape(*map(len, inputs), -1)
    if len(inputs) == 3:
        middle = len(data) // 2
        title += f" at {names[0]} = {inputs[0][middle]:.3g}"
        data = data[middle]
    names = [plain(name) for name in names]
    figure, all_axes = panel_row(1 if len(inputs) == 1 else data.shape[-1], size=(3.9, 3.0))
    for channel, colour in enumerate(_colours(data.shape[-1])):
        if len(inputs) == 1:
            all_axes[0].plot(inputs[0], data[:, channel], ".-", color=colour)
            all_axes[0].set(xlabel=names[0])
        else:
            axes = all_axes[channel]
            x, values = _filtered(inputs[-1], data[..., channel])
            y, values = _filtered(inputs[-2], values.T)
            image = axes.pcolormesh(x, y, values.T, shading="gouraud")
            axes.set(xlabel=names[-1], ylabel=names[-2], title="RGBA"[channel])
            figure.colorbar(image, ax=axes)
    figure.suptitle(plain(title))
    return figure
