"""Generated environments, so that previews and examples need no file."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, choose


def map_directions(height: int) -> Floats:
    """The unit vector through each texel of a latitude-longitude map, (height, 2 height, 3)."""
    polar = np.pi * (np.arange(height)[:, None] + 0.5) / height
    turn = np.pi * ((np.arange(2 * height) + 0.5) / height - 1)
    lanes = np.sin(polar) * np.cos(turn), np.cos(polar), np.sin(polar) * np.sin(turn)
    return np.stack(np.broadcast_arrays(*lanes), axis=-1)


def axes_towards(azimuth: float, elevation: float) -> Floats:
    """The rows are right, up and forward. The azimuth runs from +z towards +x, and y is up."""
    right = np.array([np.cos(azimuth), 0, -np.sin(azimuth)])
    forward = np.cos(elevation) * np.cross(right, [0, 1, 0]) + [0, np.sin(elevation), 0]
    return np.array([right, np.cross(forward, right), forward])


def _ramp(x: Any, low: float, high: float) -> Any:
    t = ((x - low) / (high - low)).clip(0, 1)
    return (t * t * (3 - 2 * t))[..., None]


def _panel(w: Floats, azimuth: float, elevation: float, width: float, height: float) -> Any:
    """1 inside a soft-edged rectangle, whose sides are given as half-tangents."""
    x, y, z = np.moveaxis(w @ axes_towards(azimuth, elevation).T, -1, 0)
    return _ramp(np.minimum(width * z - abs(x), height * z - abs(y)), -0.015, 0.015)


def _studio(w: Floats) -> Any:
    walls = 0.05 + 0.6 * _ramp(w[..., 1], 0.1, 0.9) * (0.85, 0.93, 1.1)
    floor = _ramp(-w[..., 1], 0.3, 0.36) * _ramp(w[..., 1], -1.1, -0.3) * (0.85, 0.7, 0.55)
    window = sum(_panel(w, 1.15 + dx, 0.2 + dy, 0.11, 0.13) for dx in (0, 0.27) for dy in (0, 0.3))
    rims = _panel(w, 2.4, 0.25, 0.12, 0.7) + 0.5 * _panel(w, -2.3, 0.1, 0.08, 0.6)
    ceiling = _panel(w, 0.2, 1.25, 0.55, 0.16)
    return walls + floor + window * (9, 10.5, 13) + rims * (11, 11.5, 13) + ceiling * (9, 8.3, 7)


def _daylight(w: Floats) -> Any:
    haze = np.exp(-2.5 * w[..., 1:2].clip(0))
    sky = (1 - haze) * (0.25, 0.45, 1.0) + haze * (1.2, 1.2, 1.25)
    turn = np.arctan2(w[..., 0], w[..., 2])
    trees = 0.16 * np.sin(3 * turn) * np.cos(7 * turn) + 0.04 * np.sin(29 * turn + 40 * w[..., 1])
    above = _ramp(w[..., 1] - trees, 0.24, 0.28)
    to_sun = w @ axes_towards(-0.9, 0.5)[2]
    sun = 600 * _ramp(to_sun, 0.9990, 0.9994) + 1.5 * np.exp(20 * (to_sun[..., None] - 1))
    return above * sky + (1 - above) * (0.1, 0.13, 0.06) + sun * (1, 0.9, 0.75)


def _night(w: Floats) -> Any:
    random = np.random.default_rng(3)
    glow = (0.04, 0.08, 0.22) + np.exp(-6 * abs(w[..., 1:2])) * (0.25, 0.12, 0.08)
    tints = np.array([(1, 0.55, 0.15), (1, 0.85, 0.6), (0.3, 0.7, 1), (1, 0.1, 0.1)])
    for turn, rise, size in random.uniform([-np.pi, -0.45, 0.015], [np.pi, 0.45, 0.04], (90, 3)):
        nearness = w @ axes_towards(turn, rise)[2] - np.cos(size)
        glow += 60 * _ramp(nearness, -0.4 * size**2, 0.2 * size**2) * random.choice(tints)
    return glow


GENERATED = {"studio": _studio, "daylight": _daylight, "night": _night}


def environment(name: str = "studio", height: int = 256) -> NDArray[np.float32]:
    """A generated "studio", "daylight" or "night", over latitude and longitude. Its mean is 1."""
    if not 8 <= height <= 4096:
        raise ValueError(f"height is {height}, but must be in [8, 4096]")
    w = map_directions(height)
    radiance = choose("the environment", name, GENERATED)(w)
    areas = np.hypot(w[..., 0], w[..., 2])
    return np.asarray(radiance / np.average(radiance.mean(axis=-1), weights=areas), np.float32)
