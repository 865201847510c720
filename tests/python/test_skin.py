"""Check values come from brute-force integration of R over the real surface, to 7 decimals."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad

from shadefit import skin
from shadefit.bake import Recipe
from shadefit.bake.products import headers_of

SKIN, BURLEY, DIPOLE = (
    skin.Profile.deon_luebke(),
    skin.Profile.burley(1),
    skin.Profile.dipole("skin1"),
)
KNOTS = [0, 1, 2, 4]
TABLE = skin.Profile.tabulated(KNOTS, [1, 0.5, 0.1, 0])


@pytest.mark.parametrize(
    ("profile", "channel", "curvature", "expected"),
    [
        (SKIN, 0, 0.1, [0.0002624, 0.0127193, 0.0356065, 0.4967542, 0.9929836, 0.9861713, 0.9602363]),
        (SKIN, 0, 1.0, [0.1353785, 0.1829531, 0.2063871, 0.4325785, 0.6957825, 0.6388373, 0.4965583]),
        (SKIN, 2, 0.5, [0.0001173, 0.0045542, 0.0264830, 0.4985499, 0.9968654, 0.9938070, 0.9819989]),
        (BURLEY, 0, 0.5, [0.1345951, 0.1939224, 0.2188674, 0.4333610, 0.6934210, 0.6216619, 0.4351147]),
        (DIPOLE, 0, 0.1, [0.0123405, 0.0571754, 0.0931754, 0.4884014, 0.9542690, 0.9185292, 0.8090990]),
    ],
)  # fmt: skip
def test_punctual_and_ambient_light(profile, channel, curvature, expected):
    punctual = skin.diffuse(profile, [-0.5, -0.1, 0, 0.5, 1], curvature)
    bands = skin.ambient(profile, [1, 2], curvature)
    assert_allclose(np.vstack([punctual, bands])[:, channel], expected, atol=1e-7, rtol=0)


def test_linear_profiles():
    got = [profile.linear(0.5)[0] for profile in (SKIN, BURLEY, DIPOLE)]
    assert_allclose(got, [0.2238387665, 0.2269822816, 0.2311540228], rtol=1e-9)
    expected = np.array([2.3, 1.9877891716, 0.8571417736]) / 6.3879050623
    assert_allclose(TABLE.linear([0, 0.5, -1.5])[:, 0], expected, rtol=1e-9)


@pytest.mark.parametrize("curvature", [0.01, 0.49, 0.5, 3.0])
@pytest.mark.parametrize(
    "profile",
    [TABLE, skin.Profile.tabulated(KNOTS, [0, 0, 1, 1]), skin.Profile.dipole(11.6, 0)],
    ids=["cone", "ring with a cliff", "no absorption"],
)
def test_awkward_profiles_against_adaptive_quadrature(profile, curvature):
    kinks = 2 * np.arcsin(np.minimum(np.array([0.1, 1, 2, 4]) * curvature / 2, 1))

    def ring(weight, *breaks):
        def integrand(x):
            return weight(x) * profile._core.linear([2 / curvature * np.sin(x / 2)])[0][0]

        return quad(integrand, 0, np.pi, points=[*kinks, *breaks], limit=200, epsabs=1e-11)[0]

    theta, a = np.arccos(-0.02), np.arcsin(0.02)
    lit = ring(lambda x: max(np.cos(theta + x), 0) + max(np.cos(theta - x), 0), a, np.pi - a)
    expected = lit / ring(lambda x: 2)
    assert skin.diffuse(profile, -0.02, curvature)[0] == pytest.approx(expected, abs=2e-7)


def test_shadows():
    for profile, sharpening, expected in [
        (SKIN, 1, [0.1308169, 0.3155975]),
        (SKIN, 4, [0.0329273, 0.1267518]),
        (BURLEY, 4, [0.1078512, 0.2225687]),
    ]:
        got = skin.shadow(profile, [0.1, 0.3], 1 / 8, sharpening)[:, 0]
        assert_allclose(got, expected, atol=1e-7, rtol=0)
    x = np.linspace(-4, 4, 8001)
    box = np.trapezoid(np.clip((0.3 + x / 8 - 0.5) * 10 + 0.5, 0, 1) * TABLE.linear(x)[:, 0], x)
    assert skin.shadow(TABLE, 0.3, 1 / 8, filter="box")[0] == pytest.approx(box, abs=1e-6)
    sharp = skin.shadow(skin.Profile.dipole("spectralon"), [0.25, 0.5, 0.9], 0, 1, fade=0)
    assert_allclose(sharp[:, 0], [0.25, 0.5, 0.9], atol=1e-12)


def test_no_light_leaks_into_the_umbra():
    table = skin.shadow_lut(BURLEY)
    assert not table.data[:, 0].any()
    assert np.all(table.data[:, -1] == 1)
    assert skin.shadow(BURLEY, 0, 1 / 8, fade=0)[0] > 0.04


@pytest.mark.parametrize("profile", [SKIN, BURLEY, DIPOLE, TABLE], ids=repr)
def test_luts_hold_the_truth(profile):
    for table, truth in [
        (skin.diffuse_lut(profile, (9, 40), 2.0), skin.diffuse),
        (skin.ambient_lut(profile), skin.ambient),
        (skin.shadow_lut(profile, (5, 33)), skin.shadow),
    ]:
        rows, columns = table.axes
        expected = truth(profile, columns, rows[:, None])
        assert_allclose(table.data.reshape(expected.shape), expected, atol=1e-7, rtol=0)


def test_the_warped_lut_beats_one_of_64_times_the_texels():
    peer = skin.diffuse_lut(SKIN, 256, layout="faceworks").errors["float32"][0]
    assert peer == pytest.approx(0.0039, abs=1e-4)
    assert skin.diffuse_lut(SKIN).max_error < 0.003


def test_there_is_no_hidden_floor_on_lengths():
    tiny = skin.diffuse(skin.Profile.burley(0.001), [0, 1], 500)[:, 0]
    assert_allclose(tiny, [0.2188674, 0.6934210], atol=1e-7)
    assert skin.diffuse(SKIN, 0, 1e-6)[0] / 1e-6 == pytest.approx(0.3566955, rel=1e-6)
    assert skin.diffuse(SKIN, [[0.3], [-0.3]], [0, -1]).tolist() == [[[0.3] * 3] * 2, [[0] * 3] * 2]


def test_the_size_of_the_common_mistake():
    grid = np.linspace(-1, 1, 41), np.linspace(0, 1, 21)[:, None]
    error = np.abs(skin.diffuse_from_radial(SKIN, *grid) - skin.diffuse(SKIN, *grid))
    assert_allclose(error.max(axis=(0, 1)), [0.238, 0.029, 0.012], atol=1e-3)
    with pytest.raises(ValueError, match="finite"):
        skin.diffuse_from_radial(BURLEY, 0, 0.5)


@pytest.mark.parametrize(
    ("profile", "limit", "allowed"),
    [(SKIN, 0.25, 0.020 / 5), (SKIN, 1.0, 0.069 / 5), (BURLEY, 1.0, 0.0111), (DIPOLE, 0.5, 0.015)],
)
def test_fits_need_no_lut(profile, limit, allowed):
    fit = skin.fit_diffuse(profile, limit)
    grid = np.linspace(-1, 1, 201), np.linspace(0, limit, 51)[:, None]
    assert np.abs(fit(*grid) - skin.diffuse(profile, *grid)).max() < min(
        allowed, 1.05 * fit.max_error
    )
    assert fit.ops <= 16


@pytest.mark.parametrize("profile", [BURLEY, DIPOLE], ids=repr)
def test_gaussians_stand_in_for_a_profile(profile):
    grid = np.linspace(-1, 1, 21), np.linspace(0, 0.5, 6)[:, None]
    fitted = pickle.loads(pickle.dumps(profile.fit_gaussians(6)))
    assert_allclose(skin.diffuse(fitted, *grid), skin.diffuse(profile, *grid), atol=0.005)


def test_a_spreadsheets_table_in_a_recipe(tmp_path):
    rows = "3;0;1;2\n1;0,05;0,5;1\n\n0;0,2;0,25;0\n"
    (tmp_path / "p.csv").write_text(
        f"Cheek;;;\nBlue;Radius (cm);Red;Green\n{rows}", encoding="utf-8-sig"
    )
    clean = skin.Profile.tabulated([0, 0.5, 2], [[1, 2, 3], [0.5, 1, 1], [0.25, 0, 0]])
    recipe = Recipe.parse({"skin": {"materials": [{"name": "cheek", "table": "p.csv"}]}}, tmp_path)
    assert np.array_equal(headers_of(recipe)[0].luts[0].data, skin.diffuse_lut(clean).data)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: skin.Profile.tabulated([0, 2, 1], [1, 1, 0]), "radii must rise"),
        (lambda: skin.Profile.tabulated([0, 1], [1, -1]), "values"),
        (lambda: skin.Profile.tabulated([0, 1], [0, 0]), "add up to 0"),
        (lambda: skin.Profile.gaussians([1, 2], [1]), "1 weights, but 2 variances"),
        (lambda: skin.Profile.burley(0), "d is 0"),
        (lambda: skin.Profile.dipole("skin"), "skin1"),
        (lambda: skin.diffuse(SKIN, 1.5, 0), "n_dot_l"),
        (lambda: skin.diffuse(SKIN, 0, np.nan), "curvature"),
        (lambda: skin.diffuse_lut(SKIN, (16384, 16384)), "limit"),
    ],
)
def test_faults_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("heading", "millimetres"),
    [
        ("distance from the beam,R", 1),
        ("r_cm,R", 10),
        ("radius in centimetres,R", 10),
        ("Radius Meters,R", 1000),
        ("RadiusMicrometers,R", 0.001),
        ("distance in inches from the beam,R", 25.4),
        ("radius (cm.),R", 10),
        ("microns,R", 0.001),
        ("radius (cm),R\ncm,-", 10),
        ("radius \uff08cm\uff09,R", 10),
        ("Radius [in],R", 25.4),
        ("radius (\N{MICRO SIGN}m),R", 0.001),
        ("radius,R\ncm,1/cm2", 10),
    ],
)
def test_a_tables_unit_is_read(tmp_path, heading, millimetres):
    (tmp_path / "t.csv").write_text(f"{heading}\n0,1\n1,0\n", encoding="utf-8")
    assert skin.Profile.from_csv(tmp_path / "t.csv").params["radii"].tolist() == [0, millimetres]


@pytest.mark.parametrize(
    "unit", [b"(px)", b"(\xb5m)", b"in pixels", b"mfp", b"(0.1 mm)", b"(1/mm)", b"mm or cm"]
)
def test_an_unknown_unit_is_not_taken_for_millimetres(tmp_path, unit):
    (tmp_path / "t.csv").write_bytes(b"radius %s,R\n0,1\n1,0\n" % unit)
    with pytest.raises(ValueError, match="unit of 'radius"):
        skin.Profile.from_csv(tmp_path / "t.csv")
