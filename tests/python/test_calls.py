"""How formulas take their arguments."""

import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from shadefit import fuzz
from shadefit.bake import topics
from support.formula_calls import arguments_of, as_parameters, emitted_formulas

RNG = np.random.default_rng(0)


def response(u, v, d):
    return u * (1 - np.exp(-d * (u + v) / (u * v))) / (u + v)


def unaligned(values):
    return np.frombuffer(b"x" + values.tobytes(), values.dtype, offset=1)


@pytest.mark.parametrize("size", [0, 1, 7, 129, 5000, 70_001])
@pytest.mark.parametrize(
    "layout",
    [
        lambda x: x, lambda x: x[::-1], lambda x: np.repeat(x, 3)[::3], lambda x: np.repeat(x, 7)[::7],
        lambda x: x.astype(">f8"), lambda x: x.astype("f4"), lambda x: x.tolist(), unaligned,
    ],
)  # fmt: skip
def test_any_layout_and_length(size, layout):
    u, v = layout(RNG.uniform(0.1, 1, size)), RNG.uniform(0.1, 1, size)
    assert_allclose(
        fuzz.layer_response(u, v, 0.3), response(np.asarray(u, float), v, 0.3), rtol=1e-13
    )


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("size", [1, 300, 70_001])
def test_rows_of_three_are_read_and_checked_like_any_layout(size, dtype):
    rows = RNG.uniform(0.1, 1, (size, 3)).astype(dtype)
    assert np.array_equal(fuzz.layer_response(*rows.T), fuzz.layer_response(*rows.T.copy()))
    rows[-1, 2] = -1
    with pytest.raises(ValueError, match="density is -1"):
        fuzz.layer_response(*rows.T)


@pytest.mark.parametrize("size", [3, 300_001])
@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", ">i4"])
def test_integers_are_read_as_their_values(size, dtype):
    u, density = RNG.uniform(0.1, 1, size), RNG.integers(0, 4, 2 * size).astype(dtype)
    for d in (density[:size], density[::-2]):
        assert np.array_equal(fuzz.transmittance(u, d), fuzz.transmittance(u, d.astype(float)))
    if np.dtype(dtype).kind == "i":
        density[-1] = -3
        with pytest.raises(ValueError, match="density is -3"):
            fuzz.transmittance(u, density[size:])


def fields_of(result):
    return [result] if isinstance(result, np.ndarray | np.generic) else list(vars(result).values())


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("topic", topics.NAMES)
def test_a_result_does_not_depend_on_the_size_of_the_call(topic, dtype):
    """Long arrays are compiled, and short ones interpreted."""
    for name, formula in emitted_formulas([topic]):
        arrays = arguments_of(formula, 400_003, dtype)
        whole = fields_of(formula(*as_parameters(formula, arrays)))
        part = fields_of(formula(*as_parameters(formula, [x[5000:7000] for x in arrays])))
        for long, short in zip(whole, part, strict=True):
            assert np.array_equal(long[5000:7000], short), name


@pytest.mark.parametrize("vector", [list, tuple, np.array, lambda x: np.array(x[::-1])[::-1]])
def test_one_value_with_vectors_is_a_row_of_an_array_call(vector):
    arguments = [0, 0, 1], [0.6, 0, 0.8], [0, 0.6, 0.8], [0.0, 0.0, 1.0], [0.9, 0.5, 0.1]
    one = fuzz.direct_light(*map(vector, arguments), 0.3, 0.5)
    rows = fuzz.direct_light(*([x] for x in arguments), 0.3, 0.5)
    assert list(vars(one)) == list(vars(rows))
    for value, row in zip(fields_of(one), fields_of(rows), strict=True):
        assert value.dtype == row.dtype and value.shape == row.shape[1:]
        assert_allclose(value, row[0], rtol=1e-12)


@pytest.mark.parametrize("topic", topics.NAMES)
def test_grids_give_what_their_expanded_arrays_give(topic):
    """Work on a row, a column or a plane alone is done once."""
    shapes = [(60, 1, 1), (1, 50, 1), (60, 1, 50), (1, 1, 1), (50,), (60, 50, 50)]
    for name, formula in emitted_formulas([topic]):
        small, expanded = [], []
        for i, x in enumerate(arguments_of(formula, 5000, "f8")):
            small.append(np.resize(x, shapes[(i + len(name)) % 6] + x.shape[1:]))
            expanded.append(np.broadcast_to(small[-1], shapes[-1] + x.shape[1:]).copy())
        try:
            right = fields_of(formula(*as_parameters(formula, expanded)))
        except ValueError:  # Its arguments are not independent.
            with pytest.raises(ValueError):
                formula(*as_parameters(formula, small))
            continue
        for got, wanted in zip(
            fields_of(formula(*as_parameters(formula, small))), right, strict=True
        ):
            # Other products are fused, and a square root near 0 turns that rounding into 1e-8.
            assert np.allclose(got, wanted, rtol=1e-7, atol=1e-7), name


def test_a_bad_value_in_a_broadcast_argument_is_named():
    u, v = np.tile([0.0, 0, 1], (600, 1, 1)), np.tile([0.0, 0, 1], (500, 1))
    with pytest.raises(ValueError, match="alpha is 7"):
        fuzz.sggx_fibre_phase(u, v, v, [*[0.5] * 499, 7])
    with pytest.raises(ValueError, match="alpha is nan"):
        fuzz.sggx_fibre_phase(u, v, v, np.nan)
    u[77, 0, 0] = 1
    with pytest.raises(ValueError, match=r"u must be a unit vector \(got u = 1, 0, 1"):
        fuzz.sggx_fibre_phase(u, v, v, 0.5)


def test_broadcasting_and_keywords():
    u, v, d = RNG.uniform(0.1, 1, (50, 1, 3)), RNG.uniform(0.1, 1, (3, 40)).T, np.arange(3)
    assert_allclose(fuzz.layer_response(u, density=d, n_dot_v=v), response(u, v, d), rtol=1e-13)


@pytest.mark.parametrize(
    ("first", "second", "dtype"),
    [
        (np.ones(3, "f4"), 0.5, "f4"), (np.ones(3, "f4"), np.ones(3), "f8"), (np.float32(1), 1, "f4"),
        (np.ones(3, "f4"), np.ones(3, "u1"), "f4"), (np.ones(3, int), 1, "f8"), (1, True, "f8"),
    ],
)  # fmt: skip
def test_result_dtype(first, second, dtype):
    assert fuzz.transmittance(first, second).dtype == dtype


@pytest.mark.parametrize("size", [1, 300_000])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("bad", "shown"), [(np.nan, "nan"), (np.inf, "inf"), (0.125, "0.125")])
def test_a_bad_value_is_named(size, dtype, bad, shown):
    alpha = np.full(size, 0.5, dtype)
    alpha[-1] = bad
    with pytest.raises(ValueError, match=rf"alpha is {shown}, but must be in \[0.15, 1\]"):
        fuzz.p_s(1, 1, 1, alpha)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: fuzz.p_s(1, -1, 1, 0.5), ValueError, "must come from unit vectors"),
        (lambda: fuzz.p_s(np.ones(9000), -1, 1, 0.5), ValueError, "must come from unit vectors"),
        (lambda: fuzz.p_s(np.ones(2), np.ones(3), 1, 0.5), ValueError, r"t_dot_u has shape \(3,\)"),
        (lambda: fuzz.isotropic_phase([0, 1], [0, 0, 1]), ValueError, "u has shape"),
        (lambda: fuzz.isotropic_phase([0, 0, 1], [0, 0, 2]), ValueError, "v must be a unit vector"),
        (lambda: fuzz.q_integral("1"), TypeError, "density must be a real number"),
        (lambda: fuzz.q_integral(1j), TypeError, "density must be a real number"),
        (lambda: fuzz.q_integral([None]), TypeError, "density must be a real number"),
        (lambda: fuzz.q_integral(np.ma.masked_equal([1, 2], 2)), ValueError, "density has masked"),
        (lambda: fuzz.mean_p_s(np.ma.masked_equal([1, 0.5], 1), 0), ValueError, "alpha has masked"),
        (lambda: fuzz.q_integral(), TypeError, "needs density"),
        (lambda: fuzz.q_integral(densty=1), TypeError, "densty"),
        (lambda: fuzz.fit_p_s(0.5, 23), ValueError, r"tilt is 23, but must be in \[0, 1.5708\]"),
        (lambda: fuzz.fit_p_s(0.5, 0, "best"), ValueError, "form is 'best'"),
        (lambda: fuzz.mean_p_s(np.nan, 0), ValueError, "alpha is nan"),
    ],
)
def test_faults_name_their_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_rounding_past_a_bound_is_forgiven():
    assert fuzz.p_s(np.float32(1.0000001), 1, 1, 0.5) == pytest.approx(0.8, abs=1e-6)
    cosines = np.resize(np.float32([0.5, 1.0000001, *[0.7] * 1000]), 10**6)
    assert np.array_equal(fuzz.transmittance(cosines, 1), fuzz.transmittance(cosines.clip(0, 1), 1))


def test_formulas_act_like_functions():
    assert list(inspect.signature(fuzz.p_s).parameters) == [
        "n_dot_u",
        "t_dot_u",
        "t_dot_n",
        "alpha",
    ]
    assert "alpha in [0.15, 1]" in fuzz.p_s.__doc__
    assert pickle.loads(pickle.dumps(fuzz.p_s)) is fuzz.p_s


@pytest.mark.parametrize("count", [7, 100_001])
def test_out_takes_the_result_in_any_layout_and_may_be_an_input(count):
    x = np.linspace(0.1, 1, count, dtype="f4")
    expected = fuzz.layer_response(x, x[::-1], 0.3)
    for out in (np.empty(count, "f4"), np.empty(2 * count, "f4")[::2], np.empty(count), x):
        assert fuzz.layer_response(x, x[::-1], 0.3, out=out) is out
        np.testing.assert_array_equal(out, expected)
    with pytest.raises(ValueError, match="out has shape"):
        fuzz.layer_response(x, x, 0.3, out=np.empty(3))
