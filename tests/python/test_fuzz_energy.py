"""The talk's integrals against its own medium, and our materials against the real one."""

import dataclasses
import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from shadefit import fuzz
from support.directions import N, direction, random_hemisphere, sphere_rule
from support.sheen import (
    COMB,
    furnace,
    over_lambert,
    per_pixel_radiance,
    radiance,
    random_materials,
    random_pairs,
    relative_rms,
    traced,
)

LIGHTS = direction(np.array([0, 25, 50, 70, 82, 88])[:, None], [0, 60, 120, 180]).reshape(-1, 3)
U, V = random_pairs(300)
HARD = [
    fuzz.Material("m", d, s, np.radians(tilt))
    for d, s, tilt in [(1, 0, 0), (0.5, 0, 45), (1, 0, 90)]
]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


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


def test_the_walk_follows_a_turned_normal_and_starts_from_exact_single_scattering():
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    n, t, u, v = (w @ turn for w in (N, direction(35, 70), U[:20], V[:20]))
    found = fuzz.walk(n, t, u, v, 1, 0.7, 0.3, 0, max_events=1)
    exact = fuzz.single_scattering(n, t, u, v, 0.7, 0.3)
    assert np.all(np.abs(found.brdf[:, 0] - exact) < 4.5 * found.brdf_error[:, 0])


def test_random_materials_follow_the_slab():
    errors, per_pixel = [], []
    for material, albedo, base in random_materials(16, seed=5):
        walk = traced(material, U, V, albedo, base, paths=4096)
        errors.append(relative_rms(radiance(material, U, V, albedo, base), walk, U))
        per_pixel.append(relative_rms(per_pixel_radiance(material, U, V, albedo, base), walk, U))
    assert np.mean(errors) <= 0.06 and np.max(errors) <= 0.15
    assert np.mean(per_pixel) <= 0.06


@pytest.mark.parametrize("material", [fuzz.CRUSHED_VELVET, *HARD], ids=repr)
def test_a_material_is_reciprocal_close_to_the_slab_and_white_in_a_furnace(material):
    albedo, base = [1, 0.9, 0.5], [0, 0.6, 0.9]
    there, back = radiance(material, U, V, albedo, base), radiance(material, V, U, albedo, base)
    assert_allclose(there / U[:, 2:], back / V[:, 2:], rtol=1e-10)
    assert there.min() >= 0
    assert relative_rms(there, traced(material, U, V, albedo, base), U).max() <= 0.15
    assert_allclose(furnace(material), 1, atol=0.02)
    sky = material.ambient_light(N, COMB, LIGHTS, 1, 1, 1)
    assert_allclose(sky.scattered + sky.base_attenuation, 1, atol=0.02)


@pytest.mark.parametrize("material", [fuzz.CRUSHED_VELVET, *HARD], ids=repr)
def test_ambient_light_is_the_slabs_brightness_under_a_sky(material):
    albedo, base = [1, 0.9, 0.5], np.array([0, 0.6, 0.9])
    sky = material.ambient_light(N, COMB, V, 1, albedo, base)
    truth = traced(material, V, N, albedo, base).albedo
    assert rms(sky.scattered + sky.base_attenuation * base - truth) < 0.02


def test_black_velvet_is_black_from_above():
    # The slab gives 0.0039 and 0.0003.
    assert HARD[0].ambient_light(N, COMB, N, 1, 1, 0).scattered[0] == pytest.approx(
        0.0039, abs=0.003
    )
    assert HARD[0].direct_light(N, COMB, N, N, 1, 0).scattered[0] == pytest.approx(
        0.0003, abs=0.0003
    )


def test_crushed_velvet_is_within_its_budget_of_ops():
    assert fuzz.CRUSHED_VELVET.direct_light.cost.ops <= 130


@pytest.mark.parametrize(
    ("density", "spread", "tilt"),
    [(0, 0.5, 30), (1e-6, 0, 90), (0.3, 1, 1e-7), (0.5, 0.02, 2), (1e6, 0.6, 90)],
)
def test_every_valid_material_bakes(density, spread, tilt):
    ours = fuzz.Material("m", density, spread, np.radians(tilt), deferred=True)
    for material in (ours, dataclasses.replace(ours, energy="published")):
        values = radiance(material, U, V, 0.8, 0.5)
        assert np.isfinite(values).all() and values.min() >= 0
        if density == 0:
            assert_allclose(values, 0.5 / np.pi * U[:, 2:] * np.ones(3), atol=1e-12)


def test_light_from_below_the_horizon_adds_nothing():
    for view in (N, -N, [1, 0, 0]):
        lit = fuzz.CRUSHED_VELVET.direct_light(N, COMB, direction([90.01, 120, 180]), view, 1, 1)
        assert not lit.scattered.any() and not lit.base_attenuation.any()


def test_the_per_pixel_form_is_reciprocal_and_its_sky_is_white():
    rng = np.random.default_rng(1)
    t, shape = random_hemisphere(300, seed=3), (rng.random(300), rng.uniform(0.15, 1, 300))
    there, back = (
        over_lambert(fuzz.sheen_direct_light(N, t, u, v, 0.9, 0.4, *shape), u, 0.4) / u[:, 2:]
        for u, v in ((U, V), (V, U))
    )
    assert_allclose(there, back, rtol=1e-10)
    sky = fuzz.sheen_ambient_light(N, t, V, 1, 1, 1, *shape)
    assert_allclose(sky.scattered + sky.base_attenuation, 1, atol=1e-6)


def test_the_deferred_ambient_term_is_its_direct_light_from_the_whole_sky():
    lights, shares = sphere_rule(100)
    for v in direction(np.array([0, 50, 85])):
        total = np.sum(fuzz.DEFERRED.diffuse(N, N, lights, v, 0.15, 0.7)[..., 0] * shares)
        assert fuzz.DEFERRED.ambient_diffuse(N, v, 0.15, 0.7)[0] == pytest.approx(total, abs=0.001)


def test_openpbrs_own_slab_gets_its_own_parameters_back():
    # Its fibres are upright, have a density of 1, and an alpha of roughness squared.
    material = fuzz.Material("m", 1.0, ((0.7**2 - 0.15) / 0.85) ** 2)
    found = material.nearest_sheen("openpbr", 1, 0)
    colour = found.parameters["fuzz_weight"] * np.array(found.parameters["fuzz_color"])
    assert found.parameters["fuzz_roughness"] == 0.7
    assert_allclose(colour, 1, atol=0.03)


def test_the_nearest_gltf_sheen_has_the_error_that_it_reports():
    material, albedo = fuzz.Material("m", 0.3, 0.3), [0.9, 0.5, 0.2]
    found = material.nearest_sheen("gltf", albedo, 0)
    colour, roughness = found.parameters.values()
    lobe = fuzz.charlie_sheen(U[:, 2], V[:, 2], np.vecdot(U, V), roughness) * U[:, 2]
    error = relative_rms(lobe[:, None] * colour, traced(material, U, V, albedo, 0), U)
    assert error[0] == pytest.approx(found.relative_error, abs=0.05)
    assert colour[0] > colour[1] > colour[2]


def test_charlie_sheen_has_its_published_albedo():
    lights, shares = sphere_rule(200, lowest_z=0.0)
    for alpha, expected in ((0.3, 0.241508), (1, 0.287290)):
        lobe = fuzz.charlie_sheen(lights[..., 2], 0.5, lights @ direction(60), np.sqrt(alpha))
        assert np.sum(lobe * lights[..., 2] * shares) == pytest.approx(expected, abs=1e-5)
