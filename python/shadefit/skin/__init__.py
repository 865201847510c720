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
from ._scattering import (
    ProfileFit,
    SeparableKernel,
    diffuse_on_mesh,
    exact_medium_albedo,
    fit_scattered_light,
    fit_transmittance,
    medium_albedo,
    separable_kernel,
    transmittance,
)

_formulas = publish(globals(), _skin.shader_formulas())
__getattr__ = _formulas.attribute


__all__ = [
    "MEASURED",
    "Curvature",
    "DiffuseFit",
    "Profile",
    "ProfileFit",
    "SeparableKernel",
    "ambient",
    "ambient_lut",
    "curvature",
    "diffuse",
    "diffuse_from_radial",
    "diffuse_lut",
    "diffuse_on_mesh",
    "exact_medium_albedo",
    "fit_diffuse",
    "fit_scattered_light",
    "fit_spherical_gaussian",
    "fit_transmittance",
    "medium_albedo",
    "separable_kernel",
    "shadow",
    "shadow_lut",
    "transmittance",
]
__all__ += list(_formulas)
