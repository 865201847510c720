"""Integrals, checks and area-light fits of any BRDF. See docs/lobes.md.

A lobe is f(l, v, *parameters) in tangent space, without the cosine. z is the normal. Each `fit_`
function gives the published rival, with its error, if `published` is true.
"""

import functools
from typing import Any

from numpy.typing import ArrayLike

from .. import _core
from .._arrays import Floats, call_target
from .._core import lobes as _lobes
from .._fit import Fit
from ._check import Check
from ._lobe import Lobe
from ._textured import Compensation, Ltc

__all__ = [
    "ANISOTROPIC_GGX",
    "CHARLIE",
    "GGX",
    "ROUGH_DIELECTRIC",
    "Check",
    "Compensation",
    "Lobe",
    "Ltc",
    "diffuse_under_specular",
    "fit_anisotropic_albedo",
    "fit_charlie_albedo",
    "fit_dielectric_albedo",
    "fit_zeltner_albedo",
    "zeltner_albedo",
]

GGX, ANISOTROPIC_GGX, ROUGH_DIELECTRIC, CHARLIE = map(Lobe._of, _lobes.built_in())


def zeltner_albedo(n_dot_v: ArrayLike, roughness: ArrayLike) -> Floats:
    """The albedo of the slab of fibres behind Zeltner's sheen, for roughness from 0.1."""
    return call_target(_lobes.zeltner_albedo, n_dot_v=n_dot_v, roughness=roughness)


def fit_charlie_albedo(published: bool = False) -> Fit:
    """Over (n_dot_v, alpha). The rival is MaterialX."""
    return Fit(_lobes.fit_charlie_albedo()[published])


def fit_zeltner_albedo(published: bool = False) -> Fit:
    """Over (n_dot_v, roughness). The rival is MaterialX."""
    return Fit(_lobes.fit_zeltner_albedo()[published])


def fit_dielectric_albedo(published: bool = False) -> Fit:
    """Over (n_dot_v, roughness, ior). The rival is the split sum with Schlick's Fresnel."""
    return Fit(_lobes.fit_dielectric_albedo()[published])


def fit_anisotropic_albedo(published: bool = False) -> Fit:
    """Over (n_dot_v, alpha_x, alpha_y, cos(azimuth)^2). The rival is the isotropic albedo."""
    return Fit(_lobes.fit_anisotropic_albedo()[published])


@functools.cache
def _diffuse_share() -> _core.Formula:
    return _lobes.dielectric_products().formula("diffuse_under_specular")


def diffuse_under_specular(
    n_dot_l: ArrayLike, n_dot_v: ArrayLike, roughness: ArrayLike, ior: ArrayLike
) -> Any:
    """The factor on a diffuse BRDF under `ROUGH_DIELECTRIC`, as the header computes it."""
    return _diffuse_share()(n_dot_l, n_dot_v, roughness, ior)
