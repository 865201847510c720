"""Pre-integrated skin (Penner 2011, Patry 2020): profiles to LUTs and fits, meshes to curvature.

Lengths are millimetres and curvature is in 1/mm, convex positive. See docs/skin.md.
"""

from .._core import skin as _skin
from .._formulas import publish
from ._curvature import Curvature, curvature
from ._lighting import (
    DiffuseFit,
    ambient,
    ambient_lut,
    diffuse,
    diffuse_from_radial,
    diffuse_lut,
    fit_diffuse,
    fit_spherical_gaussian,
    shadow,
    shadow_lut,
)
from ._profile import MEASURED, Profile

_formulas = publish(globals(), _skin.shader_formulas())
__getattr__ = _formulas.attribute


__all__ = [
    "MEASURED",
    "Curvature",
    "DiffuseFit",
    "Profile",
    "ambient",
    "ambient_lut",
    "curvature",
    "diffuse",
    "diffuse_from_radial",
    "diffuse_lut",
    "fit_diffuse",
    "fit_spherical_gaussian",
    "shadow",
    "shadow_lut",
]
__all__ += list(_formulas)
