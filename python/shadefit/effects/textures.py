"""Tileable textures for the effects: linear float32, shaped (size, size, 4)."""

import numpy as np
from numpy.typing import NDArray

from .._core import effects as _effects
from .._settings import defaults_of

_DEFAULT = defaults_of(
    _effects.settings()
    | _effects.ripple_settings()
    | _effects.streak_settings()
    | _effects.noise_settings()
)


def ripple_texture(
    size: int = _DEFAULT.texture_size,
    drops: int = _DEFAULT.drops,
    min_radius: float = _DEFAULT.min_radius,
    max_radius: float = _DEFAULT.max_radius,
    seed: int = _DEFAULT.seed,
) -> NDArray[np.float32]:
    """For `ripple_normal`. R: nearness to a drop's centre. GB: direction from it. A: its phase."""
    ripples = {"drops": drops, "min_radius": min_radius, "max_radius": max_radius}
    return _effects.ripple_texture(size, ripples, seed)


def streak_texture(
    size: int = _DEFAULT.texture_size,
    lanes: int = _DEFAULT.lanes,
    still_drops: int = _DEFAULT.still_drops,
    seed: int = _DEFAULT.seed,
) -> NDArray[np.float32]:
    """For `rain_on_glass`. R: trail. G: leading drop. B: still drops. A: the lane's id."""
    return _effects.streak_texture(size, {"lanes": lanes, "still_drops": still_drops}, seed)


def noise_texture(
    size: int = _DEFAULT.texture_size,
    cells: int = _DEFAULT.cells,
    octaves: int = _DEFAULT.octaves,
    seed: int = _DEFAULT.seed,
) -> NDArray[np.float32]:
    """Four independent channels of smooth noise in [0, 1], for `distorted_uv` and for masks."""
    return _effects.noise_texture(size, {"cells": cells, "octaves": octaves}, seed)
