"""Invariants of fuzz, optics and wetness on seeded random inputs. Identities hold to rounding."""

import numpy as np
import pytest

from shadefit import fuzz, optics, wet
from support.directions import N, sphere_rule
from support.draws import Draws, ordered, same

#: Broadcasts against the draws, so that `ordered(*values)` checks that each one rises.
SWEEP = np.linspace(0, 1, 33)[:, None]


def test_the_fibre_phase_is_symmetric_once_weighted_by_projected_area():
    draw = Draws(4000)
    u, v, t, alpha = draw.unit(), draw.unit(), draw.unit(), draw.with_ends(0.15)

    def weighted(a, b):
        area = np.sqrt(1 + (alpha**2 - 1) * np.vecdot(a, t) ** 2)
        return area * fuzz.sggx_fibre_phase(a, b, t, alpha)

    same(weighted(u, v), weighted(v, u))
    same(fuzz.sggx_fibre_phase(u, v, t, 1), 1 / (4 * np.pi))


def test_p_s_is_a_share_that_mirrors_with_the_light():
    draw = Draws(20_000)
    u, t, alpha = draw.unit(), draw.unit(), draw.with_ends(0.15)
    mu, x, c = u[:, 2], np.vecdot(u, t), t[:, 2]
    share = fuzz.p_s(mu, x, c, alpha)
    ordered(0, share, 1)
    same(fuzz.p_s(-mu, -x, c, alpha), 1 - share)
    same(fuzz.p_s(mu, -x, -c, alpha), share)
    same(fuzz.p_s(mu, x, c, 1), 0.5)


def test_the_fuzz_brdf_turns_with_its_frame_and_never_brightens_the_base():
    draw = Draws(4000)
    vectors, turn = (N, draw.unit(), draw.unit(), draw.unit()), draw.rotation()
    layer = draw.between(lanes=[3]), draw.with_ends(0, 5), draw.with_ends(0.15)
    same(fuzz.brdf(*(v @ turn for v in vectors), *layer, 0.3), fuzz.brdf(*vectors, *layer, 0.3))
    ordered(0, fuzz.direct_light(*vectors, *layer).base_attenuation, 1)


def test_a_denser_layer_scatters_more_and_passes_less():
    cosine, density = Draws(500).with_ends(), 8 * SWEEP**4
    ordered(0, *fuzz.g_integral(cosine, density), 2 * np.pi)
    ordered(0, *fuzz.q_integral(density[::-1]), 1)


@pytest.mark.parametrize("seed", range(6))
def test_any_white_fuzz_keeps_its_energy_for_any_light(seed):
    draw = Draws(12, seed)
    density, spread, tilt = draw.rng.uniform(0, (1, 1, np.pi / 2))
    views, weights = sphere_rule(64, 0.0)
    lights = draw.unit(0.02)[:, None, None]
    lit = fuzz.Material("m", density, spread, tilt).direct_light(N, (1, 0, 0), lights, views, 1, 1)
    brdf = lit.scattered[..., 0] / lights[..., 2] + lit.base_attenuation[..., 0] / np.pi
    # The promised 2%.
    assert np.abs((brdf * views[..., 2] * weights).sum(axis=(1, 2)) - 1).max() < 0.02


def test_fresnel_is_a_share_and_the_same_from_either_side():
    draw = Draws(20_000)
    mu, n, kappa = draw.with_ends(), draw.decades(1e-3, 1e3), draw.decades(1e-6, 1e3)
    ordered(0, optics.fresnel(mu, n, kappa), 1)
    same(optics.fresnel(0, n, kappa), 1)
    same(optics.fresnel(1, n, kappa), ((n - 1) ** 2 + kappa**2) / ((n + 1) ** 2 + kappa**2))
    mu, n = draw.between(0.01), draw.between(1.01, 4)
    same(optics.fresnel(np.sqrt(1 - (1 - mu**2) / n**2), 1 / n), optics.fresnel(mu, n), 1e-9)
    same(optics.fresnel(mu * np.sqrt(1 - 1 / n**2), 1 / n), 1)
    same(optics.fresnel(1 / np.hypot(1, n), n), ((n**2 - 1) / (n**2 + 1)) ** 2 / 2)
    same(optics.mean_fresnel(1 / n), 1 - (1 - optics.mean_fresnel(n)) / n**2)


def test_brdfs_are_reciprocal():
    draw = Draws(4000)
    light, view, albedo, rough = (
        draw.unit(0),
        draw.unit(0),
        draw.between(lanes=[3]),
        draw.with_ends(),
    )
    alpha, tau, n = draw.decades(1e-3, 1), draw.with_ends(0, 2), draw.with_ends(1, 2)
    same(*(optics.ggx_brdf(N, *pair, albedo, alpha) for pair in ((light, view), (view, light))))
    mu_l, mu_v, between = light[:, 2], view[:, 2], np.vecdot(light, view)
    for brdf in (optics.oren_nayar, optics.burley_diffuse, optics.eon_diffuse):
        same(brdf(mu_l, mu_v, between, albedo, rough), brdf(mu_v, mu_l, between, albedo, rough))
    same(wet.film_brdf(mu_l, mu_v, 0.5, tau, n), wet.film_brdf(mu_v, mu_l, 0.5, tau, n))


def test_correlated_masking_lies_between_the_product_and_the_least():
    draw = Draws(4000)
    alpha, cosines = draw.decades(1e-6, 1), [draw.with_ends(), draw.with_ends()]
    slopes = optics.beckmann_slope(cosines, alpha)
    for a, b in (optics.ggx_g1(cosines, alpha), optics.beckmann_g1(slopes)):
        ordered(0, a * b, optics.smith_g2(a, b), np.minimum(a, b), 1)


def test_distributions_cover_the_surface_once():
    alpha = Draws(50).decades(0.01, 1)[:, None]
    # Even steps in the logarithm of the slope, on which the trapezium rule converges fast.
    log_slope = np.linspace(-20, 14, 1701)
    cosine_sq = 1 / (1 + np.exp(2 * log_slope))
    for lobe in (optics.ggx_d, optics.beckmann_d, optics.phong_d):
        density = 2 * np.pi * lobe(np.sqrt(cosine_sq), alpha) * cosine_sq * (1 - cosine_sq)
        same(np.trapezoid(density, log_slope), 1)


def test_albedos_do_not_exceed_one():
    draw = Draws(500)
    mu, roughness = draw.with_ends(), draw.with_ends()
    a, b = optics.dfg(mu, roughness)
    # The DFG's stated accuracy.
    ordered(0, b, a + b, 1, slack=1e-5)
    ordered(0, optics.eon_albedo(mu, roughness), 1)
    same(wet.film_directional_albedo(mu, 1, 0, draw.between(1, 2)), 1, 1e-9)
    ordered(0, *wet.film_directional_albedo(mu, roughness, 3 * SWEEP[::-1]), 1, slack=1e-9)


def test_a_thin_film_repeats_in_thickness_and_vanishes_without_it():
    draw = Draws(20_000)
    # The formula keeps the cosine above 1e-7, where it would divide 0 by 0.
    mu, thickness, colour = draw.with_ends(1e-7), draw.between(0, 3000), draw.between(380, 780)
    film, base = draw.between(1.01, 3), draw.decades(0.1, 5) + 1j * draw.with_ends(0, 8)
    reflected = optics.thin_film(mu, thickness, colour, film, base)
    ordered(0, reflected, 1)
    period = colour / (2 * np.sqrt(film**2 - 1 + mu**2))
    same(optics.thin_film(mu, thickness + period, colour, film, base), reflected, 1e-9)
    same(optics.thin_film(mu, 0, colour, film, base), optics.fresnel(mu, base.real, base.imag))
    same(optics.thin_film(1, colour / (4 * film), colour, film, film**2), 0)


def test_a_grey_spectrum_is_grey():
    draw = Draws(40)
    wavelengths = [400, *draw.between(350, 800), 700]
    same(optics.spectrum_to_rgb(wavelengths, np.full(42, 0.3)), 0.3)


def test_wet_albedo_is_darker_more_saturated_and_invertible():
    draw = Draws(300)
    liquid = draw.between(1, 1.5), draw.between(1.5, 2.5)
    # The porous curves are polynomials through the H function's values, so they are not exact.
    for forward, inverse, settings, accuracy in (
        (wet.film_albedo, wet.invert_film_albedo, liquid, 1e-12),
        (wet.porous_albedo, wet.invert_porous_albedo, [draw.decades(0.01, 1)], 4e-7),
    ):
        albedo = forward(SWEEP, *settings)
        same(albedo[[0, -1]], [[0], [1]])
        ordered(*albedo[1:] / SWEEP[1:], 1)
        same(inverse(albedo, *settings), SWEEP, accuracy)
    same(wet.film_albedo(SWEEP, 1, liquid[1]), SWEEP)
    same(wet.porous_albedo(SWEEP, 1), SWEEP, 1e-7)


@pytest.mark.parametrize("recipe", ["ours", "lagarde", "lagarde_flood", "naughty_dog"])
def test_wetting_any_material_starts_from_it_and_only_darkens_and_smooths(recipe):
    draw = Draws(500)
    albedo, roughness, normal = draw.between(lanes=[3]), draw.between(0.1), draw.unit(0.1)
    dry = {key: draw.with_ends() for key in ("porosity", "metalness", "occlusion")}
    got = wet.wet_surface(albedo, roughness, SWEEP, normal=normal, recipe=recipe, **dry)
    same(got.albedo[0], albedo)
    same(got.roughness[0], roughness)
    same(got.specular_normal[0], normal)
    same(np.linalg.norm(got.specular_normal, axis=-1), 1)
    ordered(0, *got.albedo[::-1])
    ordered(0, *got.roughness[::-1])


def test_drying_starts_wet_and_ends_dry():
    draw = Draws(500)
    half_time, softness = draw.decades(1e-3, 1e4), draw.decades(1e-3, 1e4)
    wetness = wet.drying_wetness((half_time + 50 * softness) * SWEEP, half_time, softness)
    same(wetness[[0, -1]], [[1], [0]])
    ordered(*wetness[::-1])
