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
from .._formulas import publish
from .._lut import Lut
from .._settings import defaults_of
from .spectra import WAVELENGTHS_NM, Space
from .spectra import Material as Material
from .spectra import colour_weights as colour_weights
from .spectra import spectrum_to_rgb as spectrum_to_rgb

_DEFAULT = defaults_of(_optics.settings())
_FILM = defaults_of(_optics.film_settings())
_formulas = publish(globals(), _optics.shader_formulas() + _optics.reference_formulas())
__getattr__ = _formulas.attribute


def mean_fresnel(n: ArrayLike) -> Floats:
    """A dielectric's exact reflectance under uniform light. Below 1, n is seen from inside."""
    return call_target(_optics.mean_fresnel, n=n)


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


@functools.cache
def _film_colour(space: Space) -> _optics.Spectral:
    return _optics.Spectral.thin_film(_observer(space))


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
        _film_colour(space).at,
        cos_theta=cos_theta, thickness_nm=thickness_nm, n_film=n_film, n_base=n, kappa_base=kappa,
    )  # fmt: skip


def dfg_lut(
    size: int = _DEFAULT.dfg_size, layout: Literal["warped", "conventional"] = _DEFAULT.dfg_layout
) -> Lut:
    """`dfg` with rows of roughness and columns of n_dot_v. Texels are right to 1e-4.

    A conventional table is sampled directly at (n_dot_v, roughness), as most engines do.
    """
    return Lut(_optics.dfg_lut({"dfg_size": size, "dfg_layout": layout}))


def mean_ggx_albedo_lut(size: int = _optics.MEAN_ALBEDO_TEXELS) -> Lut:
    return Lut(_optics.mean_ggx_albedo_lut(max(size, 0)))


def thin_film_lut(
    n_film: float = _FILM.n_film,
    n_base: complex = _FILM.n_base,
    max_thickness_nm: float = _FILM.max_thickness_nm,
    size: tuple[int, int] = (_FILM.rows, _FILM.columns),
) -> Lut:
    """`thin_film_colour` with rows of cos_theta, from 0.05, and columns of thickness."""
    film = {
        "n_film": n_film, "n_base": n_base.real, "kappa_base": n_base.imag,
        "max_thickness_nm": max_thickness_nm, "rows": size[0], "columns": size[1],
    }  # fmt: skip
    return Lut(_optics.thin_film_lut(_observer("srgb"), film))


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
