"""Traced light under drops and corneas, and fits for glass and ice."""

import functools
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats, call_target
from .._core import Formula
from .._core import effects as _effects
from .._fit import Fit
from .._formulas import documented
from .._lut import Lut
from .._settings import defaults_of

_DEFAULT = defaults_of(_effects.settings())
_DROPLET = defaults_of(_effects.droplet_settings())
_EYE = defaults_of(_effects.eye_settings())


@functools.lru_cache(maxsize=4)
def _traced(cap: "_Cap") -> _effects.Caustic:
    trace = _effects.Caustic.eye if isinstance(cap, Eye) else _effects.Caustic.droplet
    return trace(asdict(cap))


@dataclass(frozen=True)
class _Cap:
    """Places are in radii of the cap's base. The light is tilted towards +along."""

    @property
    def _core(self) -> _effects.Caustic:
        return _traced(self)

    def caustic(self, sin_tilt: ArrayLike, across: ArrayLike, along: ArrayLike) -> Floats:
        """The traced irradiance. `light_plane` gives its arguments."""
        return call_target(self._core.direct, sin_tilt=sin_tilt, across=across, along=along)

    def caustic_lut(self, size: int = _DEFAULT.lut_size) -> Lut:
        """A 3D table, `size` texels across and in tilt, and about as fine along."""
        return Lut(self._core.direct_lut(max(size, 0)))

    def fit_caustic(self) -> Fit:
        return Fit(self._core.fit_direct())


@dataclass(frozen=True)
class Droplet(_Cap):
    """A spherical drop, lit from up to 70 degrees. Irradiance is relative to dry ground.

    `blur` is the width of a Gaussian, in base radii, that keeps the caustic's folds finite.
    """

    contact_angle: float = _DROPLET.contact_angle
    ior: float = _DROPLET.ior
    blur: float = _DROPLET.blur

    def axial_light(self, entry_radius: ArrayLike) -> tuple[Floats, Floats]:
        """For light from straight above, in closed form: where a ray lands, and the irradiance."""
        landed, light = np.moveaxis(
            call_target(
                functools.partial(_effects.axial_droplet_light, asdict(self)),
                entry_radius=entry_radius,
            ),
            -1,
            0,
        )
        return landed, light


@dataclass(frozen=True)
class Eye(_Cap):
    """A cornea over a flat iris, in mm, with no lids. Irradiance is relative to the beam's."""

    cornea_radius: float = _EYE.cornea_radius
    aperture_radius: float = _EYE.aperture_radius
    iris_depth: float = _EYE.iris_depth
    ior: float = _EYE.ior
    blur: float = _EYE.blur

    def ambient(self, radius: ArrayLike) -> Floats:
        """Irradiance under a uniform sky, relative to open ground, at a radius from 0 to 1."""
        return call_target(self._core.ambient, radius=radius)

    def ambient_lut(self, size: int = _DEFAULT.lut_size) -> Lut:
        return Lut(self._core.ambient_lut(max(size, 0)))

    def fit_ambient(self) -> Fit:
        return Fit(self._core.fit_ambient())

    @functools.cached_property
    def shading(self) -> Formula:
        """The whole eye's shader function, which calls `fit_ambient` and the lids' functions."""
        return documented(_effects.eye_shading(asdict(self), self.fit_ambient().formula))


def fit_subsurface_offset(ior: float = _DEFAULT.ice_ior, published: bool = False) -> Fit:
    """The offset per unit depth, over (sine, cosine) of the view angle. The rival is offset limiting."""
    return Fit(_effects.fit_subsurface_offset(ior)[published])


def fit_refraction_cone(ior: float = _DEFAULT.glass_ior) -> Fit:
    """`refraction_cone` over (alpha to 0.5, share to 0.8)."""
    return Fit(_effects.fit_refraction_cone(ior))


def refraction_cone_lut(ior: float = _DEFAULT.glass_ior, size: int = 2 * _DEFAULT.lut_size) -> Lut:
    """`refraction_cone` with rows of alpha and columns of share."""
    return Lut(_effects.refraction_cone_lut(ior, max(size, 0)))
