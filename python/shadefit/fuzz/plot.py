"""The fuzz layer's lobes, as in slides 52-61 of Patry 2020. Angles are radians."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from .. import fuzz
from .._arrays import choose
from ..plot.figures import panels

_TITLES = {"isotropic": "isotropic", "schlick": "Schlick fibre", "sggx": "SGGX fibre"}


def _direction(polar: Any, azimuth: Any = 0.0) -> Any:
    x, y = np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth)
    return np.stack(np.broadcast_arrays(x, y, np.cos(polar)), axis=-1)


def _lobe(phase: str, u: Any, v: Any, density: float, spread: float, tilt: float) -> Any:
    """f_s times the light's cosine, for white fibres."""
    t, k = _direction(tilt), fuzz.k_from_spread(spread)
    if phase == "isotropic":
        value = fuzz.isotropic_phase(u, v)
    elif phase == "schlick":
        value = fuzz.schlick_fibre_phase(u, v, t, k, fuzz.schlick_fibre_r(k))
    else:
        value = fuzz.sggx_fibre_phase(u, v, t, fuzz.alpha_from_spread(spread))
    return value * fuzz.layer_response(u[..., 2], v[2], density)


def polar_lobes(
    phases: Sequence[str] = tuple(_TITLES),
    views: Sequence[float] = (0.0, np.pi / 4, np.pi * 7 / 18),
    density: float = 0.2,
    spread: float = 0.2,
    tilt: float = 0.0,
) -> Figure:
    """f_s cos over the light's angle, for each view, against a dashed cosine. Dots mark the views."""
    angle = np.linspace(-np.pi / 2, np.pi / 2, 361)
    rim = np.array([np.sin(angle), np.cos(angle)])
    figure, all_axes = panels(len(phases), size=(4.2, 3.2))
    for axes, phase in zip(all_axes, phases, strict=True):
        axes.set(title=choose("phase", phase, _TITLES), aspect=1, xticks=[], yticks=[])
        lobes = [
            _lobe(phase, _direction(angle), _direction(v), density, spread, tilt) for v in views
        ]
        peak = max(np.max(lobes), 1e-6)
        for view, lobe in zip(views, lobes, strict=True):
            (line,) = axes.plot(*(lobe / peak * rim), label=f"view {np.degrees(view):.0f}°")
            axes.plot(1.05 * np.sin(view), 1.05 * np.cos(view), "o", color=line.get_color())
        axes.plot(*(np.cos(angle) * rim), "k--", lw=1, label="cosine")
        axes.fill(*rim, color="0.95", zorder=0)
        axes.set(xlabel=f"f cos at the rim: {peak:.2g}", frame_on=False)
    entries = all_axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=2 * len(phases))
    return figure


def lobes_3d(
    view_polar: float = np.pi / 4,
    view_azimuth: float = 0.0,
    density: float = 0.2,
    spread: float = 0.2,
    tilt: float = 0.0,
) -> Figure:
    """Both fibres' lobes over the light's hemisphere, normalised. The view is red, the fibre black."""
    u = _direction(np.linspace(0, np.pi / 2, 40)[:, None], np.linspace(0, 2 * np.pi, 81))
    v = _direction(view_polar, view_azimuth)
    figure, all_axes = panels(2, size=(4.2, 3.4), projection="3d")
    for axes, phase in zip(all_axes, ("schlick", "sggx"), strict=True):
        lobe = _lobe(phase, u, v, density, spread, tilt)
        lobe /= max(lobe.max(), 1e-12)
        points = np.moveaxis(u * lobe[..., None], -1, 0)
        axes.plot_surface(
            *points, facecolors=colormaps["viridis"](lobe), rstride=1, cstride=1, lw=0
        )
        for end, colour in ((v, "red"), (_direction(tilt), "black")):
            axes.plot(*np.transpose([np.zeros(3), 1.1 * end]), color=colour, zorder=9)
        axes.set(
            title=_TITLES[phase], xlim=(-1, 1), ylim=(-1, 1), zlim=(0, 1), box_aspect=(2, 2, 1)
        )
        axes.set(xlabel="x", ylabel="y", zlabel="n")
        axes.locator_params(nbins=3)
    return figure
