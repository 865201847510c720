"""Integrals and checks of any BRDF."""

import pickle

import numpy as np
import pytest
from scipy import special

from shadefit import lobes, optics
from support.lobe_references import ggx, ggx_samples, sky_grid, unit, view_at

ACCURACY = 1e-4


def assert_within_estimate(found, exact, noise=0.0):
    """`noise` is the reference's own error."""
    value, error = found
    assert np.all(error < ACCURACY)
    assert value == pytest.approx(exact, abs=ACCURACY)
    assert np.all(np.abs(value - exact) <= 2 * error + noise + 1e-6)


def test_charlie_matches_the_check_values():
    exact = [
        [0.781294, 0.147879, 0.002232], [0.614362, 0.241508, 0.042952], [0.494018, 0.287290, 0.141421]
    ]  # fmt: skip
    found = lobes.CHARLIE.albedo([0.1, 0.5, 1], [[0.1], [0.3], [1]], return_error=True)
    assert_within_estimate(found, np.array(exact))


@pytest.mark.parametrize(
    "lobe", [lobes.ANISOTROPIC_GGX, lobes.Lobe(ggx, {"alpha_x": (1e-3, 1), "alpha_y": (1e-3, 1)})]
)
def test_anisotropic_ggx_matches_the_check_values(lobe):
    found = lobe.albedo(
        0.3, [[0.5], [0.8]], [[0.1], [0.2]], azimuth=np.radians([0, 45, 90]), return_error=True
    )
    exact = np.array([[0.83624, 0.81398, 0.78063], [0.77298, 0.73022, 0.59894]])
    assert_within_estimate(found, exact, 2e-5)


def test_narrow_and_grazing_ggx_matches_the_dedicated_quadrature():
    mu, roughness = 10 ** np.random.default_rng(0).uniform([[-4], [-2]], 0, (2, 3000))
    terms, error = lobes.GGX.split_sum(mu, roughness, return_error=True)
    assert_within_estimate((terms.T, error), np.array(optics.dfg(mu, roughness)), 1e-5)
    ends = np.array([0.01, 0.3, 1])
    found = lobes.GGX.mean_albedo(ends, return_error=True)
    assert_within_estimate(found, optics.mean_ggx_albedo(ends), 1e-5)


@pytest.mark.parametrize("turn", [0.0, 0.4])
def test_thin_ridges_at_any_angle_match_visible_normal_sampling(turn):
    matrix = np.array(
        [[np.cos(turn), np.sin(turn), 0], [-np.sin(turn), np.cos(turn), 0], [0, 0, 1]]
    )
    lobe = lobes.Lobe(
        lambda light, view, x, y: ggx(light @ matrix.T, view @ matrix.T, x, y),
        {"x": (1e-3, 1), "y": (1e-3, 1)},
    )
    random = np.random.default_rng(1)
    for mu, *alphas in [(0.02, 1, 1e-3), *10 ** random.uniform([-2, -3, -3], 0, (8, 3))]:
        azimuth = random.uniform(-np.pi, np.pi)
        exact = ggx_samples(view_at(mu, azimuth - turn), *alphas, power=19)[1].sum()
        assert_within_estimate(
            lobe.albedo(mu, *alphas, azimuth=azimuth, return_error=True), exact, 2e-5
        )


@pytest.mark.parametrize("sense", [1, -1])
def test_a_peak_without_tails_is_found_in_either_direction(sense):
    def peak(light, view, sharpness):
        centre = view * np.array([sense, sense, 1])
        spot = sharpness / (2 * np.pi) * np.exp(sharpness * (np.vecdot(light, centre) - 1))
        return 0.3 / np.pi + 0.5 * spot / np.maximum(light[..., 2], 0.01)

    lobe = lobes.Lobe(peak, {"sharpness": (1e3, 1e7)})
    found = lobe.albedo([[0.3], [0.7], [0.9999], [1]], [1e3, 1e5, 1e7], return_error=True)
    assert_within_estimate(found, 0.8)


def test_a_step_is_integrated():
    lobe = lobes.Lobe(
        lambda light, view, edge: np.where(light[..., 2] > edge, 1 / np.pi, 0), {"edge": (0, 1)}
    )
    edge = np.array([0.1, 0.5, 0.77])
    assert_within_estimate(
        lobe.albedo([[0.3], [1]], edge, return_error=True), np.tile(1 - edge**2, (2, 1))
    )


def test_a_cone_of_visibility_matches_sampling():
    for mu, roughness, share in [(0.9, 0.3, 0.3), (0.2, 0.7, 0.5), (0.6, 0.5, 0.02)]:
        light, weights = ggx_samples(view_at(mu), roughness**2, roughness**2, power=20)
        exact = weights[light[:, 2] ** 2 > 1 - share].sum()
        assert lobes.GGX.albedo(mu, roughness, visibility=share) == pytest.approx(
            exact, abs=ACCURACY
        )


def test_weighted_integrals_match_a_dense_grid():
    light, areas = sky_grid()
    view = view_at(0.6, 1.0)
    mass = ggx(light, view, 0.6, 0.3) * light[:, 2] * areas
    lobe, at = (
        lobes.ANISOTROPIC_GGX,
        {"n_dot_v": 0.6, "alpha_x": 0.6, "alpha_y": 0.3, "azimuth": 1.0},
    )
    polar = np.arccos(light @ (view * [-1, -1, 1]))
    exact = [mass @ special.sph_harm_y(band, 0, polar, 0).real for band in range(6)]
    assert lobe.zonal_harmonics(**at, bands=6) == pytest.approx(exact, abs=ACCURACY)
    cosine = unit(light + view) @ view
    terms = lobe.split_sum(**at, basis=lambda c: (1, c * (1 - c) ** 6))
    assert terms == pytest.approx([mass.sum(), mass @ (cosine * (1 - cosine) ** 6)], abs=ACCURACY)
    moment = lobe.integral(lambda w, _, k: k * w, **at, extras=[2.0])
    assert moment == pytest.approx(2 * mass @ light, abs=ACCURACY)


def test_a_formula_with_a_normal_and_a_colour_is_a_lobe():
    f0 = np.array([0.9, 0.5, 0.04])
    lobe = lobes.Lobe(optics.ggx_brdf, {"alpha": (0.01, 1)}, {"normal": (0, 0, 1), "f0": f0})
    scale, bias = optics.dfg(0.4, 0.5)
    assert lobe.is_isotropic
    assert lobe.albedo(0.4, alpha=0.25) == pytest.approx(f0 * scale + bias, abs=ACCURACY)
    assert lobe.split_sum([0.4, 0.5], 0.25).shape == (2, 2, 3)
    copy = pickle.loads(pickle.dumps(lobe.within(alpha=0.25)))
    assert copy.albedo(0.4) == pytest.approx(f0 * scale + bias, abs=ACCURACY)
    assert copy.mean_albedo().shape == (3,)


def test_the_table_holds_the_albedo():
    table = lobes.GGX.albedo_lut(16)
    exact = sum(optics.dfg(table.axes[0][1:, None], table.axes[1]))
    assert table.data[1:] == pytest.approx(exact, abs=ACCURACY)


def test_sound_lobes_pass_the_check():
    assert lobes.GGX.check().ok


def test_each_fault_is_found_where_it_is():
    def faulty(light, view, gain):
        dip = np.where(light[..., 2] < 0.1, -1, 1) * (1 + view[..., 2]) / 2
        return gain * dip / np.pi + 0 * np.sqrt(0.95 - light[..., 2] * gain / 2) ** 2

    def poles(light, view):
        h = light + view
        return 0.1 * h[..., 0] ** 2 / (h[..., 0] ** 2 + h[..., 1] ** 2)

    report = lobes.Lobe(faulty, {"gain": (0, 1.5)}).check()
    # The dip takes twice the 1% of the cosine that lies below 0.1.
    assert report.energy_gain.worst == pytest.approx(1.5 * 0.98 - 1, abs=0.02)
    assert report.energy_gain.where["gain"] > 1.45
    assert report.negative_values.where["l"][2] < 0.1
    assert report.non_reciprocity and not report.nans and not report.ok
    assert "energy gain: at" in repr(report) and report._repr_png_().startswith(b"\x89PNG")
    where = lobes.Lobe(poles).check().nans.where
    assert where["l"][:2] == pytest.approx(-np.array(where["v"][:2]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lobes.GGX.albedo(1.5, 0.5), "n_dot_v"),
        (lambda: lobes.GGX.albedo(0.5, 2), "roughness"),
        (lambda: lobes.Lobe(ggx, {"alpha_x": (0.1, 1)}), "alpha_y needs a range"),
        (lambda: lobes.Lobe(ggx, {"alpha": (0.1, 1)}), "no argument alpha"),
        (lambda: lobes.Lobe(lambda a, b, x: x, {"x": (1, 0)}), "high end of x"),
        (lambda: lobes.Lobe(lambda a, b: np.sqrt(a[..., 0])).albedo(0.5), "NaN or infinite"),
        (lambda: lobes.ANISOTROPIC_GGX.albedo_lut(), "fix a parameter"),
    ],
)
def test_faults_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def in_place(a, b):
    h = a + b
    h /= np.sqrt((h * h).sum(-1))[..., None]
    h[..., 2] = np.abs(h[..., 2]) * 2
    return h


@pytest.mark.parametrize(
    "function",
    [
        in_place,
        lambda a, b: np.einsum("...i,...i->...", a, b) + np.sum(a * b, axis=-1),
        lambda a, b: np.cross(a, b) * np.clip(a, 0, 1).max(axis=-1, keepdims=True),
        lambda a, b: np.where((a[..., 0] > b[..., 1])[..., None], a, np.maximum(b, 0.2)),
        lambda a, b: np.stack([a[..., 0], np.linalg.norm(b[..., :2], axis=-1)], axis=-1),
        lambda a, b: np.concatenate([a[..., :2], np.ones_like(b[..., 2:])], -1) @ np.eye(3)[::-1],
        lambda a, b: np.array([1, 2, 3]) * np.moveaxis(a, -1, 0)[1][..., None] - np.exp(b) ** 2,
        lambda a, b: optics.ggx_brdf([0, 0, 1], a, b, [0.9, 0.5, 0.1], 0.3) * a[..., 2:],
        lambda a, b: np.all(a > 0, axis=-1).astype(float) + np.mean(np.asarray(b), axis=-1),
    ],
)
def test_traced_vectors_give_what_numpy_gives(function):
    random = np.random.default_rng(2)
    a, b = (view_at(random.uniform(0.1, 1, 50), random.uniform(0, 7, 50)) for _ in range(2))
    assert lobes.Lobe(function)(a, b) == pytest.approx(function(a, b), rel=1e-9, abs=1e-12)
