"""Texture sets in layers, and the occlusion of the height field that they leave."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import wet
from .._arrays import scalar_map, unmasked
from .._core import Formula
from .._core import effects as _effects

_FLAT = (0.0, 0.0, 1.0)
_FAR = 1e30


@dataclass(frozen=True, eq=False)
class Layer:
    """A material, and where it lies. Values are numbers or maps, which broadcast together.

    Colours and normals have a last axis of 3; normals are decoded, in tangent space. Heights are in
    cm. Of the first layer, only the material and its wetness count.
    """

    albedo: ArrayLike = 0.5
    roughness: ArrayLike = 0.5
    height: ArrayLike = 0.0
    normal: ArrayLike = _FLAT
    metalness: ArrayLike = 0.0
    porosity: ArrayLike = 0.5
    f0: ArrayLike = 0.04
    occlusion: ArrayLike = 1.0
    #: Added to the wetness below it. A negative value dries.
    wetness: ArrayLike = 0.0
    #: 0 and 1 always decide; in between, the higher surface wins.
    mask: ArrayLike = 1.0
    #: It lies on slopes in this range of radians, fading over `slope_feather` of their cosine, or
    #: less if that would reach level ground.
    slope: tuple[float, float] = (0.0, math.pi)
    slope_feather: float = 0.1
    #: It lies where the height so far is in this range, fading over `altitude_feather` cm.
    altitude: tuple[float, float] = (-math.inf, math.inf)
    altitude_feather: float = 0.5
    #: 1 keeps it on the previous layer, and -1 off it.
    on_previous: ArrayLike = 0.0
    #: The difference in height that outweighs half the mask, and the width of the transition.
    relief_cm: ArrayLike = 1.0
    softness: ArrayLike = 0.2
    #: The share of the height below that it adds to its own.
    drape: ArrayLike = 0.0
    #: At 0 it only adds wetness and its border.
    opacity: ArrayLike = 1.0
    #: Multiplies the albedo, and adds to the wetness, along its edge.
    border_tint: ArrayLike = 1.0
    border_wetness: ArrayLike = 0.0

    def _fields(self) -> dict[str, Any]:
        if not 0 <= self.slope[0] <= self.slope[1] <= math.pi:
            raise ValueError(
                f"slope is {self.slope}, but must be a rising range of radians in [0, pi]"
            )
        if not self.altitude[0] <= self.altitude[1]:
            raise ValueError(f"altitude is {self.altitude}, but must be a rising range")
        if not (self.slope_feather > 0 and self.altitude_feather > 0):
            raise ValueError("slope_feather and altitude_feather must be positive")
        # Open ends lie beyond any cosine, since stored normals are not quite unit vectors.
        steepest = math.cos(self.slope[1]) if self.slope[1] < math.pi else -_FAR
        flattest = math.cos(self.slope[0]) if self.slope[0] > 0 else _FAR
        # Cosines crowd near 1, where the fade would reach level ground.
        feather = min(self.slope_feather, max(abs(1 - flattest), 1e-6))
        return {name: scalar_map(values) for name, values in vars(self).items()} | {
            "facing": (steepest, flattest, feather),
            "altitude": (
                max(self.altitude[0], -_FAR),
                min(self.altitude[1], _FAR),
                self.altitude_feather,
            ),
            "coverage": 1.0,
        }


@functools.cache
def _stack_formula(layers: int) -> Formula:
    return _effects.layer_stack(layers, wet._water_surface())


def layer_stack(
    layers: Sequence[Layer],
    up: ArrayLike = _FLAT,
    water_level: ArrayLike | None = None,
    water_normal: ArrayLike = _FLAT,
) -> Any:
    """Blends layers from the bottom up in one pass, and wets the result once.

    `up` is the world's, in tangent space, and water stands below `water_level` cm. It returns .albedo,
    .roughness, .f0, .metalness, .occlusion, .diffuse_normal, .specular_normal, .height and .wetness.
    """
    if not layers:
        raise ValueError("layers is empty, but needs at least a base")
    level = -_FAR if water_level is None else scalar_map(water_level)
    return _stack_formula(len(layers) - 1)(
        *(layer._fields() for layer in layers), up, level, water_normal
    )


def _height_map(heights: ArrayLike) -> NDArray[np.float32]:
    field = np.asarray(scalar_map(unmasked("heights", heights)), np.float32)
    if field.ndim != 2:
        raise ValueError(f"heights has shape {field.shape}, but must be (height, width)")
    return field


def ambient_occlusion(
    heights: ArrayLike, texel_size: float, radius: float, directions: int = 16, tiles: bool = True
) -> NDArray[np.float32]:
    """The share of the sky's light that horizons within `radius` leave. Lengths share one unit."""
    return _effects.ambient_occlusion(_height_map(heights), texel_size, tiles, radius, directions)


def contact_shadow(
    heights: ArrayLike,
    texel_size: float,
    light: ArrayLike,
    softness: float = 0.05,
    tiles: bool = True,
) -> NDArray[np.float32]:
    """The share of a light that reaches each texel, from its angular diameter `softness`.

    `light` points to it in tangent space: x to the right, y up the image, and z out of it.
    """
    direction = np.asarray(light, float)
    if direction.shape != (3,):
        raise ValueError(f"light has shape {direction.shape}, but must be one vector of 3")
    x, y, z = direction
    return _effects.contact_shadow(_height_map(heights), texel_size, tiles, x, -y, z, softness)
