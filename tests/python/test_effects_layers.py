import numpy as np
import pytest
from numpy.testing import assert_allclose

from shadefit import effects, wet
from shadefit.effects import Layer

BLACK = Layer(albedo=0.0)


def coverage(*layers, **options):
    return effects.layer_stack(layers, **options).albedo[..., 0]


def test_masks_decide_at_their_ends_and_heights_in_between():
    heights = np.array([-9, -0.1, 0, 9])
    got = coverage(BLACK, Layer(albedo=1.0, height=heights, mask=[[0], [0.5], [1]]))
    assert_allclose(got, [[0] * 4, [0, 1 / 3, 0.5, 1], [1] * 4], atol=1e-14)


def test_a_layer_for_gentle_slopes_leaves_level_ground_bare():
    base = Layer(albedo=0.0, normal=[(np.sin(a), 0, np.cos(a)) for a in (0, 0.3, 1, 1.3)])
    assert_allclose(coverage(base, Layer(albedo=1.0, slope=(0.3, 1))), [0, 1, 1, 0], atol=1e-14)


def test_masks_from_slope_height_and_the_previous_layer():
    base = Layer(albedo=0.0, normal=[(0, 0, 1), (1, 0, 0)], height=[0, 3])
    assert_allclose(coverage(base, Layer(albedo=1.0, slope=(0, 0.5))), [1, 0], atol=1e-14)
    assert_allclose(
        coverage(base, Layer(albedo=1.0, slope=(0, 0.5)), up=(1, 0, 0)), [0, 1], atol=1e-14
    )
    assert_allclose(coverage(base, Layer(albedo=1.0, altitude=(2, np.inf))), [0, 1], atol=1e-14)
    patch = Layer(albedo=0.0, mask=[1, 0])
    got = coverage(BLACK, patch, Layer(albedo=1.0, on_previous=[[1], [-1]]))
    assert_allclose(got, np.eye(2), atol=1e-14)
    assert_allclose(effects.layer_stack([base, Layer(height=1, drape=1)]).height, [1, 4])


def test_borders():
    got = coverage(Layer(albedo=0.8), Layer(albedo=0.8, mask=[0, 0.5, 1], border_tint=0.5))
    assert_allclose(got, [0.8, 0.4, 0.8])


def test_wetness_accumulates_and_is_applied_once():
    albedo = np.random.default_rng(0).random((70, 90, 3), np.float32)
    layers = [Layer(albedo, 0.8, wetness=0.2), *[Layer(opacity=0, wetness=0.25)] * 2]
    stacked, once = effects.layer_stack(layers), wet.wet_surface(albedo, 0.8, 0.7, porosity=0.5)
    assert stacked.albedo.dtype == np.float32
    for name, expected in vars(once).items():
        assert_allclose(getattr(stacked, name), expected, atol=1e-6)
    flooded = effects.layer_stack([Layer(height=[0, 2], normal=(0.6, 0, 0.8))], water_level=1)
    assert_allclose(flooded.specular_normal, [(0, 0, 1), (0.6, 0, 0.8)], atol=1e-14)


def test_occlusion_in_a_conical_pit():
    y, x = np.indices((101, 101)) - 50
    open_sky = effects.ambient_occlusion(0.75 * np.hypot(x, y), 1, 30, tiles=False)
    assert open_sky[50, 50] == pytest.approx(1 / (1 + 0.75**2))
    assert_allclose(effects.ambient_occlusion(np.ones((5, 3)), 1, 100), 1)


@pytest.mark.parametrize("tiles", [False, True])
def test_a_pillar_casts_a_shadow_of_the_right_length(tiles):
    heights = np.zeros((20, 30))
    heights[10, 2] = 2.75
    shadow = effects.contact_shadow(heights, 0.5, (1, 0, 1), 0.01, tiles)
    assert np.flatnonzero(shadow[10] < 0.5).tolist() == ([0, 1, 27, 28, 29] if tiles else [0, 1])
    from_the_top = effects.contact_shadow(heights, 0.5, (0, 1, 1), 0.01, tiles)
    assert np.argwhere(from_the_top < 0.5).tolist() == [[row, 2] for row in range(11, 16)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: effects.layer_stack([]), "empty"),
        (lambda: effects.layer_stack([BLACK, Layer(slope=(0, 30))]), "radians"),
        (lambda: effects.layer_stack([BLACK, Layer(mask=np.uint8([255]))]), "mask"),
        (lambda: effects.layer_stack([Layer(height=[1, 2]), Layer(mask=[1, 1, 1])]), "broadcast"),
        (lambda: effects.ambient_occlusion([[0, np.nan]], 1, 1), "height"),
    ],
)
def test_faults_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
