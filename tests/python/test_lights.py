"""Area lights and the terms of ambient light, against sampled integrals of the BRDF."""

import pickle

import numpy as np
import pytest

from shadefit import fuzz, lights, lobes
from shadefit.bake import Recipe
from shadefit.bake.products import headers_of
from shadefit.lights._shipped import KEPT, load_kept
from support import ambient_references as ambient
from support import ltc_rivals as rivals
from support.baked import default_headers
from support.data import real_data
from support.lobe_references import ggx_samples, sky_grid, unit, view_at
from support.readers import read_dds

COSINE = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "magnitude": 1, "fresnel": 0}
UP = (0, 0, 1)


@pytest.fixture(scope="module")
def fresh():
    return lobes.GGX.ltc(max_bytes=8192)


def test_ggx_beats_the_published_table(fresh):
    mu, roughness = rivals.scored_ggx_views(300, seed=1)
    formula = lights.shipped_ltc("ggx_analytic")
    assert fresh.nbytes <= 8192 and formula.nbytes == 0 and formula.ops <= 80
    published = rivals.matrices_in(rivals.published_table(1), mu, roughness)
    inverses = [published, fresh.inverse(mu, roughness), formula.inverse(mu, roughness)]
    theirs, table, analytic = rivals.ggx_variations(
        inverses, mu, roughness**2, roughness**2, 0 * mu
    )
    assert table.mean() <= 0.65 * theirs.mean() and analytic.mean() <= theirs.mean()
    assert max(table.max(), analytic.max()) <= theirs.max()
    theirs, table = rivals.polygon_errors(inverses[:2], mu, roughness)
    assert table <= 0.65 * theirs


def test_anisotropic_ggx_beats_the_published_table_and_nears_the_best_ltc():
    views, ltc = rivals.scored_anisotropic_views(300, seed=1), lights.shipped_ltc("anisotropic_ggx")
    assert ltc.nbytes <= 65536
    inverses = [rivals.published_anisotropic(*views), ltc.inverse(*views[:3], azimuth=views[3])]
    theirs, ours = rivals.ggx_variations(inverses, *views)
    assert ours.mean() < theirs.mean() and ours.max() <= theirs.max()
    best = rivals.least_variations(inverses[0][:30], *(column[:30] for column in views))
    assert ours[:30].mean() <= 1.1 * best.mean()


@pytest.mark.parametrize("name", KEPT)
def test_a_kept_fit_still_has_its_stated_errors(name):
    stated, measured = lights.shipped_ltc(name), load_kept(name, is_measured_again=True)
    assert measured._core.score == pytest.approx(stated._core.score, rel=0.02)


def test_the_kept_table_is_what_the_fitter_gives(fresh):
    assert fresh.mean_variation == pytest.approx(lights.shipped_ltc("ggx").mean_variation, rel=0.01)


def test_total_variation_matches_sampling(fresh):
    mu, roughness = rivals.scored_ggx_views(20)
    inverse = fresh.inverse(mu, roughness)
    (exact,) = rivals.ggx_variations([inverse], mu, roughness**2, roughness**2, 0 * mu, power=14)
    assert lobes.GGX.total_variation(inverse, mu, roughness) == pytest.approx(exact, abs=0.003)


@pytest.mark.parametrize("name", ["ggx", "ggx_analytic", "anisotropic_ggx"])
def test_a_highlight_changes_smoothly(name):
    ltc, steps = lights.shipped_ltc(name), np.linspace(0.1, 0.99, 500)
    view, roughness = view_at(steps[:, None], 0.5), steps
    parameters = [roughness**2, 0.5 * roughness**2] if "anisotropic" in name else [roughness]
    x = unit(np.cross(view, UP))
    mirror = view * [-1, -1, 1]
    shape = {"centre": mirror, "half_x": 0.3 * x, "half_y": 0.3 * np.cross(x, mirror)}
    lit = ltc.rectangle(view, *parameters, **shape)
    # A step of 0.002 in either argument moves a smooth highlight by about 0.005.
    assert max(np.abs(np.diff(lit, 2, axis=axis)).max() for axis in (0, 1)) < 0.002


def random_lights(count, seed):
    random = np.random.default_rng(seed)
    centre, half_x, other = random.normal(size=(3, count, 3))
    return centre, 0.5 * half_x, 0.5 * np.cross(unit(half_x), other)


def test_a_rectangle_is_exact_under_any_cosine_and_both_horizons():
    shapes, (light, areas) = random_lights(60, 0), sky_grid(300)
    inside = rivals.covered(light, *shapes)
    for inverse in (np.eye(3), np.array([[1.5, 0, 0.6], [0.2, 2, 0], [-0.7, 0.1, 1]])):
        exact = rivals.ltc_density(inverse, light) * areas @ inside
        # The grid's staircase along an edge leaves this much.
        assert rivals.rectangle_share(inverse, *shapes) == pytest.approx(exact, abs=1e-3)


def test_a_disc_is_exact_above_the_horizon_and_close_across_it():
    shapes, (light, areas) = random_lights(100, 1), sky_grid(200)
    exact = light[:, 2] * areas / np.pi @ rivals.covered(light, *shapes, is_disc=True)
    found = lights.disc_light(COSINE, UP, *shapes, 1)
    is_above = shapes[0][:, 2] > np.hypot(shapes[1][:, 2], shapes[2][:, 2])
    assert found[is_above] == pytest.approx(exact[is_above], abs=1e-3)
    assert np.abs(found - exact).sum() < 0.04 * exact.sum()


def test_the_fast_rectangle_is_exact_above_the_horizon_and_close_across_it():
    shapes = random_lights(2000, 2)
    exact, found = (
        f(COSINE, UP, *shapes, 1) for f in (lights.rectangle_light, lights.rectangle_light_fast)
    )
    is_clear = (unit(shapes[0])[:, 2] > 0.6) & (exact < 0.1)
    is_clear &= shapes[0][:, 2] > abs(shapes[1][:, 2]) + abs(shapes[2][:, 2])
    assert found[is_clear] == pytest.approx(exact[is_clear], abs=1e-4)
    assert np.abs(found - exact).sum() < 0.04 * exact.sum()
    assert lights.rectangle_light_fast.cost.ops < 0.5 * lights.rectangle_light.cost.ops


@pytest.mark.parametrize(
    "shape", [lights.rectangle_light, lights.rectangle_light_fast, lights.disc_light]
)
def test_a_one_sided_light_is_dark_from_behind(shape):
    facing, away = (shape(COSINE, UP, UP, (1, 0, 0), (0, y, 0)) for y in (-1, 1))
    assert facing >= 0.499 and away == 0
    assert shape(COSINE, UP, UP, (1, 0, 0), (0, 1, 0), 1) == pytest.approx(facing)


@pytest.mark.parametrize(
    ("lobe", "parameters", "budget", "limit"),
    [
        (lobes.CHARLIE, [0.4], {"max_bytes": 2048}, 0.2),
        (lobes.GGX.within(roughness=0.6), [], {"max_ops": 50}, 0.06),
        (lights.fuzz_lobe(fuzz.CRUSHED_VELVET), [], {"max_bytes": 4096}, 0.2),
    ],
)
def test_any_lobe_is_lit_as_its_integral_over_the_light(lobe, parameters, budget, limit):
    ltc, (light, areas) = pickle.loads(pickle.dumps(lobe.ltc(**budget))), sky_grid(100)
    random, misses, total = np.random.default_rng(4), 0, 0
    for view in view_at(*random.uniform([[0.1], [0]], [[1], [7]], (2, 12))):
        mass = lobe(light, view, *parameters) * light[:, 2] * areas
        shapes = rivals.rectangles_on(random.choice(light, 8, p=mass / mass.sum()), random)
        exact = mass @ rivals.covered(light, *shapes)
        shape = dict(zip(("centre", "half_x", "half_y"), shapes, strict=True))
        misses += np.abs(ltc.rectangle(view, *parameters, **shape) - exact).sum()
        total += exact.sum()
    assert misses / total < limit


def test_the_published_layout_can_replace_the_published_files():
    keys = ("ggx_bytes", "ggx_ops", "anisotropic_bytes", "charlie_bytes", "fuzz_bytes")
    (header,) = headers_of(
        Recipe.parse({"lights": dict.fromkeys(keys, 0) | {"published_layout": True}})
    )
    first, second = (
        np.frombuffer(header.files()[f"luts/ltc_{k}.dds"], "f2", offset=128).reshape(64, 64, 4)
        for k in (1, 2)
    )
    published = real_data("ltc/ggx_ltc_1.dds").read_bytes()
    assert header.files()["luts/ltc_1.dds"][76:88] == published[76:88]
    mu, roughness = rivals.scored_ggx_views(200, seed=2)
    inverses = [rivals.matrices_in(t, mu, roughness) for t in (rivals.published_table(1), first)]
    theirs, ours = rivals.ggx_variations(inverses, mu, roughness**2, roughness**2, 0 * mu)
    assert ours.mean() <= 0.65 * theirs.mean()
    # The published terms were sampled, and are noisy at grazing views of smooth lobes.
    terms = np.s_[:60, 6:, [0, 1, 3]]
    assert second[terms] == pytest.approx(rivals.published_table(2)[terms], abs=0.02)


def test_a_fit_saves_its_header_and_textures_for_an_engine(fresh, tmp_path):
    fresh.save(tmp_path, "glsl", "dds", engine="panda3d")
    assert "rectangle_light_fast" in (tmp_path / "ggx.glsl").read_text()
    stored = np.frombuffer(read_dds((tmp_path / "ggx_table_2.dds").read_bytes()).levels[0], "f2")
    texels = fresh.textures["ggx_table_2"]
    assert np.array_equal(stored.reshape(*texels.shape[:2], 4)[::-1, :, :2], texels)


def test_specular_occlusion_has_a_third_of_lagardes_error():
    (header,) = default_headers("lights")
    ours = next(fit for fit in header.fits if fit.name == "specular_occlusion")
    rival = header.rivals[ours.name]
    assert ours.ops <= 16 and 3 * ours.max_error <= rival.max_error
    for mu, roughness, visibility in np.random.default_rng(5).uniform([0.02, 0.1, 0], 1, (200, 3)):
        light, weights = ggx_samples(view_at(mu), roughness**2, roughness**2, power=12)
        exact = weights @ (light[:, 2] ** 2 > 1 - visibility) / weights.sum()
        assert ours(mu, roughness, visibility) == pytest.approx(exact, abs=ours.max_error + 0.002)


def test_the_anisotropic_fetch_has_half_the_error_of_the_bent_normal():
    views = ambient.anisotropic_views(200, seed=1)
    fetches = [ambient.bent_normal_fetch(*views), lights.anisotropic_fetch(*views)]
    theirs, ours = ambient.fetch_errors(fetches, *views)
    assert 2 * ours <= theirs


@pytest.mark.parametrize(
    ("budget", "message"),
    [
        ({"max_bytes": 10}, "max_bytes"),
        ({"max_ops": 3}, "max_ops"),
        ({"max_bytes": 999, "max_ops": 80}, "not both"),
    ],
)
def test_a_budget_that_cannot_be_met_is_named(budget, message):
    with pytest.raises(ValueError, match=message):
        lobes.GGX.ltc(**budget)
