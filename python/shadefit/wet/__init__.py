"""Wet surfaces: albedo under a film or with liquid in the pores, and whole wet materials.

Albedos are linear, per channel or per wavelength. See docs/wet.md.
"""

import functools
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import optics, slab
from .._arrays import Columns, Floats, call_target, choose, scalar_map, unmasked
from .._core import wet as _wet
from .._fit import Fit
from .._formulas import publish
from .._settings import defaults_of
from ._coat import Coat as Coat

Model = Literal["film", "porous"]
Recipe = Literal["ours", "lagarde", "lagarde_flood", "naughty_dog"]

_LIQUID = defaults_of(_wet.liquid_settings())
_FLAT = (0.0, 0.0, 1.0)
_formulas = publish(globals(), _wet.shader_formulas() + _wet.reference_formulas())
__getattr__ = _formulas.attribute


@functools.lru_cache(maxsize=64)
def _two_numbers(target: Callable[[Columns], Columns], *values: float) -> tuple[float, ...]:
    return tuple(column.item() for column in target([np.array([value], float) for value in values]))


def _two_constants(target: Callable[[Columns], Columns], **arguments: ArrayLike) -> Any:
    """Plain numbers stay plain, so that they do not widen a float32 texture."""
    numbers: list[Any] = list(arguments.values())
    if all(type(value) in (float, int) for value in numbers):
        return _two_numbers(target, *numbers)
    both = np.moveaxis(call_target(target, **arguments), -1, 0)
    is_typed = any(isinstance(value, np.ndarray) for value in arguments.values())
    return both if is_typed else both.tolist()


def film_constants(
    n_liquid: ArrayLike = _LIQUID.n_liquid, n_solid: ArrayLike = _LIQUID.n_solid
) -> Any:
    """Lekner and Dorf's (p, c): the share trapped by the film, and the gain in light entering the solid."""
    return _two_constants(_wet.film_constants, n_liquid=n_liquid, n_solid=n_solid)


def submerged_albedo(
    dry: ArrayLike, n_liquid: ArrayLike = _LIQUID.n_liquid, n_solid: ArrayLike = _LIQUID.n_solid
) -> Any:
    """The solid's own albedo under the liquid."""
    return _formulas["submerged_albedo"](dry, film_constants(n_liquid, n_solid)[1])


def film_albedo(
    dry: ArrayLike, n_liquid: ArrayLike = _LIQUID.n_liquid, n_solid: ArrayLike = _LIQUID.n_solid
) -> Any:
    """The body albedo under a film: the base colour, if the renderer applies the film's Fresnel."""
    return _formulas["film_body_albedo"](dry, *film_constants(n_liquid, n_solid))


def film_diffuse_albedo(
    dry: ArrayLike, n_liquid: ArrayLike = _LIQUID.n_liquid, n_solid: ArrayLike = _LIQUID.n_solid
) -> Any:
    """The diffuse part of the albedo under a uniform sky."""
    body = film_albedo(dry, n_liquid, n_solid)
    return body * (1 - optics.mean_fresnel(n_liquid)).astype(body.dtype)


def film_total_albedo(
    dry: ArrayLike,
    n_liquid: ArrayLike = _LIQUID.n_liquid,
    n_solid: ArrayLike = _LIQUID.n_solid,
    cos_theta: ArrayLike = 1.0,
) -> Any:
    """With the film's mirror reflection. A very dark surface gets brighter."""
    body = film_albedo(dry, n_liquid, n_solid)
    return body + (1 - body) * optics.fresnel_dielectric(cos_theta, n_liquid).astype(body.dtype)


def invert_film_albedo(
    wet: ArrayLike, n_liquid: ArrayLike = _LIQUID.n_liquid, n_solid: ArrayLike = _LIQUID.n_solid
) -> Any:
    """The dry albedo whose `film_albedo` is `wet`."""
    return _formulas["film_dry_albedo"](wet, *film_constants(n_liquid, n_solid))


def porous_albedo(dry: ArrayLike, k: ArrayLike = _LIQUID.k) -> Any:
    """Albedo with liquid in the pores. k is (1 - g) of the wet grains over that of the dry ones."""
    return _formulas["porous_albedo"](dry, k)


def invert_porous_albedo(wet: ArrayLike, k: ArrayLike = _LIQUID.k) -> Any:
    """The dry albedo whose `porous_albedo` is `wet`."""
    return _formulas["porous_dry_albedo"](wet, k)


def subsurface(
    dry: ArrayLike,
    g_dry: ArrayLike = 0.83,
    g_wet: ArrayLike = 0.96,
    n_liquid: ArrayLike | None = _LIQUID.n_liquid,
) -> slab.Stack:
    """The wet material of Jensen, Legakis and Dorsey 1999, to path trace.

    Its grains have the RGB albedo `dry` in bulk, and the liquid raises their mean cosine of
    scattering from `g_dry` to `g_wet`. With `n_liquid=None`, no film covers them.
    """
    grains = _formulas["grain_albedo"](dry, np.expand_dims(g_dry, -1))
    # What little light gets through the medium meets a base of about the same albedo.
    below = _formulas["subsurface_albedo"](dry, *(np.expand_dims(g, -1) for g in (g_dry, g_wet)))
    layers: list[slab.Layer] = [slab.Medium(300, grains, g_wet), slab.Lambert(below)]
    return slab.Stack(layers if n_liquid is None else [slab.Surface(n_liquid), *layers])


def film_shares(tau: ArrayLike = 0.0, n_liquid: ArrayLike = _LIQUID.n_liquid) -> Any:
    """The shares of the solid's diffuse light that return to it (`trapped`), and that escape."""
    return _two_constants(_wet.film_shares, n_liquid=n_liquid, tau=tau)


def film_brdf(
    n_dot_l: ArrayLike,
    n_dot_v: ArrayLike,
    submerged: ArrayLike,
    tau: ArrayLike = 0.0,
    n_liquid: ArrayLike = _LIQUID.n_liquid,
) -> Any:
    """A smooth film of optical depth tau on Lambert, less the mirror term. It is exact."""
    trapped, _ = film_shares(tau, n_liquid)
    return _formulas["film_diffuse"](n_dot_l, n_dot_v, submerged, n_liquid, tau, trapped)


def film_directional_albedo(
    cosine: ArrayLike,
    submerged: ArrayLike,
    tau: ArrayLike = 0.0,
    n_liquid: ArrayLike = _LIQUID.n_liquid,
) -> Any:
    """The albedo of `film_brdf` for light at this cosine, with the mirror term."""
    shares = film_shares(tau, n_liquid)
    return _formulas["film_directional_albedo"](cosine, submerged, n_liquid, tau, *shares)


def _model(name: Model) -> _wet.Model:
    return choose("model", name, _wet.Model.__members__)


def fit_albedo(
    model: Model = "film",
    ops: int = 3,
    n_liquid: float = _LIQUID.n_liquid,
    n_solid: float = _LIQUID.n_solid,
    k: float = _LIQUID.k,
    published: bool = False,
) -> Fit:
    """The wet albedo in 2 or 3 ops, exact at both ends. The published rival is Naughty Dog's square."""
    liquid = {"n_liquid": n_liquid, "n_solid": n_solid, "k": k}
    return Fit(_wet.fit_albedo(_model(model), ops, liquid)[published])


def fit_measurements(
    dry: ArrayLike,
    wet: ArrayLike,
    model: Model = "porous",
    absorption: ArrayLike | None = None,
    n_liquid: float = _LIQUID.n_liquid,
    n_solid: float = _LIQUID.n_solid,
) -> Fit:
    """Fits `k`, or the film's `trapped`, to measured pairs or spectra, without their mirror term.

    With the liquid's `absorption` per mm at each sample or wavelength, it also fits the light's `path` in mm.
    """
    before, after = unmasked("dry", dry).astype(float), unmasked("wet", wet).astype(float)
    if before.squeeze().shape != after.squeeze().shape:
        raise ValueError(
            f"dry has shape {before.shape} and wet {after.shape}, but need one value per sample"
        )
    if after.sum() > before.sum():
        raise ValueError("wet is brighter than dry, which no model gives: are they swapped?")
    per_mm = unmasked("absorption", [] if absorption is None else absorption).astype(float)
    if per_mm.shape == before.shape[-1:]:
        per_mm = np.broadcast_to(per_mm, before.shape).copy()
    liquid = {"n_liquid": n_liquid, "n_solid": n_solid}
    return Fit(_wet.fit_measurements(_model(model), before, after, per_mm, liquid))


def wet_surface(
    albedo: ArrayLike,
    roughness: ArrayLike,
    wetness: ArrayLike,
    *,
    flood: ArrayLike = 0.0,
    porosity: ArrayLike | None = None,
    metalness: ArrayLike = 0.0,
    f0: ArrayLike = 0.04,
    occlusion: ArrayLike = 1.0,
    normal: ArrayLike = _FLAT,
    water_normal: ArrayLike = _FLAT,
    recipe: Recipe = "ours",
) -> Any:
    """A material from dry (0) through damp (1/2) to puddle (1), on values or whole texture sets.

    It returns .albedo, .roughness, .f0, .occlusion, .diffuse_normal and .specular_normal. `flood`
    comes from `flood_level`. By default, porosity is guessed from the roughness.
    """
    recipes = {
        n: _formulas[f"wet_surface_{n}"] for n in ("lagarde", "lagarde_flood", "naughty_dog")
    }
    formula = choose("recipe", recipe, {"ours": _water_surface(), **recipes})
    if porosity is None:
        porosity = _formulas["porosity_from_roughness"](roughness)
        porosity = porosity if isinstance(roughness, np.ndarray) else porosity.tolist()
    dry = {
        "albedo": albedo, "roughness": roughness, "f0": f0, "metalness": metalness,
        "porosity": porosity, "occlusion": occlusion, "normal": normal,
    }  # fmt: skip
    dry = {name: scalar_map(values) for name, values in dry.items()}
    return formula(dry, scalar_map(wetness), scalar_map(flood), water_normal)


@functools.cache
def _water_surface() -> Any:
    return _wet.wetting_products({}).formula("wet_surface")


def drying_times(is_wet: ArrayLike, edge_time: float, time_per_texel: float) -> Floats:
    """`half_time` for `drying_wetness`, from a (height, width) mask: edges dry first."""
    mask = scalar_map(unmasked("is_wet", is_wet)) >= 0.5
    if mask.ndim != 2:
        raise ValueError(f"is_wet has shape {mask.shape}, but must be (height, width)")
    for name, time in {"edge_time": edge_time, "time_per_texel": time_per_texel}.items():
        if not 0 <= time < np.inf:
            raise ValueError(f"{name} is {time}, but must be in [0, inf)")
    distances = _wet.distance_to_dry(mask).clip(max=np.hypot(*mask.shape))
    return np.asarray(edge_time + time_per_texel * distances)
