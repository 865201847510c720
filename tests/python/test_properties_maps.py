"""Invariants of anisotropic maps, detail blends and effects on seeded random inputs."""

import numpy as np
import pytest

from shadefit import aniso, detail, effects
from support.directions import N, sphere_rule
from support.draws import Draws, ordered, same


def random_maps(seed, height=12, width=20):
    draw = Draws(height * width, seed)
    maps = draw.unit(0.6), draw.with_ends(0.01), draw.with_ends(0.01), draw.between(-4, 4)
    return [values.reshape(height, width, *values.shape[1:]) for values in maps]


@pytest.mark.parametrize("kernel", ["box", "tent"])
@pytest.mark.parametrize("method", aniso.METHODS)
def test_filters_give_valid_lobes_and_turn_with_the_map(method, kernel):
    normal, alpha_t, alpha_b, angle = random_maps(0)
    levels = aniso.filter_mips(normal, alpha_t, alpha_b, angle, method, kernel=kernel)
    # A quarter turn counter-clockwise, with the two axes of each lobe named the other way round.
    turned = map(np.rot90, (normal[..., [1, 0, 2]] * (-1, 1, 1), alpha_b, alpha_t, angle))
    # Parameter estimation integrates on a fixed grid of directions.
    tolerance = 1e-2 if method == "estimation" else 1e-9
    for level, other in zip(
        levels, aniso.filter_mips(*turned, method=method, kernel=kernel), strict=True
    ):
        same(np.linalg.norm(level.normal, axis=-1), 1)
        ordered(1e-6, *np.linalg.eigvalsh(level.matrix[..., [[0, 1], [1, 2]]]).T, 1)
        same(other.normal, np.rot90(level.normal[..., [1, 0, 2]] * (-1, 1, 1)), tolerance)
        same(other.matrix, np.rot90(level.matrix[..., ::-1] * (1, -1, 1)), tolerance)


@pytest.mark.parametrize("method", aniso.METHODS)
def test_texels_without_coverage_do_not_count(method):
    own, other = random_maps(1, 8, 8), random_maps(2, 8, 8)
    covered = Draws(8).between(lanes=[8]) < 0.7
    for values, kept in zip(other, own, strict=True):
        values[covered] = kept[covered]
    a, b = (aniso.filter_mips(*m, method=method, coverage=covered)[-1] for m in (own, other))
    same([a.normal, a.matrix], [b.normal, b.matrix])


def test_encodings_and_engines_parameters_give_the_lobe_back():
    draw = Draws(4000)
    alpha_b, alpha_t = np.sort(draw.decades(0.002, 1, [2])).T
    matrix = aniso.matrix_of(alpha_t, alpha_b, draw.between(-4, 4))
    same(aniso.decode_matrix(aniso.encode_matrix(matrix)), matrix)
    gltf, kulla = aniso.gltf_parameters(matrix), aniso.kulla_parameters(matrix)
    same(gltf.roughness**2, alpha_b)
    same(alpha_b + (1 - alpha_b) * gltf.anisotropy**2, alpha_t)
    same(kulla.roughness**2 * (1 + [[1], [-1]] * kulla.anisotropy), [alpha_t, alpha_b])


def test_any_texel_decodes_to_an_orthonormal_frame():
    draw = Draws(20_000)
    texels = np.transpose([draw.with_ends() for _ in range(5)])
    lobe = aniso.decode(texels[:, :2], texels[:, 2:])
    frame = np.stack([lobe.tangent, lobe.bitangent, lobe.normal], axis=1)
    same(frame @ frame.mT, np.eye(3))
    same(np.linalg.det(frame), 1)
    ordered(1e-6, lobe.alpha_b_sq, lobe.alpha_product, lobe.alpha_t_sq, 1)


def test_visible_facets_project_to_the_surface_and_the_highlight_is_reciprocal():
    draw = Draws(12)
    alpha_t, alpha_b, u, v = draw.between(0.2), draw.between(0.2), draw.unit(0.1), draw.unit(0.1)
    lobe = alpha_t**2, alpha_b**2, alpha_t * alpha_b
    h, weights = (values[:, :, None] for values in sphere_rule(128, 0.0))
    seen = (weights * aniso.ggx_distribution(h, *lobe) * np.vecdot(h, v).clip(0)).sum(axis=(0, 1))
    # The rule is of second order at the kink where facets turn away.
    same(seen * aniso.smith_masking(v, *lobe[:2]), v[:, 2], 1e-4)
    there, back = (aniso.highlight(a, b, *np.eye(3), *lobe) / a[:, 2] for a, b in ((u, v), (v, u)))
    same(there, back)


@pytest.mark.parametrize("blend", [detail.overlay, detail.smooth_overlay], ids=lambda f: f.name)
def test_overlays_rise_from_black_to_white_and_one_half_is_neutral(blend):
    d = Draws(1000).with_ends()
    rising = blend(np.linspace(0, 1, 65)[:, None], d)
    ordered(*rising)
    same(rising[[0, 32, -1]], [0 * d, d, 0 * d + 1])
    same(blend(d, 0.5), d)


def test_flat_normals_and_empty_masks_are_neutral():
    draw = Draws(1000)
    normal, colours, masks = draw.unit(0), draw.between(lanes=[3, 3]), draw.between(lanes=[3])
    same([detail.blend_normals(normal, N), detail.blend_normals(N, normal)], normal)
    same(detail.mix_layers(*colours.swapaxes(0, 1), 0, 0.5), 0.5)
    same(detail.mix_layers(0.3, 0.3, 0.3, masks, 0.3), 0.3)
    same(detail.adjust_hsv(masks, np.rint(draw.between(-3, 3)), 1, 1), masks)
    same(detail.linear_to_srgb(detail.srgb_to_linear(masks)), masks, 1e-7)


def test_flow_repeats_and_its_weights_sum_to_one():
    draw = Draws(4000)
    uv, velocity = draw.between(-2, 2, [2]), draw.between(-1, 1, [2])
    time, period = draw.between(-50, 50), draw.decades(0.1, 10)
    now, later = (effects.flow_phases(uv, velocity, t, period) for t in (time, time + 3 * period))
    same(now.weights.sum(axis=1), 1)
    same([now.uv_0, now.uv_1, now.weights], [later.uv_0, later.uv_1, later.weights])
    ordered(np.abs([now.uv_0 - uv, now.uv_1 - uv]), np.abs(velocity) * period[:, None] / 2)


def test_height_blends_sum_to_one_and_ignore_a_common_offset():
    draw = Draws(4000)
    heights, masks, softness = (
        draw.between(lanes=[4]),
        draw.between(lanes=[4]),
        draw.decades(1e-3, 2),
    )
    weights = effects.height_blend_4(heights, masks, softness)
    same(weights.sum(axis=1), 1)
    same(effects.height_blend_4(heights + draw.between(-9, 9, [1]), masks, softness), weights)
    assert np.array_equal(weights.argmax(axis=1), (heights + masks).argmax(axis=1))


def test_a_bumped_normal_is_that_of_the_raised_face_in_any_unit():
    draw = Draws(4000)
    n, scale = draw.unit(), draw.decades(1e-5, 1e3, [1])
    dx, dy = np.cross(n, draw.unit()), np.cross(n, draw.unit())
    dh_dx, dh_dy = draw.between(-1, 1, [2]).T[..., None]
    raised = np.cross(dx + dh_dx * n, dy + dh_dy * n)
    raised /= np.linalg.norm(raised, axis=1, keepdims=True) * np.sign(np.vecdot(raised, n))[:, None]
    for normal in (effects.bumped_normal, effects.faceted_normal):
        same(normal(n, scale * dx, scale * dy, *(scale * [dh_dx, dh_dy])[..., 0]), raised, 1e-9)


def test_rays_end_on_a_wall_and_refraction_obeys_snell():
    draw = Draws(4000)
    v, ior, depth = draw.unit(1e-3), draw.between(1.01, 2.5), draw.between()
    room = effects.interior_mapping(draw.between(-5, 5, [2]), v, draw.decades(0.2, 5, [3]), 0)
    same(np.abs(room.hit - (0.5, 0.5, -0.5)).max(axis=1), 0.5)
    shift = effects.subsurface_offset(v, depth, ior)
    same(-shift * (ior / np.hypot(np.hypot(*shift.T), depth))[:, None], v[:, :2])
    same(effects.iris_position(0, N, v, -depth, ior)[:, :2], shift)
    same([effects.refraction_cone(0, depth, ior), effects.refraction_cone(depth, 0.5, 1)], 0)


def test_warped_time_never_runs_back_or_drifts():
    draw = Draws(500)
    amplitudes, rates = draw.between(-1, 1, [3]), draw.decades(0.1, 30, [3])
    amplitudes /= np.abs(amplitudes).sum(axis=1, keepdims=True)
    time = np.linspace(-2, 2, 201)[:, None]
    warped = effects.warped_time(time, amplitudes, rates, draw.between(0, 7, [3]))
    ordered(*warped)
    ordered(np.abs(warped - time), np.abs(amplitudes / rates).sum(axis=1))


def test_ripples_are_bounded_and_do_not_jump_as_their_phase_wraps():
    draw = Draws(20_000)
    turn, phase, weight = draw.between(0, 7), draw.between(), draw.with_ends()
    texel = np.transpose([draw.with_ends(), (1 + np.cos(turn)) / 2, (1 + np.sin(turn)) / 2, phase])
    assert np.hypot(*effects.ripple_slope(texel, draw.between(0, 9), weight).T).max() <= 0.3308
    same(*effects.ripple_slope(texel, [1 - phase - 1e-9, 1 - phase + 1e-9], weight), 1e-7)


def test_an_atlas_shows_each_frame_in_its_own_cell():
    draw = Draws(4000)
    cells, frame = np.ceil(draw.between(0, 16, [2])), np.floor(draw.between(-3000, 3000))
    uv = effects.atlas_uv((0.5, 0.5), (frame + 0.5) / 24, 24, cells)
    row, column = np.divmod(frame % cells.prod(axis=1), cells[:, 0])
    same(uv * cells - 0.5, np.c_[column, row])
