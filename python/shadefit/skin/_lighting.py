"""A profile under punctual light, ambient light and shadow: exact, as LUTs, and as fits."""

from __future__ import annotations

import functools
import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from .. import _core
from .._arrays import Floats
from .._core import skin as _skin
from .._fit import Fit
from .._lut import Lut
from .._settings import defaults_of
from ._profile import Profile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Layout = Literal["warped", "linear", "faceworks"]
Filter = Literal["smoothstep", "box"]
Size = int | tuple[int, int]

_DEFAULT = defaults_of(_skin.settings())
_SHADOW = defaults_of(_skin.shadow_settings())


def _sides(size: Size) -> list[int]:
    sides = [operator.index(n) for n in (size if isinstance(size, tuple | list) else (size, size))]
    if len(sides) != 2 or min(sides) < 2:
        raise ValueError(f"size is {size}, but must be (rows, columns), each at least 2")
    return sides


def diffuse(profile: Profile, n_dot_l: ArrayLike, curvature: ArrayLike) -> Floats:
    """The scattered light that replaces max(n_dot_l, 0), shaped (..., channels).

    It is the profile's integral over a cylinder. A concave surface counts as flat.
    """
    target = functools.partial(_skin.diffuse, profile._core)
    return profile._call(target, n_dot_l=n_dot_l, curvature=curvature)


def diffuse_from_radial(profile: Profile, n_dot_l: ArrayLike, curvature: ArrayLike) -> Floats:
    """The common mistake, for comparison: `diffuse` with the radial profile on the ring."""
    target = functools.partial(_skin.diffuse_from_radial, profile._core)
    return profile._call(target, n_dot_l=n_dot_l, curvature=curvature)


def ambient(profile: Profile, band: ArrayLike, curvature: ArrayLike) -> Floats:
    """The factor z on SH band 0, 1 or 2 on a sphere, shaped (..., channels)."""
    target = functools.partial(_skin.ambient, profile._core)
    return profile._call(target, band=band, curvature=curvature)


def shadow(
    profile: Profile,
    shadow: ArrayLike,
    inverse_width: ArrayLike,
    sharpening: float = _SHADOW.sharpening,
    filter: Filter = _SHADOW.filter,
    fade: float = _SHADOW.fade,
) -> Floats:
    """The scattered light that replaces a filtered shadow term, shaped (..., channels).

    `inverse_width` is 1 / the penumbra's width in mm, and the real edge is `sharpening` times
    narrower. With `fade=0` it is the plain integral, whose value at 0 would light the whole umbra.
    """
    penumbra = {"filter": filter, "sharpening": sharpening, "fade": fade}
    target = functools.partial(_skin.shadow, profile._core, penumbra)
    return profile._call(target, shadow=shadow, inverse_width=inverse_width)


def diffuse_lut(
    profile: Profile,
    size: Size = _DEFAULT.size,
    max_curvature: float = _DEFAULT.max_curvature,
    layout: Layout = _DEFAULT.layout,
) -> Lut:
    """`diffuse` with rows of curvature and columns of n_dot_l."""
    settings = {"size": _sides(size), "max_curvature": max_curvature, "layout": layout}
    return Lut(_skin.diffuse_lut(profile._core, settings))


def ambient_lut(
    profile: Profile,
    size: int = _DEFAULT.ambient_size,
    max_curvature: float = _DEFAULT.max_curvature,
) -> Lut:
    """`ambient` with `size` rows of mean curvature, and a column for each of the three bands."""
    return Lut(_skin.ambient_lut(profile._core, _sides(size)[0], max_curvature))


def shadow_lut(
    profile: Profile,
    size: Size = _SHADOW.size,
    min_width: float = _SHADOW.min_width,
    sharpening: float = _SHADOW.sharpening,
    filter: Filter = _SHADOW.filter,
    fade: float = _SHADOW.fade,
) -> Lut:
    """`shadow` with rows of inverse width, from 0 to 1 / min_width, and columns of shadow."""
    penumbra = {"filter": filter, "sharpening": sharpening, "fade": fade}
    table = {"size": _sides(size), "min_width": min_width, **penumbra}
    return Lut(_skin.shadow_lut(profile._core, table))


@dataclass(frozen=True)
class DiffuseFit:
    """`diffuse` without a LUT. Call it on (n_dot_l, curvature); `channels` has each one's Fit."""

    channels: tuple[Fit, ...]
    name: str = "diffuse_fit"

    @property
    def formula(self) -> _core.Formula:
        """All the channels as one shader function."""
        return _skin.combine_diffuse_fits(self.name, [fit._core for fit in self.channels])

    def __call__(self, n_dot_l: ArrayLike, curvature: ArrayLike) -> Any:
        values = self.formula(n_dot_l, curvature)
        return values[..., None] if len(self.channels) == 1 else values

    @property
    def max_error(self) -> float:
        return max(fit.max_error for fit in self.channels)

    @property
    def ops(self) -> int:
        """Of one channel, with the three that all of them share."""
        return max(fit.ops for fit in self.channels)

    def emit(self, language: str, prefix: str = "sf_") -> str:
        return self.formula.emit(language, prefix)

    def plot(self) -> Figure:
        """The worst channel."""
        return max(self.channels, key=lambda fit: fit.max_error).plot()

    def _repr_png_(self) -> bytes:
        from ..plot.figures import png_of

        return png_of(self.plot())


def fit_diffuse(profile: Profile, max_curvature: float = _DEFAULT.max_curvature) -> DiffuseFit:
    """A formula for `diffuse` on curvatures from 0 to `max_curvature`."""
    return DiffuseFit(tuple(map(Fit, _skin.fit_diffuse(profile._core, max_curvature))))


def fit_spherical_gaussian(
    profile: Profile, channel: int = 0, max_curvature: float = _DEFAULT.max_curvature
) -> Fit:
    """The published rival of `fit_diffuse`, for one channel."""
    if channel not in range(profile.channels):
        raise ValueError(f"channel is {channel}, but must be from 0 to {profile.channels - 1}")
    return Fit(_skin.fit_spherical_gaussian(profile._core, channel, max_curvature))
