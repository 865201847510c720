"""Stacks of plane layers, path traced: the ground truth of fuzz, coats and skin.

z is up, and the air above has the index 1. Every number may be an array, and they all broadcast.
Colours are RGB on a last axis, or one number for grey. See docs/slab.md.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import unmasked
from ._core import slab as _slab
from ._settings import defaults_of

Extinction = Literal["physical", "constant"]

_SURFACE = defaults_of(_slab.surface_settings())
_FIBRES = defaults_of(_slab.fibres_settings())
_MEDIUM = defaults_of(_slab.medium_settings())
_LAMBERT = defaults_of(_slab.lambert_settings())
_GGX = defaults_of(_slab.ggx_settings())
_WALK = defaults_of(_slab.walk_settings())
_COLOURS = ("albedo", "f0")
_MAX_POINTS = 1 << 23


@dataclass(frozen=True)
class Surface:
    """The top of a dielectric whose index is `ior`. It is GGX, and smooth if `alpha` is 0."""

    ior: ArrayLike = _SURFACE.ior
    alpha: ArrayLike = _SURFACE.alpha


@dataclass(frozen=True)
class Fibres:
    """SGGX fibres that lean `tilt` from z, towards `azimuth` from x.

    `density` is the optical depth across the fibres, and `alpha` their projected area along their
    axis. A "constant" extinction is that of Patry 2020, which is not reciprocal.
    """

    density: ArrayLike = _FIBRES.density
    alpha: ArrayLike = _FIBRES.alpha
    albedo: ArrayLike = tuple(_FIBRES.albedo)
    tilt: ArrayLike = _FIBRES.tilt
    azimuth: ArrayLike = _FIBRES.azimuth
    extinction: Extinction = _FIBRES.extinction


@dataclass(frozen=True)
class Medium:
    """Particles, `depth` mean free paths deep. With an albedo of 0 it only absorbs.

    They scatter as Henyey-Greenstein with `g`, except for `second_share`, which uses `second_g`.
    """

    depth: ArrayLike = _MEDIUM.depth
    albedo: ArrayLike = tuple(_MEDIUM.albedo)
    g: ArrayLike = _MEDIUM.g
    second_g: ArrayLike = _MEDIUM.second_g
    second_share: ArrayLike = _MEDIUM.second_share


@dataclass(frozen=True)
class Lambert:
    """An opaque diffuse base."""

    albedo: ArrayLike = tuple(_LAMBERT.albedo)


@dataclass(frozen=True)
class Ggx:
    """An opaque glossy base with Schlick's Fresnel, and with every bounce between its facets."""

    f0: ArrayLike = tuple(_GGX.f0)
    alpha: ArrayLike = _GGX.alpha


Layer = Surface | Fibres | Medium | Lambert | Ggx


@dataclass(frozen=True)
class Walk:
    """Monte Carlo estimates in RGB, each with its standard error."""

    #: The share of the light that leaves upwards, mirror reflections included.
    albedo: NDArray[np.float64]
    albedo_error: NDArray[np.float64]
    #: Towards the view, without mirror reflections. Under a sky, pi times this is the brightness.
    brdf: NDArray[np.float64]
    brdf_error: NDArray[np.float64]
    #: The share of the light that leaves downwards, from a stack that has no base.
    transmittance: NDArray[np.float64]
    transmittance_error: NDArray[np.float64]


def _with_lanes(name: str, value: Any) -> NDArray[np.float64]:
    """The value with a last axis, which is 3 long for a colour or a direction and otherwise 1."""
    array = unmasked(name, value).astype(float, casting="same_kind")
    if name in _COLOURS and array.shape[-1:] in ((), (1,)):
        return np.asarray(array * np.ones(3))
    if name not in (*_COLOURS, "light", "view"):
        return array[..., None]
    if array.shape[-1:] != (3,):
        raise ValueError(f"{name} has shape {array.shape}, but its last axis must have length 3")
    return array


@dataclass(frozen=True)
class Stack:
    """Up to eight layers, from the top down. Only the last may be a Lambert or Ggx base."""

    layers: Sequence[Layer]

    def __post_init__(self) -> None:
        for layer in self.layers:
            if not isinstance(layer, Layer):
                raise TypeError(f"{layer!r} is not a Surface, Fibres, Medium, Lambert or Ggx")

    def walk(
        self,
        light: ArrayLike | None = None,
        view: ArrayLike | None = None,
        *,
        paths: int = _WALK.paths,
        seed: int = _WALK.seed,
        max_events: int | None = None,
    ) -> Walk:
        """Traces `paths` paths for each point. The unit vectors point away from the stack.

        With no `light`, it comes from a uniform sky. With no `view`, the BRDF is left at 0.
        `max_events` ends a path after so many events in fibres, media or the base.
        """
        groups: list[dict[str, Any]] = [{"light": light, "view": view}, *map(vars, self.layers)]
        arrays = {
            (index, name): _with_lanes(name, value)
            for index, group in enumerate(groups)
            for name, value in group.items()
            if name != "extinction" and (index or value is not None)
        }
        try:
            shape = np.broadcast_shapes(*(array.shape[:-1] for array in arrays.values()))
        except ValueError:
            shapes = ", ".join(f"{name} {array.shape[:-1]}" for (_, name), array in arrays.items())
            raise ValueError(f"the shapes do not broadcast: {shapes}") from None
        if (count := math.prod(shape)) > _MAX_POINTS:
            raise ValueError(f"the arguments make {count} points, but the limit is {_MAX_POINTS}")

        groups = [dict(group) for group in groups]
        for (index, name), array in arrays.items():
            lanes = array.shape[-1]
            groups[index][name] = np.broadcast_to(array, (*shape, lanes)).reshape(count, lanes)
        shots = _slab.Shots(count, groups[0]["light"], groups[0]["view"])
        for layer, fields in zip(self.layers, groups[1:], strict=True):
            getattr(shots, f"add_{type(layer).__name__.lower()}")(fields)
        found = shots.walk({"paths": int(paths), "seed": seed, "max_events": max_events or 0})
        return Walk(*found.transpose(1, 0, 2).reshape(6, *shape, 3))
