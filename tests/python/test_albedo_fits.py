"""The sampler-free albedos, and energy compensation, against sums that share nothing with them."""

import numpy as np
import pytest

from shadefit import fuzz, lobes, optics
from support.baked import default_headers
from support.data import real_data
from support.lobe_references import ggx_samples, sky_grid, unit, view_at


def baked(name):
    (header,) = default_headers("lobes")
    return next(fit for fit in header.fits if fit.name == name), header.rivals[name]


@pytest.mark.parametrize("name", ["charlie_albedo", "zeltner_albedo"])
def test_sheen_has_a_twentieth_of_materialxs_error_in_no_more_ops(name):
    ours, rival = baked(name)
    assert 20 * ours.max_error <= rival.max_error
    assert ours.ops <= rival.ops


def test_charlie_is_within_its_stated_error_of_a_dense_sum():
    fit, (light, areas) = baked("charlie_albedo")[0], sky_grid(200)
    for mu, alpha in np.random.default_rng(0).uniform([0.02, 0.07], 1, (20, 2)):
        sine2, z = 1 - unit(light + view_at(mu))[:, 2] ** 2, light[:, 2]
        f = (2 + 1 / alpha) * sine2 ** (0.5 / alpha) / (8 * np.pi * (z + mu - z * mu))
        assert fit(mu, alpha) == pytest.approx(min(f * z @ areas, 1), abs=fit.max_error)


def test_zeltners_albedo_is_that_of_the_path_traced_slab():
    mu, roughness = np.array([[0.05, 0.3, 0.6, 1.0], [0.5, 0.15, 1.0, 0.7]])
    up = (0, 0, 1)
    walk = fuzz.walk(up, up, view_at(mu), up, 1, 1, roughness**2, 0, paths=400_000)
    # That many paths leave a noise of 0.001.
    assert lobes.zeltner_albedo(mu, roughness) == pytest.approx(walk.albedo[:, 0], abs=0.003)


def test_zeltners_albedo_matches_the_published_table():
    table, steps = np.load(real_data("ltc/sheen_ltc.npy"))[..., 2], np.linspace(0, 1, 32)
    ours = lobes.zeltner_albedo(steps[1:, None], steps[4:])
    assert np.sqrt(np.mean((ours - table[1:, 4:]) ** 2)) < 0.004


def dielectric_albedo(mu, roughness, ior):
    light, weights = ggx_samples(view_at(mu), roughness**2, roughness**2, power=14)
    return weights @ optics.fresnel(unit(light + view_at(mu)) @ view_at(mu), ior, 0)


def test_the_dielectric_is_within_half_a_percent():
    fit = baked("dielectric_albedo")[0]
    assert fit.max_error <= 0.005
    for root, *rest in np.random.default_rng(1).uniform([0.142, 0.01, 1.1], [1, 1, 2.5], (100, 3)):
        assert fit(root**2, *rest) == pytest.approx(dielectric_albedo(root**2, *rest), abs=0.005)


def test_white_diffuse_under_a_specular_layer_passes_the_furnace():
    nodes, weights = np.polynomial.legendre.leggauss(64)
    n_dot_l = (nodes + 1) / 2
    grid = np.geomspace(0.02, 1, 12), np.linspace(0.01, 1, 12), np.linspace(1.1, 2.5, 6)
    point = np.array(np.meshgrid(*grid)).reshape(3, -1)
    diffuse = lobes.diffuse_under_specular(n_dot_l, *point[..., None]) @ (n_dot_l * weights)
    assert diffuse + lobes.ROUGH_DIELECTRIC.albedo(*point) == pytest.approx(1, abs=0.01)


def test_anisotropic_ggx_is_within_two_percent():
    fit = baked("anisotropic_albedo")[0]
    assert fit.max_error <= 0.02
    for *roots, azimuth in np.random.default_rng(2).uniform(
        [0.142, 0.1, 0.1, 0], [1, 1, 1, 7], (200, 4)
    ):
        mu, *alphas = np.square(roots)
        exact = ggx_samples(view_at(mu, azimuth), *alphas, power=12)[1].sum()
        assert fit(mu, *alphas, np.cos(azimuth) ** 2) == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize(
    ("lobe", "alphas"),
    [
        (lobes.GGX, lambda roughness: (roughness**2, roughness**2)),
        (lobes.ANISOTROPIC_GGX.within(alpha_y=0.15), lambda alpha_x: (alpha_x, 0.15)),
    ],
)
def test_compensation_fills_the_furnace_and_is_reciprocal(lobe, alphas):
    added, (light, areas) = lobe.energy_compensation(), sky_grid(60)
    assert added.furnace_error < 0.01
    for mu, value, azimuth in np.random.default_rng(3).uniform(0.05, [1, 1, 7], (12, 3)):
        view = view_at(mu, azimuth)
        missing = added(light, view, value)[:, 0]
        single = ggx_samples(view, *alphas(value), power=14)[1].sum()
        assert single + missing * light[:, 2] @ areas == pytest.approx(1, abs=0.01)
        assert added(view, light, value)[:, 0] == pytest.approx(missing, abs=1e-6)
