"""Unit vectors about the z axis. Angles are in degrees."""

import numpy as np

N = np.array([0.0, 0.0, 1.0])


def direction(polar, azimuth=0.0):
    polar, azimuth = np.broadcast_arrays(np.radians(polar), np.radians(azimuth))
    return np.stack(
        [np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)], -1
    )


def sphere_rule(side, lowest_z=-1.0):
    z, weights = np.polynomial.legendre.leggauss(side)
    z, weights = lowest_z + (z + 1) * (1 - lowest_z) / 2, weights * (1 - lowest_z) / 2
    azimuth = (np.arange(2 * side) + 0.5) * 180 / side
    return direction(np.degrees(np.arccos(z))[:, None], azimuth), weights[:, None] * np.pi / side


def random_hemisphere(count, seed=0):
    rng = np.random.default_rng(seed)
    return direction(np.degrees(np.arccos(rng.random(count))), rng.uniform(0, 360, count))
