"""Check values were computed apart from the product, and are compared to their last digit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad

from shadefit import effects, optics

Z = (0, 0, 1)


def near(got, expected, tolerance=6e-7):
    assert_allclose(got, expected, atol=tolerance, rtol=0)


def tilted(degrees):
    angle = np.radians(degrees)
    return np.stack([np.sin(angle), 0 * angle, np.cos(angle)], axis=-1)


def centres(size):
    """uv at each texel."""
    return (np.dstack(np.indices((size, size))[::-1]) + 0.5) / size


def test_flow():
    flow = effects.flow_phases((0, 0), (1, 0), [0.25, 0], 2)
    near(flow.weights, [[0.25, 0.75], [0, 1]])
    near([flow.uv_0[0, 0], flow.uv_1[0, 0]], [0.75, -0.25])
    image = np.random.default_rng(0).random((128, 128, 4))
    faded = effects.flow_crossfade(image, centres(128), (0.25, 0), 0.25, 1, restore=[[[0]], [[1]]])
    near(faded.std(axis=(1, 2, 3)) / image.std(), [0.7071, 1], 0.01)


def test_heights():
    near(effects.decode_height([0.5, 0.75, 1], 12, 1), [1, 7, 10])
    near(effects.height_blend(0.6, 0.5, 0.5, 0.5), 1 / 3)
    near(effects.height_blend_4([0.6, 0.5, 0, 0.1], 0.5), [2 / 3, 1 / 3, 0, 0])
    for normal in (effects.bumped_normal, effects.faceted_normal):
        near(normal(Z, (2, 0, 0), (1, 1, 0), 0.6, 0.7), [-0.268328, -0.357771, 0.894427])
        near(normal(Z, (0, 0, 0), (0, 0, 0), 0, 0), Z)
    wave = np.sin(2 * np.pi * centres(64)[..., 0] - np.pi / 64)
    normal = effects.normal_from_heights(wave, (0.5 / 64, 0.5), 1 / 8, 1 / 8)
    near(normal[0] / normal[2], -8 * np.sin(np.pi / 4))


def test_droplets_under_axial_light():
    for degrees, expected in [
        (30, [[0, 0.48688, 0.89335], [1.04866, 1.01719, 0.93644]]),
        (90, [[0, 0.37866, 0.72650], [1.74150, 1.66578, 0.96698]]),
    ]:
        drop = effects.Droplet(np.radians(degrees), blur=0.015)
        near(drop.axial_light([0, 0.5, 0.9]), expected, 6e-6)
        near(drop.caustic(0, 0, expected[0]), expected[1], 0.01)
    cells = (np.arange(120) + 0.5) * 0.0125
    flux = 4 * drop.caustic(0, cells, cells[:, None]).sum() * 0.0125**2 / np.pi
    near(flux, 1 - optics.mean_fresnel(4 / 3), 1e-3)


def test_a_drop_of_air_fills_its_own_shadow():
    drop, light = effects.Droplet(np.radians(80), ior=1.0, blur=0.015), tilted(55)
    places = np.random.default_rng(0).uniform((-2.5, -1.2), (1.2, 1.2), (4000, 2))
    total = drop.caustic(**vars(effects.light_plane(places, light)))
    total += effects.droplet_shadow(places, light, drop.contact_angle)
    # Only the blurred rim differs.
    assert np.mean(np.abs(total - 1) < 0.02) > 0.93
    near(total.mean(), 1, 0.005)


def test_the_eye():
    bulge = np.sqrt(7.8**2 - 9)
    n = np.array([3, 0, bulge]) / 7.8
    seen = effects.iris_position((3, 0, bulge - 7.8), n, tilted([0, 30, 60]), -3.6, 1.336)
    near(seen[:, 0], [2.6906, 1.3956, -0.5309], 6e-5)
    eye, sines = effects.Eye(blur=0.015), tilted([0, 30, 60])[:, 0]
    near(eye.caustic(0, 0, 0), 1.25340, 2e-3)
    near(eye.caustic(sines, 0, 0), [1.25, 1.14, 0.84], 0.01)
    middles = (np.arange(50) + 0.5) / 50
    radius, turn = np.sqrt(0.81 + 0.19 * middles)[:, None], middles * np.pi / 2
    for side, expected in ((1, [0.47, 0.08, 0.0]), (-1, [0.47, 0.43, 0.04])):
        ring = eye.caustic(
            sines[:, None, None], radius * np.sin(turn), side * radius * np.cos(turn)
        )
        near(ring.mean(axis=(1, 2)), expected, 0.02)
    # With no refraction, the iris sees the sky through a round hole.
    hole = effects.Eye(ior=1.0, blur=0.015)
    near(hole.ambient(0), 1 / (1 + ((3.6 - 7.8 + np.sqrt(7.8**2 - 5.8**2)) / 5.8) ** 2), 2e-3)


@pytest.mark.parametrize(
    ("cap", "rms"), [(effects.Droplet(), 0.08), (effects.Eye(), 0.05)], ids=repr
)
def test_caustic_fits_and_luts_report_their_errors(cap, rms):
    fit, table = cap.fit_caustic(), cap.caustic_lut()
    points = np.random.default_rng(1).uniform(*np.transpose(list(fit.domain.values())), (5000, 3)).T
    for stand_in, allowed in ((fit, rms), (table, 0.02)):
        error = stand_in(*points) - cap.caustic(*points)
        assert np.abs(error).max() <= 1.05 * stand_in.max_error
        assert np.sqrt(np.mean(error**2)) < allowed


def test_retroreflection():
    near(quad(lambda c: 2 * np.pi * effects.retroreflection(c, 0.3), -1, 1)[0], 1)
    near(
        effects.retroreflection(np.cos(np.radians([0, 7.417])), 0.1) * 0.04 * np.pi, [1, 0.5], 1e-4
    )


def test_interior_mapping():
    room = effects.interior_mapping(
        [(3.25, -0.5), (0, 0)], [(-0.6, 0, 0.8), Z], 1, (0.5, 0.5, -0.5)
    )
    near(room.hit, [(1, 0.5, -1), (0, 0, -1)])
    near([*room.room[0], *room.cube_direction[0]], [3, -1, 0.5, 0, -0.5])


def test_warped_time():
    near(effects.warped_time([0.1, 0.25], (0.8, 0, 0), 2 * np.pi, 0), [0.174839, 0.377324])
    with pytest.raises(ValueError, match="amplitudes"):
        effects.warped_time(0, (0.8, 0.3, 0), 1, 0)


def test_ice_and_glass():
    near(
        effects.subsurface_offset(tilted([30, 60, 80]), 1, 1.31)[:, 0],
        [-0.412941, -0.881089, -1.140009],
    )
    ours, rival = effects.fit_subsurface_offset(), effects.fit_subsurface_offset(published=True)
    near(rival.max_error, 0.155, 1e-3)
    assert 10 * ours.max_error < rival.max_error
    strips = np.tile(np.arange(8).repeat(16) / 255, (128, 1))
    near(effects.shard_edge(strips, centres(128), (1 / 32, 0.3), 128).mean(), 0.25)
    near(
        effects.refraction_cone([0, 0.1, 0.2, 0.4], 0.5, 1.5), [0, 0.04998, 0.09984, 0.19872], 6e-6
    )
    assert (
        max(effects.fit_refraction_cone().max_error, effects.refraction_cone_lut().max_error)
        < 0.002
    )
    tap = effects.blur_tap(3, 8, (0.5, 0))
    near([*tap.direction, tap.share], [np.cos(3 * 2.399963), np.sin(3 * 2.399963), 0.35], 1e-6)


@pytest.mark.parametrize(
    ("shape", "crest", "rim"),
    [(effects.snow_print, 0.75, 0.125), (effects.smooth_snow_print, 0.5**0.5, 0.25)],
)
def test_footprints_conserve_snow(shape, crest, rim):
    near(shape([0, crest, 1, 2]), [-1, rim, 0, 0])
    near(quad(lambda r: r * shape(r), 0, 1)[0], 0, 1e-14)


def test_parallax():
    depths = (0.5 + 0.4 * np.sin(2 * np.pi * (np.arange(4096) + 0.5) / 4096))[None]
    uv, view = np.c_[np.arange(2000) / 2000, np.zeros(2000)], tilted(45)
    exact = effects.parallax_formulas(64, 4)[0](depths, uv, view, 0.25).depth
    near(exact[0], 0.311819, 1e-6)
    near(
        np.abs(effects.parallax_occlusion(depths, uv, view, 0.25).depth - exact).max(),
        0.00061,
        1e-5,
    )
    for level in (0.0, 0.3, 1.0):
        near(
            effects.parallax_occlusion(np.full((2, 2), level), (0, 0), view, 0.25).uv,
            (-0.25 * level, 0),
        )
    near(
        effects.parallax_shadow(depths, (0.25, 0), 0.9, tilted([0, 80, 100]), 0.25), [1, 0, 0], 1e-4
    )
    near(effects.parallax_position((0, 0, 0), view, view[2], 2), (-2, 0, -2))


def test_cloth_atlas_projection_and_distortion():
    near([effects.cloth(0.5, 2, 4, 0.5, 2), effects.cloth_mean(2, 4, 0.5, 2)], [0.25, 0.383333])
    near(
        effects.atlas_uv((0.5, 0.5), [0.5, 2, -0.01], 24, 6),
        [(1 / 12, 5 / 12)] * 2 + [(11 / 12, 11 / 12)],
    )
    near(
        quad(lambda c: effects.projection_mask(c, 0.3, 0.4) / 2, -1, 1, points=[0.1, 0.5])[0], 0.35
    )
    moved = effects.distorted_uv(
        np.tile([1.0, 0.25], (2, 2, 1)), (0, 0), 3, 0.1, (1, 2), (1, 0), (0, 1)
    )
    near(moved, (0.2, -0.1))


def test_ripples():
    texels = [(0.8, 1, 0.5, 0), (0.7, 1, 0.5, 0), (0.8, 1, 0.5, 0)]
    near(
        effects.ripple_slope(texels, [0.25, 0.5, 0.25], [1, 1, 0.25])[:, 0],
        [0.207415, -0.072004, 0.041483],
    )
    ripples = effects.ripple_texture(256, 20, 0.07, 0.07, seed=3)
    # Whole cones, so none overlaps another or is cut at the tile's edge.
    near(ripples[..., 0].mean(), 20 * np.pi * 0.07**2 / 3, 1e-4)
    inside = (ripples[..., 0] > 0.2) & (ripples[..., 0] < 0.7)
    for channel, axis in ((1, 1), (2, 0)):
        fall = (np.roll(ripples[..., 0], 1, axis) - np.roll(ripples[..., 0], -1, axis)) * 128 * 0.07
        near(2 * ripples[inside, channel] - 1, fall[inside], 0.02)
    assert np.all(ripples[ripples[..., 0] == 0, 1:3] == 0.5)
    near(effects.ripple_normal(ripples, centres(32), 0.4, 0)[..., 2], 1)
    with pytest.raises(ValueError, match="drops fit"):
        effects.ripple_texture(drops=500)


def test_streaks_run_down_their_lanes():
    streaks = effects.streak_texture()
    assert not np.ptp(streaks[..., 3], axis=0).any()
    assert not streaks[:, 31:33, :2].any()
    heads = [
        effects.rain_streak(streaks, centres(256)[:, 16], time, 0.1)[:, 1].argmax()
        for time in range(4)
    ]
    assert all(0 < step < 80 for step in np.diff(heads) % 256)


def test_rain_on_glass_is_four_sets_of_streaks_that_wipe_the_still_drops():
    streaks, uv = effects.streak_texture(), centres(256)
    sets = [
        effects.rain_streak(streaks, uv + i * np.array([0.27, 0.41]), 1.7, 0.1) for i in range(4)
    ]
    trail, head = np.moveaxis(np.max(sets, axis=0), -1, 0)
    found = effects.rain_on_glass(streaks, uv, 1.7, 0.1)
    assert np.allclose(found.drops, np.maximum(head, streaks[..., 2] * (1 - trail)), atol=1e-6)
    assert np.allclose(found.cleared, np.maximum(trail, head), atol=1e-6)
    assert np.mean(found.cleared > 0) > 2 * np.mean(sets[0].max(axis=-1) > 0)


def test_noise_tiles():
    noise = effects.noise_texture(100, cells=3)
    for axis in (0, 1):
        steps = np.abs(np.roll(noise, 1, axis) - noise)
        assert steps.take(0, axis).max() < 0.5 * steps.max() < 0.1
    assert 0 <= noise.min() < noise.max() <= 1


def test_half_precision_is_promised_only_for_the_times_that_were_tried():
    comment = " ".join(effects.warped_time.emit("hlsl").replace("//", "").split())
    assert "for time, phases in [-2, 2]" in comment.partition("Half precision: safe")[2]
