"""Skin profiles and curvature, and a generated face to show them on."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from .. import skin
from ..plot.figures import panels

_COLOURS = ("tab:red", "tab:green", "tab:blue", "tab:gray")


def plot_profile(profile: skin.Profile) -> Figure:
    reach = max(profile._core.radius_holding(0.98, i) for i in range(profile.channels))
    x = np.linspace(0, reach, 401)[1:]
    figure, all_axes = panels(2, yscale="log", xlabel="distance, mm")
    curves = {"radial R(r), 1/mm²": profile.radial(x), "linear L(x), 1/mm": profile.linear(x)}
    for axes, (title, values) in zip(all_axes, curves.items(), strict=True):
        axes.set_prop_cycle(color=_COLOURS)
        axes.plot(x, values)
        axes.set(title=title, ylim=(values.max() * 1e-5, values.max() * 1.5))
    return figure


def plot_kernel(kernel: skin.SeparableKernel) -> Figure:
    """The taps, and the light that they spread into a shadow beside the profile's."""
    x = np.linspace(0, 1.5 * kernel.offsets[-1], 601)[1:]
    density = kernel.profile.linear(np.linspace(0, 4 * x[-1], 2401)[1:] - x[0] / 2)
    exact = np.cumsum(density[::-1], axis=0)[::-1][1 : len(x) + 1] * x[0]
    found = ((kernel.offsets - x[:, None]) / kernel.pixel + 0.5).clip(0, 1) @ kernel.weights
    figure, (taps, edge) = panels(2)
    for index, colour in zip(range(kernel.profile.channels), _COLOURS, strict=False):
        taps.plot(kernel.offsets, kernel.weights[:, index], "o:", color=colour)
        edge.plot(x, found[:, index], color=colour)
        edge.plot(x, exact[:, index], "--", color=colour, lw=1)
    taps.set(title=f"{len(kernel.offsets)} taps", xlabel="offset, mm", ylabel="weight")
    edge.set(
        title="the taps, and the profile (dashed)", xlabel="depth into a shadow, mm", ylabel="light"
    )
    return figure


def plot_curvature(curvature: skin.Curvature) -> Figure:
    """Vertices that face +z, far ones first."""
    seen = np.flatnonzero(curvature.normals[:, 2] > 0)
    seen = seen[:: 1 + len(seen) // 40000]
    seen = seen[np.argsort(curvature.vertices[seen, 2])]
    limit = max(float(np.quantile(np.abs([curvature.k1, curvature.k2]), 0.95)), 1e-12)
    figure, all_axes = panels(3, size=(3.2, 3.4), aspect="equal", xlabel="x, mm")
    all_axes[0].set_ylabel("y, mm")
    for axes, name in zip(all_axes, ("k1", "k2", "mean"), strict=True):
        dots = axes.scatter(
            *curvature.vertices[seen, :2].T, c=getattr(curvature, name)[seen], s=4, lw=0,
            cmap="RdBu_r", vmin=-limit, vmax=limit,
        )  # fmt: skip
        axes.set_title(name)
    figure.colorbar(dots, ax=all_axes, label="1/mm")
    return figure


def face_relief(side: int = 200) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """A nose and lips, 70 mm across, as a grid of side x side vertices in image order, and quads."""
    y, x = np.meshgrid(np.linspace(35, -35, side), np.linspace(-35, 35, side), indexing="ij")

    def bump(height: float, at: tuple[float, float], size: tuple[float, float]) -> Any:
        bent = y - at[1] - 0.006 * x * x
        return height * np.exp(-(((np.abs(x) - at[0]) / size[0]) ** 2) - (bent / size[1]) ** 2)

    z = -(x * x) / 130 - y * y / 400
    z += bump(11, (0, 20), (5.5, 20)) + bump(8, (0, 5), (6, 6)) + bump(5, (11, 1), (4, 4.5))
    z += bump(4, (0, -16), (18, 3)) + bump(5, (0, -24), (15, 3.5))
    index = np.arange(side * side).reshape(side, side)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    return np.stack([x, y, z], axis=-1).reshape(-1, 3), quads.reshape(-1, 4)
