"""Lobes, their mixtures, and highlights on a plane."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._arrays import Floats
from .._images import resize
from ..plot.figures import panels
from ..plot.images import show_images
from ._filter import FORMULAS, Level, filter_mips, total_variation


def plot_level(level: Level) -> Figure:
    return show_images(level.pictures(), cmap="gray", vmin=0, vmax=1)


def _ggx_arguments(level: Level) -> tuple[Floats, ...]:
    """Those that `highlight` takes after the light and the view."""
    frame, axes = FORMULAS["frame_of"](level.normal), FORMULAS["principal_axes"](level.matrix)
    tangent = axes.direction[..., :1] * frame.tangent + axes.direction[..., 1:] * frame.bitangent
    alphas = axes.alpha_t_sq, axes.alpha_b_sq, np.sqrt(axes.alpha_t_sq * axes.alpha_b_sq)
    return tangent, np.cross(level.normal, tangent), level.normal, *alphas


def ndf_from_above(level: Level, side: int = 256) -> Floats:
    """The mean over a level's texels of D(m) m.n, on the hemisphere seen down z."""
    y, x = np.meshgrid(np.linspace(1, -1, side), np.linspace(-1, 1, side), indexing="ij")
    inside = x * x + y * y < 1
    m = np.column_stack([x[inside], y[inside], np.sqrt(1 - (x * x + y * y)[inside])])
    frame = FORMULAS["frame_of"](level.normal)
    local = FORMULAS["to_lobe_frame"](
        m[:, None, None], frame.tangent, frame.bitangent, level.normal
    )
    # The shader's formula takes no alpha above 1, which LEAN needs.
    (x, y, z), (xx, xy, yy) = np.moveaxis(local, -1, 0), np.moveaxis(level.matrix, -1, 0)
    determinant = xx * yy - xy * xy
    distance = (yy * x * x - 2 * xy * x * y + xx * y * y) / determinant + z * z
    picture = np.full((side, side), np.nan)
    picture[inside] = np.mean(z.clip(0) / (np.pi * np.sqrt(determinant) * distance**2), (1, 2))
    return picture


def plot_ellipsoid(alpha_t: float, alpha_b: float) -> Figure:
    """An SGGX ellipsoid with its projected areas, its NDF on the sphere, and GGX as half of that."""
    from matplotlib import colormaps

    figure, axes = panels(3, size=(3.6, 3.4), projection="3d")
    polar, azimuth = np.meshgrid(np.linspace(0, np.pi, 61), np.linspace(0, 2 * np.pi, 49))
    m = np.stack([np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)])
    areas = np.array([alpha_t, alpha_b, 1.0])
    radii = areas.min() / areas
    axes[0].plot_surface(*(m * radii[:, None, None]), color="tan", alpha=0.6, linewidth=0)
    for axis, name, area in zip(np.eye(3), "tbn", areas, strict=True):
        axes[0].plot(*np.outer(axis, [0, 1.2]), color="black", linewidth=1)
        axes[0].text(*(1.25 * axis), f"σ({name}) = {area:g}", fontsize=8)
    upper = np.stack([m[0], m[1], np.abs(m[2]) + 1e-9], axis=-1)
    ndf = FORMULAS["ggx_distribution"](upper, alpha_t**2, alpha_b**2, alpha_t * alpha_b)
    for each, values in zip(axes[1:], (ndf, ndf * (m[2] > 0)), strict=True):
        colours = colormaps["inferno"](np.sqrt(values / ndf.max()))
        each.plot_surface(
            *m, facecolors=colours, rstride=1, cstride=1, shade=False, antialiased=False
        )
    for each, title in zip(axes, ("ellipsoid", "SGGX NDF", "GGX NDF: the upper half"), strict=True):
        each.set(title=title, xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))
        each.set_box_aspect((1, 1, 1), zoom=1.3)
        each.set_axis_off()
    return figure


def _unclamped_lean(top: Level) -> Level:
    """LEAN as published. `filter_mips` limits each alpha to 1, as a texture must."""
    normals = top.normal.reshape(-1, 3)
    slopes = normals[:, :2] / normals[:, 2:]
    (xx, xy), (_, yy) = np.cov(slopes.T, bias=True)
    mean = np.append(slopes.mean(axis=0), 1)
    matrix = top.matrix.mean(axis=(0, 1)) + 2 * np.array([xx, xy, yy])
    return Level((mean / np.linalg.norm(mean))[None, None], matrix[None, None])


def plot_mixture(normal: Floats, alpha_t: Any, alpha_b: Any, angle: Any) -> Figure:
    """Some lobes' mixture, beside each filter's one lobe and its total variation."""
    chains = {
        method: filter_mips(normal, alpha_t, alpha_b, angle, method)
        for method in ("estimation", "sggx", "lean", "fitted")
    }
    top = chains["sggx"][0]
    lobes = {
        "estimation": chains["estimation"][-1],
        "linear": chains["sggx"][-1],
        "LEAN": _unclamped_lean(top),
        "LEAN, α ≤ 1": chains["lean"][-1],
        "ours": chains["fitted"][-1],
    }
    pictures = {"mixture": ndf_from_above(top)}
    for name, lobe in lobes.items():
        pictures[f"{name}: {total_variation(top, lobe):.3f}"] = ndf_from_above(lobe)
    # The square root shows the tails, where the filters differ most.
    shown = {title: np.sqrt(picture) for title, picture in pictures.items()}
    return show_images(shown, side=1.8, cmap="inferno", vmin=0, vmax=np.nanmax(shown["mixture"]))


def render_plane(level: Level, side: int, samples: int = 1, height: float = 0.5) -> Floats:
    """The highlight on a unit square with the light and the eye above its centre.

    Each pixel is the mean of samples x samples points, which take the nearest texel.
    """
    at = ((np.arange(side * samples) + 0.5) / (side * samples)).astype(np.float32)
    rows, columns = ((at * count).astype(int) for count in level.normal.shape[:2])
    texels = Level(level.normal[np.ix_(rows, columns)], level.matrix[np.ix_(rows, columns)])
    eye = np.stack(np.broadcast_arrays(0.5 - at, at[:, None] - 0.5, np.float32(height)), axis=-1)
    eye /= np.linalg.norm(eye, axis=-1, keepdims=True)
    shaded = FORMULAS["highlight"](eye, eye, *_ggx_arguments(texels))
    return resize(shaded[..., None], (side, side))[..., 0]


def plot_highlights(pictures: Mapping[str, Floats], exposures: Sequence[float] = (1.0,)) -> Figure:
    """A row for each exposure, at which 1 puts the first picture's peak at white."""
    peak = np.percentile(next(iter(pictures.values())), 99.9)
    exposed = {
        title + f", ×{exposure:g}" * (exposure != 1): (exposure * picture / peak) ** (1 / 2.2)
        for exposure in exposures
        for title, picture in pictures.items()
    }
    return show_images(exposed, len(pictures), 2.1, cmap="gray", vmin=0, vmax=1)
