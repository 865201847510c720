"""Pre-integrated skin (Penner 2011, Patry 2020): profiles to LUTs and fits, meshes to curvature.

Lengths are millimetres and curvature is in 1/mm, convex positive. See docs/skin.md.
"""

from .._core import skin as _skin
from .._formulas import by_name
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

_formulas = by_name(__name__, _skin.shader_formulas())

unpack_curvature = _formulas["unpack_curvature"]
directional_curvature = _formulas["directional_curvature"]
slope_curvature = _formulas["slope_curvature"]
ambient_light = _formulas["ambient_light"]

__all__ = [
    "MEASURED",
    "Curvature",
    "DiffuseFit",
    "Profile",
    "ambient",
    "ambient_light",
    "ambient_lut",
    "curvature",
    "diffuse",
    "diffuse_from_radial",
    "diffuse_lut",
    "directional_curvature",
    "fit_diffuse",
    "fit_spherical_gaussian",
    "shadow",
    "shadow_lut",
    "slope_curvature",
    "unpack_curvature",
]
