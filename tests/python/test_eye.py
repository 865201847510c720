"""The lids, the sclera and the assembled eye."""

import numpy as np
import pytest

from shadefit import effects
from support.lobe_references import sky_grid, unit, view_at

OPENING = 0.45
LIDS = {
    "upper": (0, -np.cos(OPENING), np.sin(OPENING)),
    "lower": (0, np.cos(OPENING), np.sin(OPENING)),
    "radius": 13.5,
}


def meets_a_lid(position, light):
    """By marching each ray through the shell."""
    points = position + np.linspace(0, 15, 1500)[:, None, None] * light
    is_outside_wedge = np.minimum(points @ LIDS["upper"], points @ LIDS["lower"]) < 0
    return (is_outside_wedge & (np.linalg.norm(points, axis=-1) < LIDS["radius"])).any(axis=0)


def test_a_sharp_lid_shadow_is_where_the_ray_meets_a_lid():
    random = np.random.default_rng(0)
    normals = unit(random.uniform([-0.6, -0.45, 1], [0.6, 0.45, 1], (500, 3)))
    light = unit(normals + unit(random.normal(size=(500, 3))))
    shadow = effects.lid_shadow(12 * normals, light, LIDS, 0, 0)[:, 0]
    blocked = meets_a_lid(12 * normals, light)
    assert 0.05 < blocked.mean() < 0.5
    # A ray may clip a lid by less than one step.
    assert np.mean((shadow < 0.5) != blocked) < 0.005


@pytest.mark.parametrize("height", [0.0, 0.3, 0.44])
def test_lid_occlusion_is_near_the_share_of_the_sky_that_is_seen(height):
    light, areas = sky_grid(60)
    normal = np.array([0, np.sin(height), np.cos(height)])
    world = light @ np.array([(1, 0, 0), np.cross(normal, (1, 0, 0)), normal])
    seen = effects.lid_shadow(12 * normal, world, LIDS, 0, 0)[:, 0] * light[:, 2] @ areas / np.pi
    # Real rims curve away with the eyeball, and the formula's are straight.
    assert effects.lid_occlusion(12 * normal, LIDS) == pytest.approx(seen, abs=0.04)


@pytest.mark.parametrize("spread", [0.03, 0.1, 0.2])
def test_the_sclera_matches_a_gaussian_profile_on_a_ball(spread):
    normals, areas = sky_grid(200)
    weights = areas * np.exp((normals[:, 2] - 1) / spread**2)
    cosines = np.linspace(-1, 1, 81)
    exact = (view_at(cosines) @ normals.T).clip(0) @ weights / weights.sum()
    assert effects.sclera_light(cosines, spread)[:, 0] == pytest.approx(exact, abs=0.05 * spread)


def test_the_whole_eye_is_the_traced_iris_and_the_scattering_sclera():
    eye, up, light = effects.Eye(), (0, 0, 1), view_at(np.cos(0.3))
    wide = {"upper": up, "lower": up, "radius": 13.5}
    apex = eye.shading((0, 0, 13.1), up, up, light, 13.1 - eye.iris_depth, wide, 0.1, 1)
    assert apex.iris == 1 and apex.place == pytest.approx([0, 0])
    assert np.all(apex.focused == 1) and np.all(apex.scattered == 0)
    assert apex.caustic_at == pytest.approx([light[0], 0, 0])
    assert apex.ambient == pytest.approx(eye.ambient(0), abs=0.01)
    side = view_at(np.cos(0.8))
    white = eye.shading(12 * side, side, up, light, 9.5, wide, 0.1, 0.5)
    assert white.iris == 0 and white.scattered == pytest.approx(side @ light, abs=0.005)
    behind = eye.shading((0, 0, 13.1), up, up, -light, 9.5, wide, 0.1, 1)
    assert np.all(behind.focused == 0)
