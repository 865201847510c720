"""Painted targets, and the blend and its Newton solver in NumPy."""

import numpy as np
from scipy.ndimage import gaussian_filter

from shadefit._images import resize, to_unorm8

from .materials import path_of, unit_image

TILING_SETS = ("brick", "fabric", "metal", "rosewood", "chair")


def painted(name, side):
    """A target and its 128x128 tile, which repeats texel for texel."""
    tile = to_unorm8(resize(unit_image(path_of(name, "colour")), (128, 128)))
    paint = resize(unit_image(path_of("sails", "colour")), (side, side))
    z = gaussian_filter(
        np.random.default_rng(0).normal(size=(side, side)), 0.04 * side, mode="wrap"
    )
    share = np.clip(0.2 + 0.35 * (z - z.mean()) / z.std(), 0, 0.8)[..., None]
    repeated = np.tile(tile / 255, (side // 128, side // 128, 1))
    return to_unorm8(repeated + share * (paint - repeated)), tile


def smooth_overlay(s, d):
    plain = np.where(s < 0.5, 2 * s * d, 1 - 2 * (1 - s) * (1 - d))
    return np.where((s >= 0.5) & (d < 0.5), 2 * s * d + (2 * s - 1) ** 2 * (s - 2 * s * d), plain)


def newton_inverse(t, d, steps=8):
    a, w = 0.5 - d, np.ones_like(t)
    with np.errstate(all="ignore"):
        for _ in range(steps):
            w = w - ((1 + w) * (d + a * w * w) - t) / (d + a * w * (2 + 3 * w))
        return np.where(
            t < d, t / (2 * d), np.where(d < 0.5, 0.5 + w / 2, 1 - (1 - t) / (2 - 2 * d))
        )
