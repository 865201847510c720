"""The filters, on arrays."""

import pickle

import numpy as np
import pytest

import shadefit
from shadefit import _core, aniso
from support import materials
from support.aniso_reference import published_filter


def grooves(degrees):
    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    return np.array([[[sine, 0, cosine], [-sine, 0, cosine]]] * 2)


def bumpy(shape, depth=0.2, seed=0):
    rng = np.random.default_rng(seed)
    normal = np.dstack([depth * rng.normal(size=(*shape, 2)), np.ones(shape)])
    alphas = rng.uniform(0.02, 0.6, (2, *shape))
    return normal / np.linalg.norm(normal, axis=2, keepdims=True), *alphas, rng.uniform(0, 7, shape)


@pytest.mark.parametrize(
    ("degrees", "alpha", "matrix"),
    [(30, 0.05, [0.335554, 0, 0.003331]), (45, 0.2, [1, 0, 0.076923])],
)
def test_the_published_filter_on_grooves(degrees, alpha, matrix):
    level = aniso.filter_mips(grooves(degrees), alpha, method="sggx")[1]
    np.testing.assert_allclose(level.normal[0, 0], [0, 0, 1], atol=1e-9)
    np.testing.assert_allclose(level.matrix[0, 0], matrix, atol=1e-6)


def test_the_published_filter_on_two_unlike_lobes():
    normal = [[[0.6, 0, 0.8], [0, 0.28, 0.96]]]
    alphas = np.sqrt([[0.09, 0.05]]), np.sqrt([[0.01, 0.03]])
    level = aniso.filter_mips(normal, *alphas, [[0, np.pi / 4]], method="sggx")[1]
    np.testing.assert_allclose(level.normal[0, 0], [0.3092046, 0.1482212, 0.9393737], atol=1e-7)
    np.testing.assert_allclose(level.matrix[0, 0], [0.1766397, -0.0375964, 0.0475922], atol=1e-7)


@pytest.mark.parametrize("shape", [(128, 256), (187, 250), (1, 2048), (2048, 1), (3, 3), (1, 1)])
def test_any_size_gets_a_full_area_weighted_chain(shape):
    maps = bumpy(shape)
    levels, expected = aniso.filter_mips(*maps, method="sggx"), published_filter(*maps)
    assert len(levels) == len(expected) == max(shape).bit_length()
    for level, (normal, matrix) in zip(levels, expected, strict=True):
        # Both iterate from z, and stop a hair apart where two axes are nearly as long.
        np.testing.assert_allclose(level.normal, normal, atol=1e-6)
        np.testing.assert_allclose(level.matrix, matrix, atol=1e-6)


def test_lean_vmf_and_box_follow_their_formulas():
    normal, alpha, _, _ = bumpy((8, 8))
    last = {m: aniso.filter_mips(normal, alpha, method=m)[-1].matrix[0, 0] for m in aniso.METHODS}
    covariance = np.cov((normal[..., :2] / normal[..., 2:]).reshape(-1, 2).T, bias=True)
    identity, ell = np.array([1, 0, 1]), np.linalg.norm(normal.mean(axis=(0, 1)))
    lean = np.mean(alpha**2) * identity + 2 * covariance.ravel()[[0, 1, 3]]
    box = np.mean(np.sqrt(alpha)) ** 4 * identity
    vmf = box + 2 * (1 - ell**2) / (3 * ell - ell**3) * identity
    for method, matrix in {"lean": lean, "box": box, "vmf": vmf}.items():
        np.testing.assert_allclose(last[method], matrix, atol=1e-12)


def test_parameter_estimation_keeps_the_projected_areas():
    level = aniso.filter_mips(grooves(20), [[0.1, 0.1], [0.5, 0.5]], method="estimation")[1]
    alpha, (sine, cosine) = np.array([0.1, 0.5]), grooves(20)[0, 0, ::2]
    x, z = np.hypot(sine, alpha * cosine).mean(), np.hypot(cosine, alpha * sine).mean()
    np.testing.assert_allclose(level.matrix[0, 0], [(x / z) ** 2, 0, (0.3 / z) ** 2], atol=1e-9)


def test_parameter_estimation_finds_oblique_axes():
    # Two mirror images about a tilted plane have that plane's normal as an axis.
    turn = np.linalg.qr([[1, 0.3, 0.2], [-0.2, 1, 0.3], [-0.3, -0.2, 1]])[0]
    turn *= np.sign(np.diag(turn))
    level = aniso.filter_mips(grooves(20) @ turn.T, 0.1, method="estimation")[1]
    upright = aniso.filter_mips(grooves(20), 0.1, method="estimation")[1]
    np.testing.assert_allclose(level.normal[0, 0], turn[:, 2], atol=1e-12)
    np.testing.assert_allclose(level.alpha_t, upright.alpha_t, atol=1e-12)
    np.testing.assert_allclose(level.alpha_b, upright.alpha_b, atol=1e-12)


@pytest.mark.parametrize("method", aniso.METHODS)
def test_a_uniform_material_stays_as_it_is_in_float32(method):
    normal = np.broadcast_to(np.float32([0.48, -0.36, 0.8]), (37, 50, 3))
    for level in aniso.filter_mips(normal, 0.004, 0.001, 0.5, method=method):
        assert level.matrix.dtype == np.float32
        np.testing.assert_allclose(level.normal, normal[:1, :1] + 0 * level.normal, atol=1e-6)
        np.testing.assert_allclose(level.alpha_t, 0.004, rtol=1e-3)
        np.testing.assert_allclose(level.alpha_b, 0.001, rtol=1e-3)
        np.testing.assert_allclose(level.angle, 0.5, rtol=1e-3)


def test_grooves_widen_the_lobe_across_them_only():
    level = aniso.filter_mips(grooves(30), 0.05)[1]
    assert level.alpha_t[0, 0] > 0.5
    assert level.alpha_b[0, 0] < 0.08
    assert level.angle[0, 0] == pytest.approx(0)


def test_ours_keeps_the_normal_at_alpha_1_and_in_steep_grooves():
    tilted = np.broadcast_to([0.6, 0, 0.8], (2, 2, 3))
    np.testing.assert_allclose(aniso.filter_mips(tilted, 1.0)[1].normal[0, 0], [0.6, 0, 0.8])
    walls = grooves(70) + [0.02, 0, 0]  # noqa: RUF005
    assert aniso.filter_mips(walls, 0.1)[1].normal[0, 0, 2] > 0.999
    assert aniso.filter_mips(walls, 0.1, method="sggx")[1].normal[0, 0, 2] < 0.1


def test_directions_average_as_axes():
    level = aniso.filter_mips([0, 0, 1.0], 0.5, 0.1, np.radians([[10, 170]]))[1]
    assert level.angle[0, 0] == pytest.approx(0, abs=1e-12)


def test_a_trim_sheet_wraps_in_one_axis_and_clamps_in_the_other():
    alpha = np.full((8, 8), 0.04)
    alpha[0, 0] = 1
    options = {"method": "box", "kernel": "tent", "wrap": ("repeat", "clamp")}
    roughness = np.sqrt(aniso.filter_mips([0, 0, 1.0], alpha, **options)[1].alpha_t)
    # The tent is (1, 3, 3, 1) / 8, and clamping folds its first tap onto its second.
    assert roughness[0, -1] == pytest.approx(0.2 + 0.8 * 4 / 8 * 1 / 8)
    assert roughness[-1, 0] == pytest.approx(0.2)


@pytest.mark.parametrize("method", aniso.METHODS)
def test_empty_texels_do_not_bleed_into_islands(method):
    normal, alpha, _, _ = bumpy((16, 16), depth=1)
    coverage = np.zeros((16, 16), bool)
    coverage[3:9, 5:10] = True
    normal[coverage], alpha[coverage] = [0, 0.6, 0.8], 0.05
    levels = aniso.filter_mips(normal, alpha, method=method, coverage=coverage)
    for index, level in enumerate(levels):
        touched = coverage.reshape(16 >> index, 1 << index, -1, 1 << index).any(axis=(1, 3))
        np.testing.assert_allclose(level.alpha_t[touched], 0.05, rtol=1e-6)
        assert np.isfinite(level.matrix).all()


def test_results_do_not_depend_on_threads():
    maps, results = bumpy((700, 333)), []
    for count in (1, 5):
        shadefit.set_thread_count(count)
        results.append(pickle.dumps(aniso.filter_mips(*maps, kernel="tent")))
    shadefit.set_thread_count(0)
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 0, 1], 1.5), r"alpha_t is 1.5, but must be in \[0, 1\]"),
        (([0, 0, 1], 0.5, [[0.1, np.nan]]), "alpha_b is nan"),
        (([0, np.inf, 1], 0.5), "normal is inf"),
        (([0, 0, 1], 0.5, 0.1, np.nan), "angle is nan"),
        ((np.zeros((2, 2, 3), np.uint8), 0.5), "decode it first"),
        ((np.ones((2, 2, 3)), np.ones((3, 3))), "do not broadcast"),
        ((np.ones((0, 2, 3)), 0.5), "height is 0"),
        ((np.ones((1, 16385, 3)), 0.5), "width is 16385"),
        (([0, 0, 1], 0.5, None, 0, "best"), "must be one of fitted, sggx"),
    ],
)
def test_faulty_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        aniso.filter_mips(*arguments)


def test_the_shipped_constants_are_the_fitters():
    fitted = list(aniso.fit_filter().params.values())
    # They are stored to four places, and another Ceres build may stop a little elsewhere.
    np.testing.assert_allclose(_core.aniso.filter_constants(), fitted, rtol=0.01, atol=1e-3)


@pytest.mark.parametrize("group", [materials.isotropic_materials, materials.anisotropic_materials])
def test_ours_beats_the_published_filter_and_trails_no_rival(group):
    ratios = []
    for name, maps in group():
        chains = {method: aniso.filter_mips(*maps, method=method) for method in aniso.METHODS}
        errors = {m: aniso.filter_error(chain, 3, 64, 1024) for m, chain in chains.items()}
        assert errors["fitted"] <= 1.05 * min(errors.values()), name
        ratios.append(errors["fitted"] / errors["sggx"])
    assert np.mean(ratios) <= 0.9
