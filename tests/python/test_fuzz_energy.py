"""The path-traced slab, and the corrections that bring the talk's model closer to it."""

import dataclasses
import functools
import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shadefit
from shadefit import fuzz
from support.directions import N, direction, random_hemisphere, sphere_rule

COMB = [1, 0, 0]
LIGHTS = direction(np.array([0, 25, 50, 70, 82, 88])[:, None], [0, 60, 120, 180]).reshape(-1, 3)
VIEWS, SHARES = sphere_rule(48, lowest_z=0.0)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@functools.cache
def pair(spread, tilt, density):
    ours = fuzz.Material("m", density, spread, np.radians(tilt))
    return ours, dataclasses.replace(ours, energy="published", ambient="published")


def radiance(material, u, v, albedo, base):
    shading = material.direct_light(N, COMB, u, v, albedo, base)
    return shading.scattered + shading.base_attenuation * np.asarray(base) / np.pi * u[..., 2:]


def albedo_of(material, albedo, base):
    lit = radiance(material, LIGHTS[:, None, None], VIEWS, albedo, base)
    return np.sum(lit * (SHARES * VIEWS[..., 2])[..., None], axis=(1, 2)) / LIGHTS[:, 2:]


def walk(material, u, v, albedo, base, **options):
    t, alpha = direction(np.degrees(material.tilt)), fuzz.alpha_from_spread(material.spread)
    return fuzz.walk(
        N, t, u, v, albedo, material.density, alpha, base, extinction="constant", **options
    )


def test_paths_with_one_event_are_the_single_scattering_model():
    # Not random directions: where about one path reaches the base, its spread cannot be estimated.
    u, v, t = LIGHTS, np.roll(LIGHTS, 9, axis=0), direction(35)
    found = fuzz.walk(
        N,
        t,
        u,
        v,
        [0.9, 0.5, 0.1],
        0.4,
        0.3,
        0.6,
        paths=200_000,
        max_events=1,
        extinction="constant",
    )
    direct = np.exp(-0.4 / u[:, 2:] - 0.4 / v[:, 2:]) * 0.6 / np.pi
    exact = fuzz.brdf(N, t, u, v, [0.9, 0.5, 0.1], 0.4, 0.3, 0) + direct
    scores = (found.brdf - exact) / found.brdf_error
    assert np.abs(scores).max() < 4.5 and 0.7 < scores.std() < 1.3


def test_the_walk_conserves_energy_and_its_two_estimates_agree():
    assert_allclose(
        fuzz.walk(N, direction(60), LIGHTS, N, 1, 3, 0.15, 1, paths=999).albedo, 1, rtol=1e-12
    )
    views, shares = sphere_rule(12, lowest_z=0.0)
    found = fuzz.walk(N, direction(20), direction(40), views, 0.8, 0.7, 0.6, 0.3, paths=20_000)
    # Six million paths give 3e-4.
    assert np.sum(found.brdf[..., 0] * shares * views[..., 2]) == pytest.approx(
        found.albedo.mean(), abs=1e-3
    )


def test_a_thick_isotropic_layer_has_chandrasekhars_albedo():
    found = fuzz.walk(N, N, N, N, [0.5, 0.9, 0], 50, 1, 0, paths=2_000_000)
    exact = 1 - np.sqrt([0.5, 0.1, 1]) * [1.2512596, 1.8500985, 1]
    assert np.all(np.abs(found.albedo - exact) <= 4 * found.albedo_error)


def test_a_seed_gives_one_result_at_any_thread_count():
    results = []
    for threads in (1, 3):
        shadefit.set_thread_count(threads)
        results.append(fuzz.walk(N, N, None, LIGHTS, 0.8, 0.5, 0.5, 0.5, paths=3000, seed=4).brdf)
    shadefit.set_thread_count(0)
    assert np.array_equal(*results)


def test_the_ambient_integral_is_what_single_events_return():
    v, t = direction(60), direction(23)
    assert fuzz.ambient_integral(v[2], v @ t, t[2], 0.53, 0.2) == pytest.approx(0.037109, abs=1e-6)
    found = fuzz.walk(
        N, t, None, LIGHTS[:20], 1, 0.3, 0.15, 0, paths=300_000, max_events=1, extinction="constant"
    )
    exact = fuzz.ambient_integral(LIGHTS[:20, 2], LIGHTS[:20] @ t, t[2], 0.15, 0.3)
    assert np.all(np.abs(np.pi * found.brdf[:, 0] - exact) < 4.5 * np.pi * found.brdf_error[:, 0])


@pytest.mark.parametrize(("form", "gain"), [("published", 3), ("refined", 5)])
def test_fitted_ambient_light_beats_the_split(form, gain):
    v, errors = random_hemisphere(400), {"fitted": [], "published": []}
    for alpha, tilt, density in itertools.product(
        (0.15, 0.3, 0.53, 0.8), (0, 30, 60, 90), (0.05, 0.2, 0.5)
    ):
        t, spread = direction(tilt), ((alpha - 0.15) / 0.85) ** 2
        truth = fuzz.ambient_integral(v[:, 2], v @ t, t[2], alpha, density)
        for ambient, found in errors.items():
            material = fuzz.Material(
                "m", density, spread, np.radians(tilt), "sggx", form, "published", ambient
            )
            found.append(material.ambient_light(N, COMB, v, 1, 1, 0).scattered[:, 0] - truth)
    assert gain * rms(errors["fitted"]) <= rms(errors["published"])


@pytest.mark.parametrize("phase", ["sggx", "schlick"])
def test_the_narrowest_flat_fibres_keep_their_energy_down_to_grazing_light(phase):
    assert fuzz.Material("m", 1.0, 0.0, np.pi / 2, phase).fits["single_albedo"].max_error < 0.02


MATERIALS = list(itertools.product((0, 0.2, 0.8), (0, 23, 60, 90), (0.2, 1.0)))


@pytest.mark.parametrize("shape", MATERIALS)
def test_white_fibres_on_a_white_base_keep_their_energy(shape):
    assert_allclose(albedo_of(pair(*shape)[0], 1, 1), 1, atol=0.02)


def test_coloured_fibres_are_closer_to_the_walk_in_albedo_and_in_radiance():
    albedos, radiances, skies = [], [], []
    u, v = random_hemisphere(60), random_hemisphere(60, seed=1)
    for shape, (albedo, base) in itertools.product(
        MATERIALS, [([0.9, 0.6, 0.3], [0.8, 0.1, 0.5]), ([0.8, 0.2, 1], 0.3)]
    ):
        both = pair(*shape)
        truth = walk(both[0], LIGHTS, N, albedo, base, paths=20_000).albedo
        albedos.append([albedo_of(material, albedo, base) - truth for material in both])
        truth = walk(both[0], u, v, albedo, base, paths=10_000).brdf * u[:, 2:]
        radiances.append([radiance(material, u, v, albedo, base) - truth for material in both])
        truth = np.pi * walk(both[0], None, v, albedo, base, paths=10_000).brdf
        lit = [material.ambient_light(N, COMB, v, 1, albedo, base) for material in both]
        skies.append([s.scattered + s.base_attenuation * base - truth for s in lit])
    errors = [[rms(np.array(e)[:, k]) for k in (0, 1)] for e in (albedos, radiances, skies)]
    assert 3 * errors[0][0] <= errors[0][1]
    assert errors[1][0] < errors[1][1] and errors[2][0] < errors[2][1]
