"""Tileable textures for the effects: linear float32, shaped (size, size, 4)."""

import numpy as np
from numpy.typing import NDArray

from .._core import effects as _effects


def _counts(**named: int) -> dict[str, int]:
    for name, count in named.items():
        if count < 0:
            raise ValueError(f"{name} is {count}, but must not be negative")
    return named


def ripple_texture(
    size: int = 256,
    drops: int = 32,
    min_radius: float = 0.04,
    max_radius: float = 0.1,
    seed: int = 0,
) -> NDArray[np.float32]:
    """For `ripple_normal`. R: nearness to a drop's centre. GB: direction from it. A: its phase."""
    counts = _counts(drops=drops, seed=seed)
    return _effects.ripple_texture(size, min_radius=min_radius, max_radius=max_radius, **counts)


def streak_texture(
    size: int = 256, lanes: int = 8, still_drops: int = 200, seed: int = 0
) -> NDArray[np.float32]:
    """For `rain_on_glass`. R: trail. G: leading drop. B: still drops. A: the lane's id."""
    return _effects.streak_texture(size, **_counts(lanes=lanes, still_drops=still_drops, seed=seed))


def noise_texture(
    size: int = 256, cells: int = 8, octaves: int = 3, seed: int = 0
) -> NDArray[np.float32]:
    """Four independent channels of smooth noise in [0, 1], for `distorted_uv` and for masks."""
    return _effects.noise_texture(size, **_counts(cells=cells, octaves=octaves, seed=seed))
