"""Fresnel curves and tables of F0, after Hoffman 2015."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .. import optics
from ..plot.figures import panels, plain

# Each zone's first and last angle, in degrees.
_ZONES = {"barely changes": (0, 45), "changes\nsomewhat": (45, 75), "goes\nto 1": (75, 90)}


def plot_fresnel_zones(indices: Mapping[str, Sequence[complex]]) -> Figure:
    """Reflectance over the angle and over its sine. A material has one index, or one for each of RGB."""
    degrees = np.linspace(0, 90, 361)
    figure, (left, right) = panels(2, size=(4.8, 3.8), ylim=(0, 1), ylabel="reflectance")
    for axes, place in ((left, np.asarray), (right, lambda angle: np.sin(np.radians(angle)))):
        for shade, ends in zip(("1", "0.94", "0.86"), _ZONES.values(), strict=True):
            axes.axvspan(*place(ends), color=shade)
        for count, (name, each) in enumerate(indices.items()):
            index = np.array(each, complex)
            curves = optics.fresnel(np.cos(np.radians(degrees))[:, None], index.real, index.imag)
            colours = ("tab:red", "tab:green", "tab:blue") if len(index) == 3 else ("black",)
            style = ("-", "--", ":")[count % 3]
            for curve, colour in zip(curves.T, colours, strict=True):
                (line,) = axes.plot(place(degrees), curve, style, color=colour, lw=1.2)
            line.set_label(plain(name) + " (R, G, B)" * (len(index) == 3))
        axes.margins(x=0)
    for name, ends in _ZONES.items():
        left.text(np.mean(ends), 1.01, name, ha="center", va="bottom", fontsize=9)
    left.set(xlabel="angle of incidence θ, degrees", xticks=range(0, 91, 15))
    right.set(xlabel="sin θ: the distance from the centre of a sphere's picture")
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return figure


def plot_f0_table(colours: Mapping[str, ArrayLike]) -> Figure:
    """A swatch for each material, with its linear F0."""
    figure, all_axes = panels(4, -(-len(colours) // 4), size=(2.1, 0.9))
    for axes in all_axes:
        axes.set_axis_off()
    for axes, (name, f0) in zip(all_axes, colours.items(), strict=False):
        shown = np.broadcast_to(f0, (1, 1, 3)).clip(0, 1) ** (1 / 2.2)
        numbers = "  ".join(f"{value:.3f}" for value in np.ravel(f0))
        axes.imshow(shown, aspect="auto")
        colour = "black" if shown.mean() > 0.5 else "white"
        axes.text(0, 0, f"{plain(name)}\n{numbers}", ha="center", va="center", color=colour)
    return figure
