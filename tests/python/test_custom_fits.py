"""shadefit.fit, on users' own models and targets."""

import json
import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

import shadefit
from shadefit import Fit, _core, fit, fuzz, polynomial, rational
from shadefit._trace import _UFUNCS, traced_if_possible
from support.data import ROOT
from support.shader_checks import assert_runs_everywhere

UNIT = {"x": (0, 1)}
X = np.linspace(0, 1, 20_001)


def decay(x, a, b):
    return a * np.exp2(b * x)


def test_least_squares_agrees_with_scipy():
    x = np.linspace(0, 1, 200)
    y = 1 / (1 + 3 * x)
    found = fit(decay, (x, y), params={"a": (0, 2), "b": (-9, 0)}, norm="rms")
    assert_allclose(list(found.params.values()), optimize.curve_fit(decay, x, y)[0], rtol=1e-4)
    assert found.max_error == pytest.approx(np.abs(found(x) - y).max())


@pytest.mark.parametrize("name", [n for n in _UFUNCS if hasattr(getattr(np, n), "nin")])
def test_a_traced_ufunc_is_the_ufunc(name):
    ufunc = getattr(np, name)
    is_logical = name.startswith(("logical", "bitwise", "invert"))

    def function(x, y):
        return (
            ufunc(*[x > 0.5, y > 0.5][: ufunc.nin]) if is_logical else ufunc(*[x, y][: ufunc.nin])
        )

    x, y = np.random.default_rng(0).uniform([[0.1], [0.15]], [[0.9], [0.8]], (2, 2000))
    x += name == "arccosh"
    (traced,) = _core.custom.evaluate(traced_if_possible(function, ["x", "y"]), [x, y])
    assert_allclose(traced, 1.0 * function(x, y), rtol=0, atol=1e-14)


def test_operators_formulas_and_vectors_can_be_traced():
    def model(x, a):
        u = [np.sqrt(1 - x**2), 0, x]
        bent = np.where((x > 0.2) & ~(x >= 0.7), 2**x, np.clip(x**-1.5, 0, 3) % 1)
        return fuzz.sggx_fibre_phase(u, [0, 0, 1], [0.6, 0, 0.8], a) + bent * fuzz.q_integral(x)

    found = fit(
        model,
        lambda x: float(model(np.float64(float(x)), 0.4)),
        {"x": (0.1, 0.95)},
        {"a": (0.15, 1)},
    )
    assert found.params["a"] == pytest.approx(0.4, abs=1e-9)


def test_names_decide_the_order_of_arguments():
    found = fit(
        lambda b, y, x: x + b * y, lambda y, x: x + 3 * y, {"x": (0, 1), "y": (2, 3)}, {"b": 0}
    )
    assert found.params["b"] == pytest.approx(3) and found(0.5, 2) == pytest.approx(6.5)


def test_several_starts_escape_a_false_minimum():
    found = fit(lambda x, w: np.sin(w * x), lambda x: np.sin(17 * x), UNIT, {"w": (0, 25, 1)})
    assert found.params["w"] == pytest.approx(17)


def test_high_degrees_and_far_domains_keep_their_digits():
    # Interpolation at Chebyshev points is within a small factor of minimax.
    for target, ends, degree in ((lambda x: 1 / (1 + x), (0, 1), 12), (np.log, (380, 780), 5)):
        x = np.linspace(*ends, 5001)
        rival = np.abs(
            np.polynomial.Chebyshev.interpolate(target, degree, ends)(x) - target(x)
        ).max()
        found = fit(polynomial(degree), target, {"x": ends})
        in_double = np.abs(found(x) - target(x)).max()
        assert in_double < rival
        assert in_double < found.max_error < in_double + 4 * np.spacing(np.float32(target(x).max()))


def test_a_rational_fit_has_no_pole_and_runs_as_a_shader():
    def target(x, y):
        return np.exp(-x * y), np.sqrt(x + y + 0.1)

    found, plain = (fit(m, target, UNIT | {"y": (0, 2)}) for m in (rational(2, 2), polynomial(3)))
    assert found.max_error < plain.max_error and found(0.5, [1, 2]).shape == (2, 2)
    assert_runs_everywhere(found.formula)


def test_relative_error_weights_and_exact_points():
    relative = fit(polynomial(4), lambda x: np.exp(-5 * x), UNIT, relative=True)
    in_double = np.abs(relative(X) / np.exp(-5 * X) - 1).max()
    # The stated error is that of float32, whose rounding of terms near 1 is divided by exp(-5).
    assert in_double <= relative.max_error <= in_double + 4 * 2.0**-23 / np.exp(-5)
    weighted = fit(polynomial(4), lambda x: np.exp(-5 * x), UNIT, weights=lambda x: np.exp(5 * x))
    assert_allclose(weighted(X), relative(X), atol=1e-5)
    pinned = fit(rational(1, 1), np.sqrt, UNIT, exact={0: 0, 1: 1})
    assert_allclose(pinned([0, 1]), [0, 1], atol=1e-12)


@pytest.mark.parametrize("as_table", [False, True])
def test_range_and_monotonicity_hold_everywhere(as_table):
    rows = np.linspace(0, 1, 12)

    def step(x):
        return 1 / (1 + np.exp(-30 * (x - 0.5)))

    target = (rows, step(rows)) if as_table else step
    free = fit(polynomial(7), target, UNIT)(X)
    assert free.min() < -0.01 and np.diff(free).min() < 0
    held = fit(polynomial(7), target, UNIT, bounds=(0, 1), monotonic={"x": "increasing"})
    assert held(X).min() >= -1e-7 and held(X).max() <= 1 + 1e-7 and np.diff(held(X)).min() >= -1e-10
    at = rows if as_table else X
    assert np.abs(held(at) - step(at)).max() <= min(held.max_error, 0.25)


def test_tables_come_as_files_dicts_and_grids(tmp_path):
    x = np.linspace(0, 1, 5)
    (tmp_path / "t.csv").write_text(
        "x;y\n" + "".join(f"{a};{2 * a + 1}\n".replace(".", ",") for a in x)
    )
    for target in (tmp_path / "t.csv", {"y": 2 * x + 1, "x": x}, 2 * x + 1):
        assert fit(polynomial(1), target, UNIT).params == pytest.approx({"a0": 1, "a1": 2})


def test_two_stage_fit_recovers_how_constants_depend_on_the_material():
    found = fit(
        decay, lambda x, m: (1 + m * m) * np.exp2(-m * x), UNIT, {"a": (0, 9), "b": (-9, 1)},
        materials={"m": (0.5, 2)}, second_stage=polynomial(2),
    )  # fmt: skip
    m = np.linspace(0.5, 2, 31)[:, None]
    assert_allclose(found(X, m), (1 + m * m) * np.exp2(-m * X), rtol=0, atol=1e-7)
    assert found.max_error < 2 * np.spacing(np.float32(5))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((lambda x, a: a if x > 0.5 else x, np.sin, UNIT, {"a": 1}), TypeError, "use np.where"),
        ((lambda x, a: math.exp(a * x), np.sin, UNIT, {"a": 1}), TypeError, "use NumPy's function"),
        (
            (polynomial(2), lambda x: np.log(x - 0.5), UNIT),
            ValueError,
            "target is -?nan at x = 0: narrow",
        ),
        ((polynomial(2), np.sin, {}), ValueError, "the domain is empty"),
        ((polynomial(2), np.sin, {"x": (1, 1)}), ValueError, "domain of x is"),
        ((lambda x, a: (a, x), np.sin, UNIT, {"a": 1}), ValueError, "2 outputs and the target 1"),
        ((lambda x, a: a / x, np.sin, UNIT, {"a": (1, 2)}), ValueError, "pole"),
        ((lambda x: 1 / x, np.sin, UNIT), ValueError, "pole"),
        ((lambda x, a: a, np.sin, UNIT, {"a": (2, 1)}), ValueError, "bounds of a"),
        ((polynomial(1), ([0, 1, 2], [0, np.nan, 1])), ValueError, "nan in row 1"),
    ],
)
def test_faults_say_what_to_change(arguments, error, message):
    with pytest.raises(error, match=message):
        fit(*arguments)


def test_awkward_names_stay_out_of_the_code():
    domain = {"θ": (0, 1), "filter": (0, 1), "a\n#error \\": (0, 1), "sf_fit": (0, 1)}
    assert_runs_everywhere(fit(polynomial(1), lambda *x: sum(x), domain).formula)
    with pytest.raises(ValueError, match="cannot be a name in shader code"):
        fit(polynomial(1), np.sin, UNIT, name="my fit").emit("hlsl")


def test_a_fit_survives_saving_and_pickling(tmp_path):
    found = fuzz.fit_p_s(0.4, 0.5)
    found.save(tmp_path / "fit.json")
    for copy in (Fit.load(tmp_path / "fit.json"), pickle.loads(pickle.dumps(found))):
        assert copy.emit("msl") == found.emit("msl") and copy.params == found.params
        assert copy._repr_png_().startswith(b"\x89PNG")


def test_a_saved_fit_survives_a_formatter_that_sorts_its_keys(tmp_path):
    found, path = fit(polynomial(11), np.exp, UNIT), tmp_path / "fit.json"
    assert list(found.params) != sorted(found.params)
    found.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
    assert Fit.load(path).emit("hlsl") == found.emit("hlsl")


def test_edited_constants_do_not_keep_the_old_error(tmp_path):
    saved = json.loads((ROOT / "tests" / "python" / "saved_fit_v1.json").read_text())
    (tmp_path / "fit.json").write_text(json.dumps(saved | {"params": {"a": 1.0, "b": 0.0}}))
    # A constant 1, against 1 / (1 + x).
    assert Fit.load(tmp_path / "fit.json").max_error == 0.5


def test_a_fit_saved_in_format_1_opens():
    saved = Fit.load(ROOT / "tests" / "python" / "saved_fit_v1.json")
    assert saved(0.5) == pytest.approx(saved.params["a"] * 2 ** (0.5 * saved.params["b"]))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "fit.json: "),
        (lambda text: text.replace('"version": 1', '"version": 9'), "format version is 9"),
        (lambda text: text.replace("exp2", "system"), "'system' is not an operation"),
        (lambda text: json.dumps(json.loads(text) | {"outputs": [99]}), "not a valid program"),
    ],
)
def test_a_damaged_file_is_refused(damage, message, tmp_path):
    text = (ROOT / "tests" / "python" / "saved_fit_v1.json").read_text()
    (tmp_path / "fit.json").write_text(damage(text))
    with pytest.raises(ValueError, match=message):
        shadefit.Fit.load(tmp_path / "fit.json")


@pytest.mark.parametrize(
    "target",
    [
        lambda x: np.linalg.norm([x + 1, 0 * x]) * 2 - 1,
        lambda x: np.max([2 * x + 1, 0 * x]),
        lambda x: np.mean(4 * x * np.array([0.5])) + 1,
        lambda x: 2 * x + (x + 1) / np.sum(x + 1),
        lambda x: np.column_stack([2 * x + 1])[:, 0] if x.ndim else None,
    ],
)
def test_a_target_written_for_one_point_is_not_reduced_over_all(target):
    assert fit(polynomial(1), target, UNIT).params == pytest.approx({"a0": 1, "a1": 2})


def test_rows_as_numpy_holds_them():
    x = np.linspace(0, 1, 9)
    rows, spoilt = np.c_[x, 2 * x + 1], np.where(x == 0.5, -999, 2 * x + 1)
    records = np.rec.fromarrays(rows.T, names="x,y")
    for target in (rows, list(map(tuple, rows)), records, (x, np.ma.masked_equal(spoilt, -999))):
        assert fit(polynomial(1), target).params == pytest.approx({"a0": 1, "a1": 2})
    with pytest.raises(ValueError, match="may be rows"):
        fit(polynomial(1), rows, UNIT)
    with pytest.raises(ValueError, match="real numbers"):
        fit(polynomial(1), (x, x + 1j))
    with pytest.raises(ValueError, match="nan at x"):
        fit(polynomial(1), lambda x: np.ma.sqrt(x - 0.5), UNIT)
