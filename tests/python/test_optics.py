"""Check values were computed apart from the product, and are compared to their last digit."""

import numpy as np
import pytest
import tmm
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.special import erf, roots_legendre

from shadefit import optics
from shadefit.bake import Recipe
from shadefit.bake.products import headers_of
from support.data import real_data


def near(got, expected, tolerance):
    assert_allclose(got, expected, atol=tolerance, rtol=0)


def hemisphere(view, count=200):
    """Light directions, and weights that include the cosine."""
    x, w = roots_legendre(count)
    mu, phi = np.meshgrid((x + 1) / 2, np.pi * (x + 1) / 2, indexing="ij")
    sine = np.sqrt(1 - mu * mu)
    light = np.stack([sine * np.cos(phi), sine * np.sin(phi), mu], axis=-1)
    return light, np.array([np.sqrt(1 - view * view), 0, view]), np.outer(w, w) * mu * np.pi / 2


def test_fresnel():
    near(optics.fresnel(0.5, [4 / 3, 0.2, 1.5], [0, 3, 7]), [0.059754, 0.918411, 0.872571], 6e-7)
    cosines, indices = np.linspace(0, 1, 9), np.array([[0.6], [1], [1.5]])
    near(optics.fresnel_dielectric(cosines, indices), optics.fresnel(cosines, indices), 1e-14)
    assert optics.fresnel(0, [1, 1.5]).tolist() == [0, 1]
    near(optics.index_from_f0(optics.f0_from_index(1.5)), 1.5, 1e-14)
    near(optics.fresnel_f82([1, 1 / 7, 0], 0.9, 0.8), [0.9, 0.8, 1], 1e-14)


@pytest.mark.parametrize("n", [0.75, 1.0001, 1.009, 1.011, 1.5, 2.5])
def test_mean_fresnel_against_quadrature(n):
    kink = np.sqrt(abs(1 - n * n))
    expected, _ = quad(
        lambda u: 2 * u * optics.fresnel(u, n), 0, 1, points=[min(kink, 0.9)], epsabs=1e-12
    )
    near(optics.mean_fresnel(n), expected, 1e-10)


def test_cheap_fresnel_forms_follow_the_ones_that_they_stand_for():
    cosines, f0 = np.linspace(0, 1, 1001), np.array([[0.0], [0.04], [0.9]])
    schlick = f0 + (1 - f0) * (1 - cosines) ** 5
    # Lagarde, who fitted the Gaussian, gives its max error as about 0.004.
    near(optics.fresnel_gaussian(cosines, f0), schlick, 0.004)
    near(optics.fresnel_gaussian([0, 0.5], 0), [1, 2**-4.8802625], 1e-12)
    near(optics.mean_schlick(f0[:, 0]), np.trapezoid(2 * cosines * schlick, cosines), 1e-6)


def test_cheap_masking_forms_are_exact_where_their_authors_made_them_so():
    a, b = np.meshgrid(*[np.linspace(0.02, 1, 50)] * 2)

    def tangent(cosine):
        return np.sqrt(1 - cosine**2) / cosine

    def smith(alpha, *cosines):
        return 1 / (1 + sum(np.hypot(1, alpha * tangent(c)) / 2 - 0.5 for c in cosines))

    # Both replace sqrt(alpha^2 + (1 - alpha^2) cos^2) by the line through its two ends.
    def with_line(alpha, *cosines):
        return 1 / (1 + sum((alpha + (1 - alpha) * c) / c / 2 - 0.5 for c in cosines))

    near(optics.ggx_g1_karis(a, 1), smith(1, a), 1e-14)
    near(optics.ggx_g2_hammon(a, b, 1), smith(1, a, b), 1e-14)
    near(optics.ggx_g1_karis(a, 0.3), with_line(0.3, a), 1e-14)
    near(optics.ggx_g2_hammon(a, b, 0.3), with_line(0.3, a, b), 1e-14)


def test_beckmann_masking_equals_its_form_in_erf():
    a = np.r_[0, np.logspace(-9, 2, 2000)]
    exact = 2 * a / (a * (1 + erf(a)) + np.exp(-a * a) / np.sqrt(np.pi))
    near(optics.beckmann_g1(a), exact, 1e-13)
    near(optics.beckmann_g1(a.astype("f4")), exact, 1e-6)


def test_distributions_and_masking():
    lobes = (optics.ggx_d, optics.beckmann_d, optics.phong_d)
    near([d(np.cos(np.radians(20)), 0.25) for d in lobes], [0.671169, 0.784334, 0.788033], 6e-7)
    near([quad(lambda c, d=d: 2 * np.pi * c * d(c, 0.4), 0, 1)[0] for d in lobes], 1, 1e-8)
    near([optics.ggx_g1(0.5, 0.5), optics.beckmann_g1(1)], [0.861002, 0.975489], 6e-7)
    h, view, weights = hemisphere(0.4)
    seen = np.sum(
        weights / h[..., 2] * optics.beckmann_d(h[..., 2], 0.5) * np.vecdot(h, view).clip(0)
    )
    near(seen * optics.beckmann_g1(optics.beckmann_slope(0.4, 0.5)), 0.4, 1e-5)
    correlated = optics.smith_g2(*optics.ggx_g1([0.2, 0.7], 0.5))
    near(correlated, 4 * 0.2 * 0.7 * optics.ggx_visibility(0.2, 0.7, 0.5), 1e-14)


def test_dfg():
    a, b = optics.dfg([1, 0.5, 0.5, 0.1, 0.5, 0.5, 1], [0.5, 0.25, 0.5, 0.5, 0.75, 1, 1])
    near(a, [0.91579, 0.95569, 0.83492, 0.75193, 0.65469, 0.44770, 0.30682], 1e-5)
    near(b, [0.00003, 0.03264, 0.02235, 0.13969, 0.00848, 0.00299, 0.00003], 1e-5)
    mu = np.geomspace(1e-5, 1, 40)
    near(sum(optics.dfg(mu, 1)), 1 - mu * np.log(1 + 1 / mu), 1e-6)
    near(optics.dfg(mu, 0), [1 - (1 - mu) ** 5, (1 - mu) ** 5], 1e-6)
    near(optics.mean_ggx_albedo([0.25, 0.5, 0.75, 1]), [0.98725, 0.88232, 0.65620, 0.40914], 1e-5)


@pytest.mark.parametrize("mu", [1e-4, 0.003, 0.03, 0.3, 0.99])
@pytest.mark.parametrize("roughness", [0.01, 0.05, 0.15, 0.6])
def test_dfg_against_a_dense_sum_over_visible_normals(mu, roughness):
    x, w = roots_legendre(600)
    alpha, view = roughness**2, np.array([np.sqrt(1 - mu * mu), 0, mu])
    stretched = view * (alpha, alpha, 1) / np.linalg.norm(view * (alpha, alpha, 1))
    z = ((1 + stretched[2]) * np.sin(np.pi * (x + 1) / 4) ** 2 - stretched[2])[:, None]
    phi, sine = np.pi * (x + 1) / 2, np.sqrt(1 - z * z)
    h = np.stack([sine * np.cos(phi), sine * np.sin(phi), z + 0 * phi], axis=-1) + stretched
    h *= (alpha, alpha, 1)
    h /= np.linalg.norm(h, axis=-1, keepdims=True)
    light = (2 * np.vecdot(h, view) * h[..., 2] - mu).clip(0, 1)
    weight = np.outer(w * np.sin(np.pi * (x + 1) / 2), w) * np.pi / 8 / optics.ggx_g1(mu, alpha)
    weight = weight * optics.smith_g2(optics.ggx_g1(light, alpha), optics.ggx_g1(mu, alpha))
    bias = np.sum(weight * (1 - np.vecdot(h, view)) ** 5)
    near(optics.dfg(mu, roughness), [weight.sum() - bias, bias], 1e-5)


@pytest.mark.parametrize("layout", ["warped", "conventional"])
def test_dfg_lut(layout):
    table = optics.dfg_lut(128, layout)
    near(table.data, np.stack(optics.dfg(table.axes[1], table.axes[0][:, None]), axis=-1), 1e-4)
    near(table(0.9, 0.2), optics.dfg(0.9, 0.2), 1e-3)


def test_white_furnace():
    light, view, weights = hemisphere(0.5)
    cosines = light[..., 2], 0.5, light @ view

    def albedo(brdf):
        return np.sum(brdf[..., 0] * weights)

    single = optics.ggx_brdf([0, 0, 1], light, view, 1, 0.75**2)
    seen = sum(optics.dfg(0.5, 0.75))
    lit = sum(optics.dfg(light[:, :1, 2], 0.75))
    rest = optics.multiple_scattering_lobe(lit, seen, optics.mean_ggx_albedo(0.75), 1)
    near(
        [albedo(single + rest), albedo(single * optics.multiple_scattering_scale(seen, 1))], 1, 1e-5
    )
    near(albedo(optics.eon_diffuse(*cosines, 1, 1)), 1, 2e-5)
    near(albedo(optics.oren_nayar(*cosines, 1, 0.5)), 0.88313, 2e-5)
    near(
        [albedo(optics.burley_diffuse(*cosines, 1, 1)), optics.burley_albedo(0.5, 1)],
        1.056904,
        1e-6,
    )
    near(optics.eon_albedo([1, 0.5], 1), [0.776522, 0.865320], 6e-7)
    near(optics.eon_albedo_fast(light[:, 0, 2], 1), optics.eon_albedo(light[:, 0, 2], 1), 5e-4)


@pytest.mark.parametrize("n_base", [1.0, 1.52, 0.6, 0.2 + 3j])
def test_thin_film_against_tmm(n_base):
    for mu, thickness, wavelength in np.random.default_rng(0).uniform(
        (0.02, 0, 380), (1, 2000, 780), (20, 3)
    ):
        stack = [1, 1.38, n_base], [np.inf, thickness, np.inf]
        expected = tmm.unpolarized_RT(*stack, np.arccos(mu), wavelength)["R"]
        near(optics.thin_film(mu, thickness, wavelength, 1.38, n_base), expected, 1e-11)


def test_thin_film_colours():
    expected = [[0.04265, 0.07834, 0.03321], [0.13270, 0.19735, 0.08463]]
    near(optics.thin_film_colour([1, 0.5], [300, 400], 1.33, 1), expected, 2e-5)
    grid = np.linspace(0.05, 1, 20)[:, None, None], np.linspace(0, 1000, 101)[:, None]
    point = *grid, [1.33, 1.38, 2], [1, 1.52, 1.5]
    exact = optics.thin_film_colour(*point, space="xyz")
    forms = optics.thin_film_belcour, optics.thin_film_xyz_fast, optics.thin_film_xyz
    near([np.abs(form(*point) - exact).max() for form in forms], [0.459, 0.140, 0.109], 1e-3)


@pytest.mark.parametrize(
    ("fit", "rival_error", "gain"),
    [
        (optics.fit_fresnel, 0.0357, 4),
        (optics.fit_mean_fresnel, 0.0017, 10),  # reached at n = 1 exactly
        (optics.fit_beckmann_g1, 0.0031, 50),
        (optics.fit_burley_albedo, None, 50),
    ],
)
def test_fits_beat_their_rivals_at_no_more_ops(fit, rival_error, gain):
    ours, rival = fit(), fit(published=True)
    assert rival_error is None or rival.max_error == pytest.approx(rival_error, rel=0.05)
    assert gain * ours.max_error < rival.max_error
    assert ours.ops <= rival.ops


@pytest.mark.parametrize(
    ("form", "ops", "rival_error", "gain"), [("small", 11, 0.462, 8), ("large", 37, 0.114, 2)]
)
def test_dfg_fits(form, ops, rival_error, gain):
    grid = np.meshgrid(*[(np.arange(64) + 0.5) / 64] * 2)
    exact = np.stack(optics.dfg(*grid), axis=-1)
    ours, rival = optics.fit_dfg(form), optics.fit_dfg(form, published=True)
    near(np.abs(rival(*grid) - exact).max(), rival_error, 1e-3)
    assert gain * max(ours.max_error, np.abs(ours(*grid) - exact).max()) < rival_error
    assert ours.ops <= ops


@pytest.mark.parametrize(
    ("name", "f0"),
    [
        ("Au-Johnson", [1.038, 0.728, 0.365]),
        ("Al-Rakic", [0.907, 0.916, 0.922]),
        ("H2O-Hale", [0.020, 0.0205, 0.021]),
    ],
)
def test_measured_materials(name, f0):
    material = optics.Material.load(real_data(f"optics/{name}.yml"))
    near(material.f0, f0, 1e-3)
    near(
        optics.spectrum_to_rgb(
            optics.WAVELENGTHS_NM[::-1], optics.fresnel(1, material.n, material.kappa)[::-1]
        ),
        material.f0,
        1e-12,
    )
    assert max(fit.max_error for fit in material.fit_fresnel()) < 0.006


def test_a_finely_sampled_spectrum_is_averaged():
    wavelengths = np.arange(3700, 7900) / 10
    # Every whole nanometre is a crest.
    fringes = 0.5 + 0.5 * np.cos(2 * np.pi * wavelengths)
    near(optics.spectrum_to_rgb(wavelengths, fringes), [0.5] * 3, 1e-4)


@pytest.mark.parametrize(
    ("number", "coefficients", "n_squared"),
    [
        # Each is worked by hand at 0.5 microns.
        (1, "0.1 0.8 0.3", 1.1 + 0.8 * 0.25 / 0.16),
        (2, "0.1 0.8 0.05 0.3 1.25", 1.1 + 1 - 0.075),
        (3, "2 0.4 2 0.1 -2", 2.5),
        (4, "2 0.2 1 0.5 4 0.3 0 2 0 0.4 2", 2 + 0.1 / 0.1875 - 0.4 + 0.1),
        (5, "1.4 0.01 -2 0.001 -4", 1.456**2),
        (6, "0.1 2 104", 1.12**2),
        (7, "1.5 0.0222 0.0049284 0.04 0.16 0.64", 1.73**2),
        (8, "0.1 0.16 0.05 0.4", 1.8 / 0.6),
        (9, "2 0.04 0.05 0.5 1.5 4", 2.1),
    ],
)
def test_every_dispersion_formula(tmp_path, number, coefficients, n_squared):
    (tmp_path / "a.yml").write_text(
        f"DATA:\n  - type: formula {number}\n    wavelength_range: 0.4 0.7\n"
        f"    coefficients: {coefficients}\n"
        "  - type: tabulated k\n    data: |\n      0.3 1e-2\n      0.7 3e-2\n"
    )
    material, at = optics.Material.load(tmp_path / "a.yml"), optics.WAVELENGTHS_NM == 500
    near([material.n[at] ** 2, material.kappa[at]], [[n_squared], [0.02]], 1e-12)


def test_a_dispersion_formula_in_a_recipe(tmp_path):
    text = (
        "DATA:\n  - type: formula 2\n    wavelength_range: 0.3 2.5\n    coefficients: 0 1.03961212 "
        "0.00600069867 0.231792344 0.0200179144 1.01046945 103.560653\n"
    )
    (tmp_path / "bk7.yml").write_text(text, encoding="utf-8-sig")
    near(
        np.interp(587.56, optics.WAVELENGTHS_NM, optics.Material.load(tmp_path / "bk7.yml").n),
        1.5168,
        1e-5,
    )
    settings = {"materials": [{"name": "bk7", "file": "bk7.yml"}], "films": [], "dfg_size": 4}
    assert "bk7_fresnel_g(" in headers_of(Recipe.parse({"optics": settings}, tmp_path))[0].emit(
        "glsl"
    )
    for faulty, message in ((text.replace("0.3 ", "0.9 "), "covers 900"), (text[:30], "no DATA")):
        (tmp_path / "bk7.yml").write_text(faulty)
        with pytest.raises(ValueError, match=rf"bk7\.yml: .*{message}"):
            optics.Material.load(tmp_path / "bk7.yml")
