"""Surface optics: Fresnel, microfacets, the split sum, diffuse models and thin films.

alpha is roughness squared, and indices are relative to the outside. Each `fit_` function gives the
published rival, with its error, if `published` is true. See docs/optics.md.
"""

import functools
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats, call_target, choose
from .._core import optics as _optics
from .._fit import Fit
from .._formulas import by_name
from .._lut import Lut
from .spectra import WAVELENGTHS_NM, Space, colour_weights
from .spectra import Material as Material
from .spectra import spectrum_to_rgb as spectrum_to_rgb

_formulas = by_name(__name__, _optics.shader_formulas())

fresnel = _formulas["fresnel"]
fresnel_dielectric = _formulas["fresnel_dielectric"]
f0_from_index = _formulas["f0_from_index"]
index_from_f0 = _formulas["index_from_f0"]
fresnel_schlick = _formulas["fresnel_schlick"]
mean_schlick = _formulas["mean_schlick"]
fresnel_gaussian = _formulas["fresnel_gaussian"]
fresnel_f82 = _formulas["fresnel_f82"]
fresnel_exponential = _formulas["fresnel_exponential"]
ggx_d = _formulas["ggx_d"]
beckmann_d = _formulas["beckmann_d"]
phong_d = _formulas["phong_d"]
ggx_g1 = _formulas["ggx_g1"]
ggx_visibility = _formulas["ggx_visibility"]
smith_g2 = _formulas["smith_g2"]
ggx_g1_karis = _formulas["ggx_g1_karis"]
ggx_g2_hammon = _formulas["ggx_g2_hammon"]
beckmann_slope = _formulas["beckmann_slope"]
ggx_brdf = _formulas["ggx_brdf"]
multiple_scattering_lobe = _formulas["multiple_scattering_lobe"]
multiple_scattering_scale = _formulas["multiple_scattering_scale"]
lambert = _formulas["lambert"]
oren_nayar = _formulas["oren_nayar"]
burley_diffuse = _formulas["burley_diffuse"]
eon_albedo = _formulas["eon_albedo"]
eon_albedo_fast = _formulas["eon_albedo_fast"]
eon_diffuse = _formulas["eon_diffuse"]
thin_film_belcour = _formulas["thin_film_belcour"]
thin_film_xyz = _formulas["thin_film_xyz"]
thin_film_xyz_fast = _formulas["thin_film_xyz_fast"]
rgb_from_reflectance_xyz = _formulas["rgb_from_reflectance_xyz"]


def mean_fresnel(n: ArrayLike) -> Floats:
    """A dielectric's exact reflectance under uniform light. Below 1, n is seen from inside."""
    return call_target(_optics.mean_fresnel, n=n)


def beckmann_g1(a: ArrayLike) -> Floats:
    """Exact Smith masking of Beckmann, from `beckmann_slope`. It is used for Phong too."""
    return call_target(_optics.beckmann_g1, a=a)


def dfg(n_dot_v: ArrayLike, roughness: ArrayLike) -> tuple[Floats, Floats]:
    """The split sum's (A, B), to 1e-5: the albedo of height-correlated GGX is F0 * A + B."""
    scale, bias = np.moveaxis(call_target(_optics.dfg, n_dot_v=n_dot_v, roughness=roughness), -1, 0)
    return scale, bias


def mean_ggx_albedo(roughness: ArrayLike) -> Floats:
    """The cosine-weighted mean of A + B."""
    return call_target(_optics.mean_ggx_albedo, roughness=roughness)


def burley_albedo(n_dot_v: ArrayLike, roughness: ArrayLike) -> Floats:
    """The exact albedo of white `burley_diffuse`."""
    return call_target(_optics.burley_albedo, n_dot_v=n_dot_v, roughness=roughness)


def _parts(index: Any) -> tuple[Any, Any]:
    return (np.real(index), np.imag(index)) if np.iscomplexobj(index) else (index, 0.0)


def _observer(space: Space) -> list[Any]:
    return [WAVELENGTHS_NM, *colour_weights(space).T]


def thin_film(
    cos_theta: ArrayLike,
    thickness_nm: ArrayLike,
    wavelength_nm: ArrayLike,
    n_film: ArrayLike,
    n_base: ArrayLike,
) -> Any:
    """Exact reflectance of a clear film, by the Airy sum. A metal base has the index n + 1j * kappa."""
    return _formulas["thin_film"](cos_theta, thickness_nm, wavelength_nm, n_film, *_parts(n_base))


def thin_film_colour(
    cos_theta: ArrayLike,
    thickness_nm: ArrayLike,
    n_film: ArrayLike,
    n_base: ArrayLike,
    space: Space = "srgb",
) -> Floats:
    """`thin_film` over the spectrum, shaped (..., 3): linear sRGB under D65, or equal-energy XYZ."""
    n, kappa = _parts(n_base)
    return call_target(
        functools.partial(_optics.thin_film_colour, _observer(space)),
        cos_theta=cos_theta, thickness_nm=thickness_nm, n_film=n_film, n_base=n, kappa_base=kappa,
    )  # fmt: skip


def dfg_lut(size: int = 128, layout: Literal["warped", "conventional"] = "warped") -> Lut:
    """(A, B) with rows of roughness and columns of n_dot_v. Texels are right to 1e-4.

    A conventional table is sampled directly at (n_dot_v, roughness), as most engines do.
    """
    conventional = choose("layout", layout, {"warped": False, "conventional": True})
    return Lut(_optics.dfg_lut(max(size, 0), conventional))


def mean_ggx_albedo_lut(size: int = 32) -> Lut:
    return Lut(_optics.mean_ggx_albedo_lut(max(size, 0)))


def thin_film_lut(
    n_film: float = 1.33,
    n_base: complex = 1.0,
    max_thickness_nm: float = 1000.0,
    size: tuple[int, int] = (32, 128),
) -> Lut:
    """`thin_film_colour` with rows of cos_theta, from 0.05, and columns of thickness."""
    indices = [n_film, n_base.real, n_base.imag]
    rows, columns = (max(side, 0) for side in size)
    return Lut(_optics.thin_film_lut(_observer("srgb"), indices, max_thickness_nm, rows, columns))


def fit_fresnel(n: complex = 1.5, kappa: float = 0.0, published: bool = False) -> Fit:
    """One material over cos_theta. The rival is Schlick, or F82 for a conductor."""
    return Fit(_optics.fit_fresnel(list(np.array([[n.real], [n.imag + kappa], [1.0]])))[published])


def fit_mean_fresnel(published: bool = False) -> Fit:
    """Over n from 1 to 3. The rival is d'Eon 2021."""
    return Fit(_optics.fit_mean_fresnel()[published])


def fit_beckmann_g1(published: bool = False) -> Fit:
    """Over `beckmann_slope`. The rival is Walter et al. 2007."""
    return Fit(_optics.fit_beckmann_g1()[published])


def fit_dfg(form: Literal["small", "large"] = "small", published: bool = False) -> Fit:
    """(A, B) over (n_dot_v, roughness), each from 1/128. The rivals are Karis 2014 and MaterialX."""
    solve = choose("form", form, {"small": _optics.fit_dfg_small, "large": _optics.fit_dfg_large})
    return Fit(solve()[published])


def fit_burley_albedo(published: bool = False) -> Fit:
    """Over (n_dot_v, roughness). The rival is Hill's fit."""
    return Fit(_optics.fit_burley_albedo()[published])
