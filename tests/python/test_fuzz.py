"""The fuzz BRDF against independently computed values, quadrature, and its own invariants."""

import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from shadefit import fuzz
from support.directions import N, direction, random_hemisphere, sphere_rule

SKEWED = ([0.5, 0.9, 0.2], [0.2, -0.1, 0.15])


@pytest.mark.parametrize(
    ("polar", "azimuth", "tilt", "alpha", "expected"),
    [
        (0, 0, 0, 0.5, 0.8), (30, 0, 23, 0.53, 0.7762593463), (60, 90, 23, 0.53, 0.6710025761),
        (75, 180, 45, 0.15, 0.1291816017), (45, 30, 90, 0.3, 0.3425685076),
        (80, 0, 60, 0.8, 0.5875611696), (45, 0, 45, 0.15, 0.9586612031), (33, 70, 50, 1, 0.5),
    ],
)  # fmt: skip
def test_p_s_check_values(polar, azimuth, tilt, alpha, expected):
    u, t = direction(polar, azimuth), direction(tilt)
    assert fuzz.p_s(u[2], u @ t, t[2], alpha) == pytest.approx(expected, abs=1e-10)


def test_p_s_equals_the_eigenvector_form_down_to_grazing_light():
    u, t = random_hemisphere(20_000), random_hemisphere(20_000, seed=1)
    u[:200] = direction(90 - np.logspace(-6, 0, 200), 40)
    alpha = np.random.default_rng(2).uniform(0.15, 1, len(u))
    root = np.eye(3) + (alpha - 1)[:, None, None] * t[:, :, None] * t[:, None, :]
    cone = u[:, :, None] * N + N[:, None] * u[:, None, :] - u[:, 2, None, None] * np.eye(3)
    values, vectors = np.linalg.eigh(root @ cone @ root)
    seen = np.einsum("nij,nj->ni", root, u)
    aligned = np.abs(np.sum(vectors[..., 2] * seen, 1)) / np.linalg.norm(seen, axis=1)
    upwards = aligned * values[:, 2] / np.sqrt(np.prod(values[:, 2:] - values[:, :2], 1))
    arguments = (u[:, 2], np.sum(u * t, 1), t[:, 2], alpha)
    assert_allclose(fuzz.p_s(*arguments), 1 - upwards, atol=1e-10, rtol=0)
    assert_allclose(fuzz.p_s(*(x.astype("f4") for x in arguments)), 1 - upwards, atol=2e-4, rtol=0)


def test_ambient_check_values():
    g = fuzz.g_integral([1, 0.5, 0.1, 0.02, 0.8], [0.2, 0.2, 0.2, 0.05, 1])
    assert_allclose(
        g,
        [0.8506086764, 1.5606771709, 4.3688779906, 5.3846625222, 2.0808975627],
        atol=1e-10,
        rtol=0,
    )
    q = fuzz.q_integral([0.05, 0.2, 0.5, 1])
    assert_allclose(q, [0.9098376995, 0.7038906242, 0.4432087286, 0.2193839344], atol=1e-10, rtol=0)
    mean = fuzz.mean_p_s([0.53, 0.15, 0.15, 0.3], np.radians([23, 0, 90, 45]))
    assert_allclose(mean, [0.69362307, 0.97122254, 0.34104091, 0.61772456], atol=1e-8, rtol=0)


def test_g_and_q_keep_their_limits_in_float32():
    a, d = np.meshgrid(*[np.float32([0, 1e-20, 1e-6, 0.3, 1])] * 2)
    assert_allclose(
        fuzz.g_integral(a, d), fuzz.g_integral(a.astype(float), d.astype(float)), atol=2e-5
    )
    assert_allclose(fuzz.q_integral(np.float32([0, 1e30])), [1, 0])


def test_brdf_check_values():
    u, v, t = direction(30), direction(60, 120), direction(23)
    assert fuzz.sggx_fibre_phase(u, v, t, 0.53) == pytest.approx(0.03720957, abs=1e-8)
    assert_allclose(
        fuzz.direct_light(N, t, u, v, 1, 0.2, 0.53).base_attenuation, 0.63939267, atol=1e-8
    )
    assert_allclose(
        fuzz.brdf(N, t, u, v, 1, 0.2, 0.53, 0.25), 0.01274550 + 0.25 * 0.63939267, atol=1e-8
    )


def test_an_empty_layer_is_the_bare_base_and_below_the_horizon_is_black():
    edges = np.array([N, [1, 0, 0], [-1, 0, 0], -N])
    u, v = edges[:, None], edges[None]
    clear = fuzz.direct_light(N, N, u, v, 1, 0, 0.3)
    assert np.all(clear.scattered == 0) and np.all(clear.base_attenuation == 1)
    value = fuzz.brdf(N, N, u, v, 1, 0.3, 0.3, 0.2)
    assert np.all(value[1:] == 0) and np.all(value[:, 1:] == 0) and np.all(value[0, 0] > 0)


PHASES = {
    "isotropic": (fuzz.isotropic_phase, lambda u, xi: fuzz.sample_sphere(xi), ()),
    "henyey_greenstein": (fuzz.henyey_greenstein_phase, fuzz.sample_henyey_greenstein, (0.6,)),
    "henyey_greenstein_0": (fuzz.henyey_greenstein_phase, fuzz.sample_henyey_greenstein, (0.0,)),
    "schlick": (fuzz.schlick_phase, fuzz.sample_schlick, (-0.5,)),
    "sggx_fibre": (fuzz.sggx_fibre_phase, fuzz.sample_sggx_fibre, (direction(50, 20), 0.35)),
    "sggx": (fuzz.sggx_phase, fuzz.sample_sggx, SKEWED),
}


@pytest.mark.parametrize("name", PHASES)
def test_sampler_matches_its_normalised_density(name):
    density, sampler, shape = PHASES[name]
    u, count = direction(35, 100), 400_000
    z, turn = (np.arange(960) + 0.5) / 480 - 1, (np.arange(960) + 0.5) * 360 / 960 - 180
    values = density(u, direction(np.degrees(np.arccos(z))[:, None], turn), *shape)
    shares = values.reshape(12, 80, 12, 80).mean((1, 3)) * 4 * np.pi / 144
    assert shares.sum() == pytest.approx(1, abs=1e-4)  # The midpoint rule's error.
    v = sampler(u, *shape, np.random.default_rng(0).random((count, 2)))
    found = np.histogram2d(v[:, 2], np.arctan2(v[:, 1], v[:, 0]), 12, [(-1, 1), (-np.pi, np.pi)])[0]
    assert stats.chisquare(found.ravel(), shares.ravel() / shares.sum() * count).pvalue > 1e-3


def test_henyey_greenstein_has_mean_cosine_g():
    v, weights = sphere_rule(100)
    assert np.sum(fuzz.henyey_greenstein_phase(N, v, 0.4) * -v[..., 2] * weights) == pytest.approx(
        0.4
    )


def test_the_fibre_is_a_case_of_general_sggx():
    t, u, v = direction(40, 70), random_hemisphere(50), random_hemisphere(50, seed=1)
    s = np.eye(3) + (0.3**2 - 1) * np.outer(t, t)
    general = fuzz.sggx_phase(u, v, np.diag(s), s[np.triu_indices(3, 1)])
    assert_allclose(general, fuzz.sggx_fibre_phase(u, v, t, 0.3), rtol=1e-12)
    with pytest.raises(ValueError, match="positive definite"):
        fuzz.sggx_phase(u, v, [1, 1, 1], [2, 0, 0])


def test_schlick_fibre_normalisation():
    k = np.array([-0.099, -0.5, -0.792])
    assert_allclose(fuzz.schlick_fibre_r(k), [0.8464538, 0.4187471, 0.2041282], atol=1e-7)
    v, weights = sphere_rule(300)
    kept = [
        np.sum(fuzz.schlick_fibre_phase(N, v, N, x, fuzz.schlick_fibre_r(x)) * weights) for x in k
    ]
    assert_allclose(kept, [0.96, 0.77, 0.54], atol=0.005)


@pytest.mark.parametrize(("k", "tolerance"), [(-0.099, 2e-6), (-0.792, 2e-6), (-0.99, 1e-5)])
def test_schlick_p_s_equals_the_integral_over_v(k, tolerance):
    v, weights = sphere_rule(500, lowest_z=0.0)
    for u, t in zip(direction([0, 30, 55, 70], 40), direction([10, 23, 90, 50]), strict=True):
        upwards = np.sum(fuzz.schlick_fibre_phase(u, v, t, k, fuzz.schlick_fibre_r(k)) * weights)
        assert fuzz.schlick_p_s(u[2], u @ t, t[2], k) == pytest.approx(1 - upwards, abs=tolerance)


@pytest.mark.parametrize("k", [-0.5, -0.9, -0.99])
def test_schlick_p_s_keeps_its_accuracy_under_grazing_light(k):
    # With u and t in the surface, mirror symmetry sends half of what is scattered upwards.
    u, t = direction(90, np.array([0, 40, 84, 90])), direction(90)
    z, weights = np.polynomial.legendre.leggauss(800)
    along, turn = (u @ t)[:, None, None], (np.arange(2000) + 0.5) * np.pi / 2000
    u_dot_h = along * z[:, None] + np.sqrt(1 - along**2) * np.sqrt(1 - z[:, None] ** 2) * np.cos(
        turn
    )
    lobe = (1 - k * k) / (1 + k * np.sqrt(1 - z * z)) ** 2
    scattered = fuzz.schlick_fibre_r(k) * np.abs(u_dot_h).mean(2) @ (lobe * weights)
    assert_allclose(fuzz.schlick_p_s(0, u @ t, 0, k), 1 - scattered / 2, atol=1e-5, rtol=0)


def test_refined_p_s_halves_both_errors_and_reports_them_truly():
    u, errors = random_hemisphere(40_000), {"refined": [], "published": []}
    for alpha in (0.15, 0.25, 0.4, 0.53, 0.7, 0.9):
        for tilt in (0, 15, 23, 35, 45, 60, 75, 90):
            t = direction(tilt)
            truth = fuzz.p_s(u[:, 2], u @ t, t[2], alpha)
            for form, found in errors.items():
                fit = fuzz.fit_p_s(alpha, np.radians(tilt), form)
                found.append(fit(u[:, 2], u @ t) - truth)
                assert np.abs(found[-1]).max() <= 1.01 * fit.max_error
                assert np.sqrt(np.mean(found[-1] ** 2)) == pytest.approx(fit.rms_error, rel=0.1)
    refined, published = np.abs(errors["refined"]), np.abs(errors["published"])
    assert 2 * refined.max() <= published.max()
    assert 4 * np.mean(refined**2) <= np.mean(published**2)


def test_coefficient_luts_and_two_stage_fit_follow_the_per_material_quadratic():
    linear, square = fuzz.p_s_coefficient_luts(size=33)
    two_stage, u, tilt = fuzz.fit_p_s_two_stage(), random_hemisphere(2000), np.radians(23)
    cosines = u[:, 2], u @ direction(23)
    own = fuzz.fit_p_s(0.53, tilt, "published")
    from_luts = fuzz.p_s_quadratic(*cosines, linear(0.53, tilt), square(0.53, tilt))
    assert_allclose(from_luts, own(*cosines), atol=0.2 * own.max_error)
    assert_allclose(two_stage(*cosines, 0.53, tilt), own(*cosines), atol=0.5 * own.max_error)
    assert np.all(two_stage(*cosines, 1.0, tilt) == 0.5)


def test_g_and_q_fits_meet_their_budgets():
    a, d = np.meshgrid(*[np.linspace(0, 1, 500) ** 3] * 2)
    assert np.abs(fuzz.fit_g()(a, d) - fuzz.g_integral(a, d) / (2 * np.pi)).max() < 0.007
    given_p_e = fuzz._shared_fits(1.0).formula("g_fit")
    assert given_p_e.cost.ops <= 16
    q = fuzz.fit_q()
    assert q.ops <= 5 and np.abs(q(a[0]) - fuzz.q_integral(a[0])).max() < 0.0012


def test_mean_radiance_of_a_linear_sky():
    # The sky 1 + 0.6 z has irradiance pi + 0.6 (2 pi / 3) z, and the mean 1.3 over the upper half.
    sh_0, sh_z = np.pi / 0.28209479, 0.4 * np.pi / 0.48860251
    assert_allclose(fuzz.mean_radiance(N, sh_0, 0, 0, sh_z), 1.3, rtol=1e-7)


def test_softening_turns_the_normal_towards_the_smooth_one():
    # A chord's point at s makes this angle with its start.
    s, gap = np.linspace(0, 1, 9), np.radians(50)
    turned = np.degrees(np.arctan2(s * np.sin(gap), 1 - s + s * np.cos(gap)))
    found = fuzz.softened_normal(direction(10, 30), direction(60, 30), s)
    assert_allclose(found, direction(10 + turned, 30), atol=1e-14)


def test_wrap_lighting_keeps_energy():
    assert integrate.quad(fuzz.wrapped_cosine, -0.2, 1, args=(0.2,))[0] == pytest.approx(0.5)


def test_a_material_agrees_with_the_per_pixel_functions():
    velvet, u, v = (
        dataclasses.replace(fuzz.CRUSHED_VELVET, energy="published"),
        random_hemisphere(500),
        random_hemisphere(500, seed=1),
    )
    alpha = fuzz.alpha_from_spread(0.2)
    baked = velvet.direct_light(N, [3, 0, 1], u, v, 0.9, 0.5)
    exact = fuzz.direct_light(N, direction(23), u, v, 0.9, 0.2, alpha)
    assert_allclose(baked.scattered, exact.scattered, atol=1e-12)
    assert_allclose(baked.base_attenuation, exact.base_attenuation, atol=0.004)  # The fit of P_s.


def test_the_deferred_variant_blends_from_lambert():
    u, v = direction(np.array([20, 95])), direction(60, 180)
    assert_allclose(fuzz.DEFERRED.diffuse(N, N, u, v, 0.5, 0)[:, 0], [0.5 * u[0, 2] / np.pi, 0])
    mu = 1.25 * ((u[:, 2] + 0.2) / 1.2) ** 2
    g = mu * (1 - np.exp(-0.5 * (mu + 0.5) / (mu * 0.5))) / (mu + 0.5)
    phase = fuzz.schlick_fibre_phase(u, v, N, -0.099, 0.8464538)
    assert_allclose(fuzz.DEFERRED.diffuse(N, N, u, v, 0.5, 1)[:, 0], 2.5 * phase * g, rtol=1e-6)
