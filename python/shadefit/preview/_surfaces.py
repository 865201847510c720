"""What the previews' materials share: checks, surface detail, and sums over the light."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import optics
from ._lighting import Beams, Lighting

VIEW = np.array([0, 0, 1], np.float32)
_WAVES = 64
#: Below this alpha, a GGX lobe would fall between the beams.
_NARROWEST_ALPHA = 0.02


def within(name: str, value: ArrayLike, high: float = 1.0, lanes: int = 1) -> Any:
    values = np.asarray(value, float)
    if values.shape not in ((), (lanes,)) or not np.all((values >= 0) & (values <= high)):
        what = "a number" if lanes == 1 else "a number or an RGB colour"
        raise ValueError(f"{name} is {values}, but must be {what} in [0, {high:g}]")
    return np.broadcast_to(values, lanes) if lanes > 1 else values


def unit(vectors: Any) -> Any:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def noise(places: Any, lowest: float, highest: float) -> tuple[Any, Any]:
    """A sum of plane waves between two wavenumbers, and its slope. Each has a variance near 1."""
    random = np.random.default_rng(int(highest))
    headings = unit(random.normal(size=(_WAVES, 3))).astype(np.float32)
    waves = headings.T * np.geomspace(lowest, highest, _WAVES, dtype=np.float32)
    phases = places.astype(np.float32) @ waves + 7 * random.random(_WAVES, np.float32)
    scale = (2 / _WAVES) ** 0.5
    return scale * np.sin(phases).sum(axis=1), scale * np.cos(phases) @ headings


def bumped(n: Any, slope: Any) -> Any:
    """The bumps fade towards the silhouette, so that no normal turns from the viewer."""
    along = slope - n * np.vecdot(n, slope)[:, None]
    return unit(n - along * (2 * n[:, 2:]).clip(0, 1))


def summed(beams: Beams, response: Callable[[Any], Any]) -> Any:
    """`response` takes directions to f cos, shaped (pixels, directions)."""
    directions, fluxes = (np.array_split(x.astype("f4"), 1 + len(x) // 128) for x in beams)
    return sum(response(u) @ flux for u, flux in zip(directions, fluxes, strict=True))


def ggx_under(lighting: Lighting, n: Any, f0: ArrayLike, roughness: ArrayLike) -> Any:
    """GGX, summed over all the light."""
    alpha = np.maximum(np.square(roughness), _NARROWEST_ALPHA, dtype="f4")[..., None]
    reflectance = np.asarray(f0, "f4")[..., None, None] * np.ones(3, "f4")

    def response(u: Any) -> Any:
        return optics.ggx_brdf(n[:, None], u, VIEW, reflectance, alpha)[..., 0] * (n @ u.T).clip(0)

    return summed(lighting.beams(min(2 * float(alpha.min()), 0.15)), response)
