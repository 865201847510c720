"""Fuzz materials and their rivals, scored against the slab."""

import numpy as np

from shadefit import fuzz
from support.directions import N, direction, sphere_rule

COMB = [1.0, 0.0, 0.0]


def random_materials(count, seed):
    """Each with random RGB albedos for its fibres and base. The first channel is white on black."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        density, spread = 10 ** rng.uniform(-1.3, 0.3), rng.random()
        material = fuzz.Material("m", density, spread, rng.uniform(0, np.pi / 2))
        yield material, np.r_[1, rng.random(2)], np.r_[0, rng.random(2)]


def random_pairs(count, seed=0):
    """Uniform directions with cosines above 0.08."""
    rng = np.random.default_rng(seed)
    polar = np.degrees(np.arccos(rng.uniform(0.08, 1, (2, count))))
    return direction(polar, rng.uniform(0, 360, (2, count)))


def axis_and_alpha(material):
    return direction(np.degrees(material.tilt)), fuzz.alpha_from_spread(material.spread)


def traced(material, u, v, albedo, base, paths=8192):
    t, alpha = axis_and_alpha(material)
    return fuzz.walk(N, t, u, v, albedo, material.density, alpha, base, paths=paths, seed=7)


def over_lambert(shading, u, base):
    """The BRDF times the light's cosine."""
    return shading.scattered + shading.base_attenuation * np.asarray(base) / np.pi * u[..., 2:]


def radiance(material, u, v, albedo, base):
    return over_lambert(material.direct_light(N, COMB, u, v, albedo, base), u, base)


def per_pixel_radiance(material, u, v, albedo, base, max_density=2.0):
    t, alpha = axis_and_alpha(material)
    shading = fuzz.sheen_direct_light(
        N, t, u, v, albedo, base, material.density, alpha, max_density
    )
    return over_lambert(shading, u, base)


def relative_rms(values, walk, u):
    """For each channel. The walk's own noise is taken out."""
    truth, noise = walk.brdf * u[:, 2:], walk.brdf_error * u[:, 2:]
    return np.sqrt(((values - truth) ** 2 - noise**2).sum(0).clip(0) / (truth**2).sum(0))


def furnace(material, model=radiance, side=96):
    """The albedo of white fibres on a white base, for light up to 89 degrees."""
    polar = np.array([0, 20, 40, 55, 68, 77, 83, 87, 89])[:, None]
    lights = direction(polar, [0, 35, 70, 110, 150, 180]).reshape(-1, 3)
    views, shares = sphere_rule(side, lowest_z=0.0)
    weights = shares * views[..., 2]
    return np.array(
        [np.sum(model(material, u, views, 1, 1)[..., 0] * weights) / u[2] for u in lights]
    )
