"""shadefit.fit"""

import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from .. import _core
from .._arrays import choose
from .._core import custom
from .._fit import Fit
from .._trace import inputs_named, outputs_of, replay, tape_of
from .families import Expansion, Family, polynomial
from .targets import Domain, ExactPoints, Target, positional

#: A start, (low, high), or (low, high, start).
Params = Mapping[str, float | tuple[float, float] | tuple[float, float, float]]
Monotonic = Mapping[str, Literal["increasing", "decreasing"]]
Model = Callable[[Sequence[Any], Sequence[Any]], list[Any]]

_POWERS = {"max": 256, "balanced": 4, "rms": 2}
_ANY = _core.Range(-math.inf, math.inf)


def _parameter(name: str, given: Any) -> custom.Parameter:
    if isinstance(given, numbers.Real):
        return custom.Parameter(name, _ANY, float(given))
    if np.shape(given) not in ((2,), (3,)):
        raise ValueError(
            f"the parameter {name} is {given!r}: give (low, high), (low, high, start) or a start"
        )
    return custom.Parameter(name, _core.Range(*given[:2]), given[2] if len(given) == 3 else None)


def _free(count: int) -> dict[str, float]:
    return {f"c{index}": 0.0 for index in range(count)}


def _trace(
    model: Model,
    inputs: Sequence[str],
    params: Params,
    bounds: tuple[float | None, float | None] = (None, None),
    monotonic: Monotonic | None = None,
) -> tuple[list[custom.Parameter], _core.Tape, _core.Tape | None]:
    """The parameters, the model, and the values that its constraints keep from being negative."""
    x, c = inputs_named(inputs), inputs_named(list(params))
    outputs = model(x, c)
    if not 1 <= len(outputs) <= 4:
        raise ValueError(f"the model has {len(outputs)} outputs, but must have 1 to 4")
    tape = tape_of(x + c, outputs)
    low, high = bounds
    guards = [y - low for y in outputs if low is not None]
    guards += [high - y for y in outputs if high is not None]
    for name, direction in (monotonic or {}).items():
        index = choose("a monotonic input", name, {name: i for i, name in enumerate(inputs)})
        sign = choose(f"monotonic[{name!r}]", direction, {"increasing": 1, "decreasing": -1})
        slopes = replay(custom.with_gradients(tape), x + c)[1 + index :: 1 + len(x + c)]
        guards += [sign * slope for slope in slopes]
    parameters = [_parameter(name, given) for name, given in params.items()]
    return parameters, tape, tape_of(x + c, guards) if guards else None


def fit(
    model: Callable[..., Any] | Family,
    target: Any,
    domain: Domain | None = None,
    params: Params | None = None,
    *,
    name: str = "fit",
    norm: Literal["max", "balanced", "rms"] = "max",
    relative: bool = False,
    weights: Any = None,
    exact: ExactPoints | None = None,
    bounds: tuple[float | None, float | None] = (None, None),
    monotonic: Monotonic | None = None,
    materials: Domain | None = None,
    second_stage: Family | None = None,
    starts: int = 8,
    seed: int = 0,
    grid: int | None = None,
) -> Fit:
    """Fit a model's constants to a target, in C++.

    >>> fit(lambda x, a: np.exp2(a * x), lambda x: (1 - x) ** 5, {"x": (0, 1)}, {"a": (-20, 0)})

    model: a function of the inputs and then the parameters, written with arithmetic, NumPy's
        ufuncs, np.where and shadefit's formulas; or `polynomial(n)` or `rational(n, m)`.
    target: a function of the inputs; a tuple of input and output arrays; a table (a path, a dict
        of columns or a data frame); or an array of values on an even grid over the domain.
    domain: each input's (low, high). A table's default is every column but the last.
    params: each parameter's (low, high), (low, high, start) or start.
    norm: what to minimise. "balanced" is the mean fourth power of the error.
    weights: a function of the inputs, or one number per row, that multiplies the error.
    exact: points where the fit is exact, as in {0: 0, 1: 1} or {(0, 1): 0.5}.
    bounds, monotonic: the range of the outputs, and the inputs that they rise or fall with.
    materials: further inputs of the target, for a two-stage fit. The parameters are fitted for each
        material and then, by `second_stage` (a cubic by default), as functions of the materials.
    grid: fitted points along each input, for a target with fine detail.
    """
    data = Target.of(target, {**(domain or {}), **materials} if materials else domain)
    inputs = list(data.domain)
    own = inputs[: len(inputs) - len(materials or {})]
    source = f"{model}, fitted" if isinstance(model, Family) else "a fit of the user's model"
    problem = data.problem(name, source, relative, weights, exact)
    options = custom.Options(choose("norm", norm, _POWERS), starts, seed % 2**64, grid or 0)

    if isinstance(model, Family):
        expansion = Expansion(model, {x: data.domain[x] for x in own}, data.output_count())
        params = _free(expansion.free_count)

        def run(x: Sequence[Any], c: Sequence[Any]) -> list[Any]:
            return expansion.evaluate(x[: len(own)], expansion.to_powers(c))
    else:
        function, names = model, [*own, *(params or {})]
        if len({*names, *inputs}) < len(inputs) + len(params or {}):
            raise ValueError("an input and a parameter have the same name")

        def run(x: Sequence[Any], c: Sequence[Any]) -> list[Any]:
            return outputs_of(positional(function, names)(*x[: len(own)], *c))

    posed = problem.with_model(*_trace(run, inputs, params or {}, bounds, monotonic))
    if materials:
        outer = Expansion(second_stage or polynomial(3), materials, 1)
        parameters, form, _ = _trace(
            lambda m, c: outer.evaluate(m, outer.to_powers(c)),
            list(materials),
            _free(outer.free_count),
        )
        return Fit(custom.solve_two_stage(posed, len(materials), parameters, form, options))
    solved = custom.solve(posed, options)
    if isinstance(model, Family):
        plain = _trace(expansion.evaluate, inputs, dict.fromkeys(expansion.names, 0.0))
        powers = np.array(expansion.to_powers(solved.constants.tolist()))
        solved = custom.assess(problem.with_model(*plain), powers, options)
    return Fit(solved)
