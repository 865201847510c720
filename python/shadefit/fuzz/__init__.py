"""Fuzz, or sheen: a thin layer of fibres over a base, after Patry 2020.

Directions are unit vectors that point away from the surface: n is the layer's normal, t the fibre,
u points to the light and v to the viewer. See docs/fuzz.md.
"""

import functools
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, slab
from .._arrays import Floats, call_target, choose
from .._core import fuzz as _fuzz
from .._fit import Fit
from .._formulas import documented, publish
from .._lut import Lut
from .._settings import defaults_of
from ..slab import Walk as Walk

Phase = Literal["sggx", "schlick"]

_DEFAULT = defaults_of(_fuzz.settings())
_MATERIAL = defaults_of(_fuzz.material_settings())
_formulas = publish(globals(), _fuzz.shader_formulas() + _fuzz.reference_formulas())
_slab_frame = _fuzz.slab_frame()
__getattr__ = _formulas.attribute


def _phase(name: str) -> _fuzz.Phase:
    return choose("phase", name, _fuzz.Phase.__members__)


def _form(name: str) -> _fuzz.Form:
    return choose("form", name, _fuzz.Form.__members__)


def schlick_fibre_r(k: ArrayLike) -> Floats:
    """The Schlick fibre's normalisation, by quadrature, for k in [-0.99, 0]."""
    return call_target(_fuzz.schlick_fibre_normalisation, k=k)


def schlick_p_s(n_dot_u: ArrayLike, t_dot_u: ArrayLike, t_dot_n: ArrayLike, k: ArrayLike) -> Floats:
    """P_s of the Schlick fibre, by quadrature, for light above the horizon."""
    return call_target(_fuzz.schlick_p_s, n_dot_u=n_dot_u, t_dot_u=t_dot_u, t_dot_n=t_dot_n, k=k)


def mean_p_s(alpha: ArrayLike, tilt: ArrayLike, phase: Phase = "sggx") -> Floats:
    """The cosine-weighted mean of P_s, by quadrature. For Schlick fibres, pass k as `alpha`."""
    return call_target(functools.partial(_fuzz.mean_p_s, _phase(phase)), alpha=alpha, tilt=tilt)


def ambient_integral(
    n_dot_v: ArrayLike,
    t_dot_v: ArrayLike,
    t_dot_n: ArrayLike,
    alpha: ArrayLike,
    density: ArrayLike,
    phase: Phase = "sggx",
) -> Floats:
    """What white fibres return of uniform light after one scattering, by quadrature."""
    target = functools.partial(_fuzz.ambient_integral, _phase(phase))
    return call_target(
        target, n_dot_v=n_dot_v, t_dot_v=t_dot_v, t_dot_n=t_dot_n, alpha=alpha, density=density
    )


def walk(
    n: ArrayLike,
    t: ArrayLike,
    u: ArrayLike | None,
    v: ArrayLike,
    albedo: ArrayLike,
    density: ArrayLike,
    alpha: ArrayLike,
    base_albedo: ArrayLike,
    *,
    extinction: slab.Extinction = "physical",
    **options: Any,
) -> Walk:
    """SGGX fibres over a Lambertian base, path traced with all orders of scattering.

    The arguments broadcast, and `u=None` is uniform light. The options are `paths`, `seed` and
    `max_events`, as for `slab.Stack.walk`. A "constant" extinction is the talk's medium.
    """
    local = _slab_frame(n, t, n if u is None else u, v)
    fibres = slab.Fibres(density, alpha, albedo, local.tilt, local.azimuth, extinction)
    stack = slab.Stack([fibres, slab.Lambert(base_albedo)])
    return stack.walk(None if u is None else local.u, local.v, **options)


def fit_p_s(
    alpha: float,
    tilt: float,
    form: Literal["refined", "published"] = "refined",
    phase: Phase = "sggx",
) -> Fit:
    """P_s of one material, over (n_dot_u, t_dot_u). For Schlick fibres, pass k as `alpha`."""
    return Fit(_fuzz.fit_p_s(_phase(phase), alpha, tilt, _form(form)))


def fit_p_s_two_stage(phase: Phase = "sggx") -> Fit:
    """The published quadratic with fitted coefficients, over (n_dot_u, t_dot_u, alpha, tilt)."""
    return Fit(_fuzz.fit_p_s_two_stage(_phase(phase)))


def p_s_coefficient_luts(phase: Phase = "sggx", size: int = _DEFAULT.lut_size) -> tuple[Lut, Lut]:
    """The last two arguments of `p_s_quadratic`, as tables over (alpha, tilt)."""
    linear, square = _fuzz.p_s_coefficient_luts(_phase(phase), size)
    return Lut(linear), Lut(square)


def fit_mean_p_s() -> Fit:
    """The mean of P_s for SGGX fibres, over (alpha, t_dot_n)."""
    return Fit(_fuzz.fit_mean_p_s())


def fit_g(max_density: float = _DEFAULT.max_density) -> Fit:
    """G / (2 pi), over (n_dot_v, density). Its op count includes P_e."""
    return Fit(_fuzz.fit_g(max_density))


def fit_q(max_density: float = _DEFAULT.max_density) -> Fit:
    """Q, over density."""
    return Fit(_fuzz.fit_q(max_density))


def fit_schlick_fibre_r() -> Fit:
    """The Schlick fibre's normalisation, over k."""
    return Fit(_fuzz.fit_schlick_normalisation())


@functools.lru_cache(maxsize=8)
def _shared_fits(max_density: float) -> _fuzz.SharedFits:
    return _fuzz.SharedFits(max_density)


def ambient_light(
    n: ArrayLike,
    t: ArrayLike,
    v: ArrayLike,
    radiance: ArrayLike,
    albedo: ArrayLike,
    density: ArrayLike,
    alpha: ArrayLike,
    max_density: float = _DEFAULT.max_density,
) -> Any:
    """Ambient light on SGGX fibres in the talk's model, as the header computes it.

    It returns `.scattered` and `.base_attenuation`. `radiance` comes from `mean_radiance`.
    """
    return _shared_fits(max_density).formula("ambient_light")(
        n, t, v, radiance, albedo, density, alpha
    )


@functools.lru_cache(maxsize=8)
def _per_pixel(name: str, max_density: float) -> _core.Formula:
    return _per_pixel_products(max_density).formula(name)


_per_pixel_products = functools.lru_cache(maxsize=4)(_fuzz.per_pixel_products)


def sheen_direct_light(
    n: ArrayLike,
    t: ArrayLike,
    u: ArrayLike,
    v: ArrayLike,
    albedo: ArrayLike,
    base_albedo: ArrayLike,
    density: ArrayLike,
    alpha: ArrayLike,
    max_density: float = _DEFAULT.max_density,
) -> Any:
    """One light in our model, where every argument may vary per pixel.

    It returns `.scattered`, which includes the light's cosine, and `.base_attenuation`.
    """
    formula = _per_pixel("sheen_direct_light", max_density)
    return formula(n, t, u, v, albedo, base_albedo, density, alpha)


def sheen_ambient_light(
    n: ArrayLike,
    t: ArrayLike,
    v: ArrayLike,
    radiance: ArrayLike,
    albedo: ArrayLike,
    base_albedo: ArrayLike,
    density: ArrayLike,
    alpha: ArrayLike,
    max_density: float = _DEFAULT.max_density,
) -> Any:
    """The same for ambient light. `radiance` comes from `mean_radiance`."""
    formula = _per_pixel("sheen_ambient_light", max_density)
    return formula(n, t, v, radiance, albedo, base_albedo, density, alpha)


@dataclass(frozen=True)
class Sheen:
    """A standard's parameters, under their own names, and how far they are from the slab."""

    parameters: dict[str, Any]
    #: The RMS error of the BRDF times the light's cosine, over its RMS.
    relative_error: float


@dataclass(frozen=True)
class Material:
    """Fibres whose density, spread and tilt are constant, so that they can be folded into a shader.

    By default it is our model, fitted to the slab. Set `energy` and `ambient` to "published" for the
    talk's, whose forms `phase` and `p_s` choose. `deferred` adds `diffuse` and `ambient_diffuse`,
    which use `phase`, `brightness` and `wrap`.
    """

    name: str = _MATERIAL.name
    density: float = _MATERIAL.density
    spread: float = _MATERIAL.spread
    tilt: float = _MATERIAL.tilt
    phase: Phase = _MATERIAL.phase
    p_s: Literal["refined", "published", "exact"] = _MATERIAL.p_s
    energy: Literal["preserving", "published"] = _MATERIAL.energy
    ambient: Literal["fitted", "published"] = _MATERIAL.ambient
    deferred: bool = _MATERIAL.deferred
    brightness: float = _MATERIAL.brightness
    wrap: float = _MATERIAL.wrap

    @functools.lru_cache(maxsize=32)  # noqa: B019 (a material is a small value, not a resource)
    def _baked(self) -> _core.Products:
        return _fuzz.material_products(asdict(self), _DEFAULT.max_density)

    def _formula(self, name: str) -> _core.Formula:
        formulas = {formula.name: formula for formula in self._baked().header.formulas}
        if f"{self.name}_{name}" not in formulas:
            raise AttributeError(f"{name} needs a material made with deferred=True")
        return documented(formulas[f"{self.name}_{name}"])

    @property
    def fits(self) -> dict[str, Fit]:
        """Ours has "radiance" and "single_albedo", and the talk's "p_s" and "ambient"."""
        return {fit.name.removeprefix(f"{self.name}_"): Fit(fit) for fit in self._baked().fits}

    @property
    def direct_light(self) -> _core.Formula:
        """(n, comb, u, v, albedo, base_albedo) -> .scattered, .base_attenuation"""
        return self._formula("direct_light")

    @property
    def ambient_light(self) -> _core.Formula:
        """(n, comb, v, radiance, albedo, base_albedo) -> .scattered, .base_attenuation"""
        return self._formula("ambient_light")

    @property
    def diffuse(self) -> _core.Formula:
        """(n, t, u, v, albedo, fuzziness) -> the deferred variant's BRDF times cosine."""
        return self._formula("diffuse")

    @property
    def ambient_diffuse(self) -> _core.Formula:
        """(n, v, albedo, fuzziness) -> what replaces the albedo in the deferred ambient light."""
        return self._formula("ambient_diffuse")

    def nearest_sheen(
        self, standard: Literal["gltf", "openpbr"], albedo: ArrayLike, base_albedo: ArrayLike
    ) -> Sheen:
        """The parameters of KHR_materials_sheen or of OpenPBR's fuzz that look most like it."""
        fibres, base = (np.broadcast_to(colour, 3).tolist() for colour in (albedo, base_albedo))
        chosen = choose("standard", standard, _fuzz.SheenStandard.__members__)
        found = _fuzz.nearest_sheen(asdict(self), fibres, base, chosen)
        colour, roughness = np.round(found.colour, 4).tolist(), round(found.roughness, 4)
        if standard == "gltf":
            return Sheen(
                {"sheenColorFactor": colour, "sheenRoughnessFactor": roughness},
                found.relative_error,
            )
        fuzz = {
            "fuzz_weight": round(found.weight, 4),
            "fuzz_color": colour,
            "fuzz_roughness": roughness,
        }
        return Sheen(fuzz, found.relative_error)

    def emit(self, language: str, prefix: str = "sf_") -> str:
        """A header with this material's functions alone."""
        return self._baked().header.emit(language, prefix)


_EXAMPLES = {settings["name"]: Material(**settings) for settings in _DEFAULT.materials}
CRUSHED_VELVET = _EXAMPLES["crushed_velvet"]
DEFERRED = _EXAMPLES["deferred"]
