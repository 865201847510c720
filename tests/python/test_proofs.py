"""Stated errors hold in float32, and proven ones agree with Sollya."""

import subprocess

import numpy as np
import pytest

import shadefit
from shadefit import fit, polynomial, search, tabulate
from support.shader_checks import batches_of, execute


def in_float32(result, *columns):
    """The emitted C++, run on these points."""
    (batch,) = batches_of([result.formula])
    batch.inputs[0] = [np.resize(column, len(batch.inputs[0][0])) for column in columns]
    return execute("cpp", result.emit("cpp"), result.name, batch)[: len(columns[0])]


@pytest.mark.parametrize(
    ("text", "ends"),
    [("exp(x)", (-1, 2)), ("sqrt(x + 1) / (x + 3)", (0, 4)), ("log(x) * exp(-x)", (0.5, 3))],
)
def test_a_proven_error_is_just_above_sollyas_bound(text, ends):
    result = fit(
        lambda x, a, b, c, d: ((a * x + b) * x + c) * x + d,
        eval(f"lambda x: {text}", vars(np).copy()),
        {"x": ends},
        dict.fromkeys("abcd", 0.1),
    )
    cubic = "(({a} * x + {b}) * x + {c}) * x + {d}".format(**result.params)
    script = f"print(sup(supnorm({cubic}, {text}, [{ends[0]}; {ends[1]}], absolute, 1e-6)));"
    answer = subprocess.run(["sollya"], input=script, capture_output=True, text=True, check=False)
    true_max = float(answer.stdout.split()[-1])
    assert true_max <= result.proven_error <= 1.2 * true_max


def test_a_proof_over_two_inputs_is_tight():
    def target(x, y):
        return np.exp(-x * y) / (1 + x)

    result = fit(polynomial(3), target, {"x": (0, 1), "y": (0, 2)})
    x, y = np.meshgrid(np.linspace(0, 1, 801), np.linspace(0, 2, 801))
    dense = np.abs(result(x, y) - target(x, y)).max()
    assert dense <= result.proven_error <= 1.2 * dense
    assert "proven" in result.emit("hlsl")


def test_a_black_box_has_a_measured_error_only():
    result = fit(polynomial(2), lambda x: np.interp(x, [0, 0.4, 1], [0, 1, 0]), {"x": (0, 1)})
    assert result.proven_error is None
    assert "measured" in result.emit("hlsl")


def test_a_polynomial_far_from_zero_keeps_its_error_in_float32():
    def target(x):
        return np.exp(-(((x - 555) / 90) ** 2))

    result, x = fit(polynomial(10), target, {"x": (380, 780)}), np.linspace(380, 780, 2001)
    x = x.astype("f4").astype(float)
    assert np.abs(in_float32(result, x) - target(x)).max() <= result.max_error < 0.005


def test_a_searched_root_is_finite_at_its_end_and_past_it():
    result = search(lambda x: np.sqrt(1 - x * x), {"x": (0, 1)}, max_ops=4, steps=2000)
    assert np.abs(in_float32(result, [1, 1.0000001, 9])).max() <= result.max_error


def test_a_narrow_spike_is_not_missed():
    def target(x):
        return x + np.exp(-(((x - 0.3217) / 1e-6) ** 2))

    assert fit(polynomial(1), target, {"x": (0, 1)}).max_error > 0.49
    assert tabulate(target, {"x": (0, 1)}, size=16).max_error > 0.99


def test_a_search_on_few_rows_is_tame_between_them():
    x, between = np.linspace(0, 1, 25), np.linspace(0, 1, 2001)
    result = search((x, np.sin(5 * x) * np.exp(-x)), max_ops=10, steps=4000)
    assert (
        np.abs(result(between) - np.sin(5 * between) * np.exp(-between)).max()
        < 2 * result.max_error
    )


def test_a_search_keeps_bounds_and_direction():
    options = {"bounds": (0, 1), "monotonic": {"x": "increasing"}, "max_ops": 4, "steps": 2000}
    values = search(lambda x: np.tanh(6 * x), {"x": (0, 1)}, **options)(np.linspace(0, 1, 9999))
    assert values.min() >= 0 and values.max() <= 1 and np.diff(values).min() >= -1e-12


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-3, 1), (1, 1e-12), (1e4, 1e9)])
def test_results_do_not_depend_on_units(x_unit, y_unit):
    def peak(x, height, centre, width):
        return height * np.exp(-(((x - centre) / width) ** 2))

    def target(x):
        return peak(x, 2 * y_unit, 0.6 * x_unit, 0.1 * x_unit)

    domain, params = {"x": (0, x_unit)}, dict.fromkeys(("height", "centre", "width"), 1.0)
    assert fit(peak, target, domain, params).max_error < 1e-5 * y_unit
    assert search(target, domain, max_ops=5, steps=2000).max_error < 0.02 * y_unit


def test_a_good_start_keeps_its_basin():
    def two_decays(x, a, fast, b, slow):
        return a * np.exp(-fast * x) + b * np.exp(-slow * x)

    start = {"a": 1.2, "fast": 8, "b": 2.5, "slow": 0.6}
    result = fit(
        two_decays, lambda x: two_decays(x, 1, 9, 3, 0.5), {"x": (0, 3)}, start, norm="rms"
    )
    assert list(result.params.values()) == pytest.approx([1, 9, 3, 0.5], rel=1e-6)


def test_whole_powers_of_negative_bases():
    result = fit(lambda x, a: a * x**41, lambda x: 2 * x**41, {"x": (-1, 1)}, {"a": 1})
    assert result(-1.0) == pytest.approx(-2)
    assert shadefit.simplify(lambda x: x * x * x * x, {"x": (-1, 1)}, 1e-6, seconds=1).ops == 2
