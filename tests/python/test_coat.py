"""Coats, wet grains and the stages of wet_surface, against the slab."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from shadefit import optics, slab, wet
from support.coats import errors_of, furnace_error, lobe_rule, random_cases
from support.directions import random_hemisphere

WATER = wet.Coat()
DRY = np.array([0.8, 0.5, 0.15])
L, V = random_hemisphere(40), random_hemisphere(40, seed=1)


def test_the_coat_has_under_half_of_openpbrs_errors():
    rows = [errors_of(WATER, *case, side=8) for case in random_cases(16, seed=3)]
    means = {name: np.mean([row[name] for row in rows], axis=0) for name in rows[0]}
    assert np.all(means["ours"] < np.minimum(means["OpenPBR"], means["OpenPBR, proposed"]) / 2)


@pytest.mark.parametrize("coat", [WATER, wet.Coat(2.0)], ids=repr)
def test_a_white_base_returns_all_that_enters(coat):
    for cosine, roughness, coat_roughness in random_cases(40, seed=4):
        assert abs(furnace_error(coat, cosine, roughness, coat_roughness)) < 0.02
        _, views, weights = lobe_rule(cosine, roughness, coat_roughness, 48)
        diffuse = coat.diffuse(cosine, views[:, 2], 1, coat_roughness)
        entering = 1 - coat.reflectance(cosine, coat_roughness)
        assert weights @ diffuse[:, 0] == pytest.approx(entering, abs=0.005)


def test_the_coat_is_reciprocal():
    shape = np.random.default_rng(0).random((2, len(L)))
    there, back = (
        WATER.gloss(a[:, 2], b[:, 2], np.vecdot(L, V), DRY, *shape) for a, b in ((L, V), (V, L))
    )
    assert_allclose(there, back, rtol=1e-9)


@pytest.mark.parametrize("roughness", [0, 0.4, 0.8])
def test_a_coated_diffuse_base_is_the_slabs(roughness):
    lit = (L[:, 2] > 0.1) & (V[:, 2] > 0.1)
    light, view = L[lit], V[lit]
    found = slab.Stack([slab.Surface(4 / 3, roughness**2), slab.Lambert(DRY)]).walk(light, view)
    ours = WATER.diffuse(light[:, 2], view[:, 2], DRY, roughness)
    if roughness:
        ours += WATER.highlight(light[:, 2], view[:, 2], np.vecdot(light, view), roughness)[:, None]
    # The highlight leaves out light that bounces between facets, which grazing pairs show most.
    assert np.sqrt(np.mean((ours / found.brdf - 1) ** 2)) < 0.03


def test_a_coat_of_air_changes_a_diffuse_base_not_at_all():
    assert_allclose(wet.Coat(1.0).diffuse(0.7, 0.3, DRY, 0.5), DRY / np.pi, rtol=1e-6)


def body_albedo(stack, paths=200_000):
    """Under a uniform sky, without the film's mirror reflection."""
    top = stack.layers[0]
    mirrored = optics.mean_fresnel(top.ior) if isinstance(top, slab.Surface) else 0
    return (stack.walk(paths=paths).albedo - mirrored) / (1 - mirrored)


def test_wet_grains_darken_as_the_closed_form_says():
    assert_allclose(body_albedo(wet.subsurface(DRY, 0.83, 0.83, None), 50_000), DRY, atol=0.01)
    found = body_albedo(wet.subsurface(DRY, n_liquid=None), 50_000)
    assert_allclose(wet.subsurface_albedo(DRY, 0.83, 0.96), found, atol=0.01)


def test_each_stage_of_wet_surface_is_the_slabs():
    solid = slab.Stack([slab.Surface(4 / 3), slab.Lambert(wet.submerged_albedo(DRY))])
    assert_allclose(wet.wet_surface(DRY, 0.8, 1, porosity=0).albedo, body_albedo(solid), atol=0.004)
    for wetness, n_liquid in ((0.5, None), (1, 4 / 3)):
        found = body_albedo(wet.subsurface(DRY, n_liquid=n_liquid), 50_000)
        assert_allclose(wet.wet_surface(DRY, 0.8, wetness, porosity=1).albedo, found, atol=0.02)
    for roughness in (0.15, 0.45, 0.85):
        metal = slab.Stack([slab.Surface(4 / 3), slab.Ggx(DRY, roughness**2)])
        found = wet.wet_surface(DRY, roughness, 1, metalness=1)
        assert_allclose(found.albedo, body_albedo(metal), atol=0.03)
        assert found.roughness == roughness
