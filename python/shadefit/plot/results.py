"""Fits and LUTs."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._arrays import Columns
from .figures import panel_row, plain

#: By label: the values of the fit, and then of any rival, as (points, outputs).
Versions = dict[str, Any]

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


def _plot_curves(x: Any, target: Any, versions: Versions, errors: Versions, name: str) -> Figure:
    figure, (left, right) = panel_row(2)
    order = np.argsort(x)
    is_sparse = len(order) <= 40
    for k, colour in enumerate(_colours(target.shape[1])):
        label = "target" * (k == 0)
        mark = "o" if is_sparse else "-"
        left.plot(x[order], target[order, k], mark, color=colour, lw=4, alpha=0.3, label=label)
        for (key, values), line in zip(versions.items(), ("-", "--"), strict=False):
            left.plot(x[order], values[order, k], line, color=colour, lw=1, label=key * (k == 0))
            right.plot(x[order], errors[key][order, k], "o" * is_sparse + line, color=colour)
    left.legend(loc="best")
    left.set(xlabel=name, title="value")
    right.set(xlabel=name)
    return figure


def plot_fit(
    x: Columns, target: Any, versions: Versions, names: list[str], relative: bool, title: str
) -> Figure:
    """Curves for one input, maps for two, and scatter plots for more."""
    scale, kind = (np.abs(target), "relative error") if relative else (1, "error")
    errors = {key: (values - target) / scale for key, values in versions.items()}
    names, outputs = [plain(name) for name in names], target.shape[1]
    # Fibres that stand upright, say, leave a two-input fit with a domain of no area.
    if len(x) == 1 or (len(x) == 2 and np.allclose(x[0], x[1])):
        figure = _plot_curves(x[0], target, versions, errors, names[0])
        figure.axes[1].set_title(kind)
    elif len(x) == 2:
        figure, panels = panel_row(outputs + len(errors), size=(4.0, 3.2))
        for k, axes in enumerate(panels[:outputs]):
            _draw_field(axes, x[0], x[1], target[:, k])
            axes.set_title("target" + f", output {k + 1}" * (outputs > 1))
        for (key, error), axes in zip(errors.items(), panels[outputs:], strict=True):
            worst = np.take_along_axis(error, np.abs(error).argmax(axis=1)[:, None], axis=1)[:, 0]
            limit = max(np.abs(worst).max(), 1e-16)
            _draw_field(axes, x[0], x[1], worst, cmap="RdBu_r", vmin=-limit, vmax=limit)
            axes.set_title(f"{kind} of the {key}")
        for axes in panels:
            axes.set(xlabel=names[0], ylabel=names[1])
    else:
        figure, (left, right) = panel_row(2)
        for key, values in reversed(versions.items()):
            left.scatter(target, values, s=3, label=key)
            right.scatter(target, errors[key], s=3)
        left.legend(loc="upper left")
        left.set(xlabel="target", ylabel="approximation")
        right.set(xlabel="target", title=kind)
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
    """Each channel over the inputs. A 3D table shows its middle slice, and "band" its curves."""
    data = data.reshape(*map(len, inputs), -1)
    if len(inputs) == 3:
        middle = len(data) // 2
        title += f" at {names[0]} = {inputs[0][middle]:.3g}"
        data = data[middle]
    has_bands = names[-1] == "band"
    names = [plain(name) for name in names]
    figure, all_axes = panel_row(1 if len(inputs) == 1 else data.shape[-1], size=(3.9, 3.0))
    for channel, colour in enumerate(_colours(data.shape[-1])):
        if len(inputs) == 1:
            all_axes[0].plot(inputs[0], data[:, channel], ".-", color=colour)
            all_axes[0].set(xlabel=names[0])
        elif has_bands:
            # Nothing lies between two bands of spherical harmonics, so each is a curve.
            axes = all_axes[channel]
            for band, values in zip(inputs[-1], data[..., channel].T, strict=True):
                axes.plot(inputs[-2], values, label=f"band {band:g}")
            axes.set(xlabel=names[-2], title="RGBA"[channel])
            axes.legend(loc="best")
        else:
            axes = all_axes[channel]
            x, values = _filtered(inputs[-1], data[..., channel])
            y, values = _filtered(inputs[-2], values.T)
            image = axes.pcolormesh(x, y, values.T, shading="gouraud")
            axes.set(xlabel=names[-1], ylabel=names[-2], title="RGBA"[channel])
            figure.colorbar(image, ax=axes)
    figure.suptitle(plain(title))
    return figure
