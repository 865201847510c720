"""The two overlay operators."""

import numpy as np
from matplotlib.figure import Figure

from .. import detail
from ..plot.figures import InlineFigure


def plot_operators() -> Figure:
    """Each as an image, as curves along s and along d, as its slope in s, and as a surface."""
    figure = InlineFigure(figsize=(12.5, 5), layout="constrained")
    steps = np.linspace(0, 1, 201)
    s, d = np.meshgrid(steps, steps)
    for row, blend in enumerate((detail.overlay, detail.smooth_overlay)):
        values = blend(s, d)
        axes = [figure.add_subplot(2, 5, 5 * row + column) for column in range(1, 5)]
        axes[0].imshow(values, cmap="gray", origin="lower", extent=(0, 1, 0, 1))
        axes[0].set(title=blend.name, xlabel="s", ylabel="d")
        axes[1].plot(steps, values[::25].T)
        axes[1].set(title="for d from 0 to 1", xlabel="s", ylabel="blend")
        axes[2].plot(steps, values[:, ::25])
        axes[2].set(title="for s from 0 to 1", xlabel="d", ylabel="blend")
        axes[3].plot(steps, np.gradient(values[::25].T, steps, axis=0))
        axes[3].set(title="for d from 0 to 1", xlabel="s", ylabel="slope in s")
        surface = figure.add_subplot(2, 5, 5 * row + 5, projection="3d", xlabel="s", ylabel="d")
        surface.plot_surface(s, d, values, cmap="viridis")
    return figure
