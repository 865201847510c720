"""Check values were computed apart from the product, and are compared to their last digit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.ndimage import distance_transform_edt

from shadefit import wet

DRY = [0.05, 0.2, 0.5, 0.8]
ALL = np.linspace(0, 1, 101)


def test_the_film_model():
    for function, expected in [
        (wet.submerged_albedo, [0.046783, 0.189163, 0.483067, 0.789163]),
        (wet.film_albedo, [0.025125, 0.109137, 0.329181, 0.662790]),
        (wet.film_diffuse_albedo, [0.023455, 0.101884, 0.307304, 0.618742]),
        (wet.film_total_albedo, [0.045020, 0.127317, 0.342871, 0.669672]),
    ]:
        assert_allclose(function(DRY), expected, atol=6e-7)
        assert function(np.float32(DRY)).dtype == np.float32
    assert_allclose(wet.film_constants(n_solid=[2, 2.5])[1], [1.081985, 1.099877], atol=6e-7)
    assert_allclose(wet.film_albedo(ALL, n_liquid=1), ALL, atol=1e-15)


def test_the_porous_model():
    assert_allclose(wet.chandrasekhar_h(1, [0.5, 0.9]), [1.2512596, 1.8500985], atol=1e-7)
    assert_allclose(wet.porous_albedo(DRY), [0.01275, 0.06513, 0.26175, 0.63477], atol=6e-6)
    assert wet.porous_albedo([0, 1]).tolist() == [0, 1]
    assert_allclose(wet.porous_albedo(ALL, 1), ALL, atol=1e-7)
    assert_allclose(wet.porous_two_flux(ALL, 0.235), wet.porous_albedo(ALL), atol=0.0036)


def test_inverses():
    liquids = np.array([[1.0], [4 / 3], [1.9]])
    again = wet.invert_film_albedo(wet.film_albedo(ALL, liquids), liquids)
    assert_allclose(again, [ALL] * 3, atol=1e-14)
    assert_allclose(wet.invert_porous_albedo(wet.porous_albedo(ALL)), ALL, atol=1e-7)


def test_the_directional_film():
    got = wet.film_directional_albedo(
        [1, 0.25, 1, 0.5, 0.5], [0.2, 0.5, 0.5, 0.8, 1], [0, 0, 0.1, 0.5, 0]
    )
    assert_allclose(got, [0.13408, 0.49083, 0.26203, 0.17828, 1], atol=6e-6)
    assert wet.film_brdf(1, 1, 0.5) == pytest.approx(0.112657, abs=6e-7)
    assert wet.film_brdf(0.2, 0.9, 0.5, 0.3) == pytest.approx(wet.film_brdf(0.9, 0.2, 0.5, 0.3))
    albedo = np.array([0.1, 0.5, 0.9])
    layered = wet.layered_brdf(1, 0.6, 0.6, albedo / np.pi, 4 / 3, tau=0, alpha=1e-6)
    assert_allclose(layered / wet.film_brdf(1, 0.6, albedo), [1.693, 1.356, 1.018], atol=6e-4)


@pytest.mark.parametrize(
    ("model", "ops", "allowed"), [("film", 2, 0.0867 / 3), ("film", 3, 0.002), ("porous", 3, 0.002)]
)
def test_fits(model, ops, allowed):
    fit, truth = wet.fit_albedo(model, ops), getattr(wet, f"{model}_albedo")
    assert max(fit.max_error, np.abs(fit(ALL) - truth(ALL)).max()) < allowed
    assert_allclose(fit([0, 1]), [0, 1], atol=1e-15)
    assert fit.ops <= ops


@pytest.mark.parametrize("ops", [2, 3])
@pytest.mark.parametrize("model", ["film", "porous"])
def test_fits_to_extreme_liquids_stay_albedos(model, ops):
    values = wet.fit_albedo(model, ops, n_liquid=2, k=0.01)(np.linspace(0, 1, 1001))
    assert 0 <= values.min() <= values.max() <= 1 + 1e-15


def test_measurements_give_back_their_parameters():
    dry, absorption = np.linspace(0.1, 0.6, 30), np.sin(np.arange(30)) ** 2
    assert wet.fit_measurements(dry, wet.porous_albedo(dry, 0.4)).params == pytest.approx(
        {"k": 0.4}
    )
    fit = wet.fit_measurements(dry, wet.film_albedo(dry), "film")
    assert fit.params == pytest.approx({"trapped": 0.474883}, abs=1e-6)
    spectrum = wet.porous_albedo(dry, 0.1) * np.exp(-0.7 * absorption)
    fit = wet.fit_measurements(dry, spectrum, absorption=absorption)
    assert fit.params == pytest.approx({"k": 0.1, "path": 0.7}, rel=1e-5)


@pytest.mark.parametrize("recipe", ["ours", "lagarde", "lagarde_flood", "naughty_dog"])
def test_recipes_start_dry_and_are_monotone(recipe):
    normal = (0.6, 0, 0.8)
    result = wet.wet_surface([0.5, 0.3, 0.1], 0.8, ALL, normal=normal, recipe=recipe)
    assert_allclose(
        [*result.albedo[0], result.roughness[0], *result.specular_normal[0]],
        [0.5, 0.3, 0.1, 0.8, *normal],
    )
    for values in (result.albedo, result.roughness):
        assert -0.03 < np.diff(values, axis=0).min() <= np.diff(values, axis=0).max() <= 0
    flooded = wet.wet_surface(0.5, 0.8, 0, flood=1, normal=normal, recipe=recipe)
    assert_allclose(
        flooded.specular_normal, normal if recipe == "lagarde" else (0, 0, 1), atol=1e-15
    )


def test_whole_materials():
    lagarde = wet.wet_surface(0.5, 0.8, 1, recipe="lagarde")
    assert_allclose([lagarde.albedo[0], 1 - lagarde.roughness], [0.2, 0.44])
    ours = wet.wet_surface(0.5, 0.8, 0.5, porosity=[0, 1], normal=(0.6, 0, 0.8))
    assert_allclose(ours.albedo[:, 0], [0.329181, 0.26175], atol=0.002)
    assert_allclose(ours.diffuse_normal[0], (0.6, 0, 0.8))
    maps = wet.wet_surface(np.full((4, 5, 3), 0.5, np.float32), 0.8, 0.6)
    assert (maps.roughness.shape, maps.albedo.dtype) == ((4, 5), np.float32)
    assert wet.flood_level([0.2, 0.9], [1, 0.3], 0.5, 0.5).tolist() == pytest.approx([0.5, 0.5])


def test_drying():
    assert_allclose(wet.drying_wetness([0, 10, 1e6], 10, 2), [1, 0.503369, 0], atol=6e-7)
    mask = np.random.default_rng(0).random((40, 57)) < 0.98
    assert_allclose(wet.drying_times(mask, 3, 2), 3 + 2 * distance_transform_edt(mask))


def test_images_of_one_channel_are_maps():
    albedo, roughness = np.full((4, 4, 3), 0.5), np.linspace(0, 1, 16).reshape(4, 4, 1)
    as_image = wet.wet_surface(albedo, roughness, roughness).albedo
    assert np.array_equal(
        as_image, wet.wet_surface(albedo, roughness[..., 0], roughness[..., 0]).albedo
    )


def test_several_spectra_share_the_absorption_and_must_line_up():
    dry, absorption = np.linspace(0.1, 0.6, 12).reshape(3, 4), np.array([0, 0.1, 0.9, 0.4])
    spectra = wet.porous_albedo(dry, 0.1) * np.exp(-0.7 * absorption)
    fit = wet.fit_measurements(dry, spectra, absorption=absorption)
    assert fit.params == pytest.approx({"k": 0.1, "path": 0.7}, rel=1e-5)
    with pytest.raises(ValueError, match=r"\(3, 4\) and wet \(4, 3\)"):
        wet.fit_measurements(dry, spectra.T)
    with pytest.raises(ValueError, match="swapped"):
        wet.fit_measurements(spectra, dry)


def test_masked_measurements_are_not_fitted():
    with pytest.raises(ValueError, match="wet has masked values"):
        wet.fit_measurements([0.2, 0.3], np.ma.masked_equal([0.1, 0.0], 0))


@pytest.mark.parametrize("omega", [0, 0.3, 0.999, 1])
def test_h_solves_its_own_equation(omega):
    nodes, weights = np.polynomial.legendre.leggauss(200)
    root = (nodes + 1) / 2
    u, du = root**4, 2 * root**3 * weights
    cosine = np.array([0, 1e-8, 1e-6, 1e-3, 0.2, 1])
    moment = (du * u * wet.chandrasekhar_h(u, omega) / (cosine[:, None] + u)).sum(axis=1)
    expected = 1 / (np.sqrt(1 - omega) + omega / 2 * moment)
    assert_allclose(wet.chandrasekhar_h(cosine, omega), expected, rtol=1e-8)
