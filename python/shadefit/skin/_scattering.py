"""Scattering beyond the LUTs: over a whole mesh, in screen space, and through thin parts."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._arrays import Floats, call_target, unmasked
from .._core import skin as _skin
from .._formulas import documented
from .._settings import defaults_of
from ._curvature import Curvature
from ._profile import Profile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TAPS = defaults_of(_skin.settings()).taps


def _vectors(name: str, values: ArrayLike) -> NDArray[np.float64]:
    vectors = np.ascontiguousarray(unmasked(name, values), float)
    if vectors.shape[-1:] != (3,):
        raise ValueError(f"{name} has shape {vectors.shape}, but its last axis must have length 3")
    return vectors


def diffuse_on_mesh(
    profile: Profile, mesh: Curvature, light: ArrayLike, points: ArrayLike | None = None
) -> Floats:
    """The truth that replaces max(n.l, 0): the radial profile, integrated over the whole surface.

    `mesh` comes from `curvature`, and `points` on it are its vertices by default. `light` is one
    unit vector or many. The result is shaped (*points, *lights, channels). Nothing casts a shadow.
    """
    places = mesh.vertices if points is None else _vectors("points", points)
    lights = _vectors("light", light)
    arrays = mesh.vertices, mesh.triangles, mesh.normals
    columns = _skin.scattered_on_mesh(profile._core, *arrays, places, lights)
    return np.transpose(columns).reshape(*places.shape[:-1], *lights.shape[:-1], profile.channels)


def transmittance(profile: Profile, thickness: ArrayLike) -> Floats:
    """The share of the light on the far side that comes through, shaped (..., channels).

    It is the part of the profile that lies beyond `thickness` mm (Jimenez et al. 2010).
    """
    if np.any(unmasked("thickness", thickness) < 0):
        raise ValueError("thickness must not be negative")
    return 1 - profile.encircled(thickness)


_FITTERS: dict[str, Callable[[_skin.Profile], _core.Formula]] = {
    "scattered_light": lambda core: _skin.scattered_light_products(core, "").header.formulas[0],
    "transmittance": lambda core: _skin.fit_transmittance(core, "transmittance"),
}


@dataclass(frozen=True)
class ProfileFit:
    """A shader function that is fitted to a profile. Call it on arrays, or emit it."""

    profile: Profile
    name: str

    @functools.cached_property
    def formula(self) -> _core.Formula:
        return documented(_FITTERS[self.name](self.profile._core))

    def __call__(self, *arguments: ArrayLike, **named: ArrayLike) -> Any:
        values = self.formula(*arguments, **named)
        return values[..., None] if self.profile.channels == 1 else values

    def emit(self, language: str, prefix: str = "sf_") -> str:
        return self.formula.emit(language, prefix)

    def __reduce__(self) -> Any:
        return ProfileFit, (self.profile, self.name)

    def __repr__(self) -> str:
        return "\n".join(self.formula.describe())


def fit_scattered_light(profile: Profile) -> ProfileFit:
    """(unorm, n_dot_l, l_dot_t, l_dot_b) -> our fit to `diffuse_on_mesh`.

    `unorm` is the first three bytes of `Curvature.packed_scattering`, over 255.
    """
    return ProfileFit(profile, "scattered_light")


def fit_transmittance(profile: Profile) -> ProfileFit:
    """thickness -> our fit to `transmittance`."""
    return ProfileFit(profile, "transmittance")


class SeparableKernel:
    """The taps of one pass of a screen-space blur. Make one with `separable_kernel`."""

    def __init__(self, profile: Profile, taps: int, pixel: float | None) -> None:
        self.profile = profile
        self._core = _skin.separable_kernel(profile._core, operator.index(taps), pixel)
        #: In mm, rising.
        self.offsets = np.array(self._core.offsets)
        #: Shaped (taps, channels). Each channel's add up to 1.
        self.weights = np.transpose(self._core.weights)
        #: The size of a pixel that it was fitted for, in mm.
        self.pixel = self._core.pixel
        #: Of the light across a hard shadow's edge.
        self.max_error = self._core.max_error

    @property
    def formula(self) -> _core.Formula:
        """(image, uv, uv_per_mm) -> one pass over RGB light, whose alpha is the depth in mm."""
        return documented(self._core.formula("blur"))

    def emit(self, language: str, prefix: str = "sf_") -> str:
        return self.formula.emit(language, prefix)

    def plot(self) -> Figure:
        from .plot import plot_kernel

        return plot_kernel(self)

    def __reduce__(self) -> Any:
        return SeparableKernel, (self.profile, len(self.offsets), self.pixel)

    def __repr__(self) -> str:
        return f"<SeparableKernel: {len(self.offsets)} taps, max error {self.max_error:.2g}>"

    def _repr_png_(self) -> bytes:
        from ..plot.figures import png_of

        return png_of(self.plot())


def separable_kernel(
    profile: Profile, taps: int = _TAPS, pixel: float | None = None
) -> SeparableKernel:
    """From 3 to 65 taps that blur as the linear profile does (Jimenez et al. 2015).

    They are fitted to the light across a shadow's edge, for pixels that are `pixel` mm wide. By
    default that is a close-up: 0.17 mm for human skin.
    """
    return SeparableKernel(profile, taps, pixel)


def exact_medium_albedo(colour: ArrayLike, ior: ArrayLike = 1.4) -> Floats:
    """The single-scattering albedo of a deep, isotropic medium under a smooth surface.

    `colour` is the share that comes back, of the light that enters along the normal.
    """
    return call_target(_skin.exact_medium_albedo, colour=colour, ior=ior)


@functools.cache
def _medium_formula() -> _core.Formula:
    return _skin.medium_products().formula("medium_albedo")


def medium_albedo(colour: ArrayLike, ior: ArrayLike = 1.4) -> Any:
    """Our fit to `exact_medium_albedo`, as the header computes it."""
    return _medium_formula()(colour, ior)
