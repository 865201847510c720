"""shadefit.fit"""

import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._core import custom
from .._fit import Fit
from .._trace import inputs_named, outputs_of, tape_of
from .families import Family, polynomial
from .problems import Bounds, ExactPoints, Monotonic, Norm, Precision, pose, power_of
from .targets import Domain, Target, positional

#: A start, (low, high), or (low, high, start).
Params = Mapping[str, float | tuple[float, float] | tuple[float, float, float]]

_ANY = _core.Range(-math.inf, math.inf)


def _parameter(name: str, given: Any) -> custom.Parameter:
    if isinstance(given, numbers.Real):
        return custom.Parameter(name, _ANY, float(given))
    if np.shape(given) not in ((2,), (3,)):
        raise ValueError(
            f"the parameter {name} is {given!r}: give (low, high), (low, high, start) or a start"
        )
    return custom.Parameter(name, _core.Range(*given[:2]), given[2] if len(given) == 3 else None)


def _trace(
    model: Callable[..., Any], inputs: Sequence[str], own: int, params: Sequence[str]
) -> _core.Tape:
    """The model takes only the first `own` inputs. The others are materials."""
    if len({*inputs, *params}) < len(inputs) + len(params):
        raise ValueError("an input and a parameter have the same name")
    x, c = inputs_named(inputs), inputs_named(params)
    outputs = outputs_of(positional(model, [*inputs[:own], *params])(*x[:own], *c))
    if not 1 <= len(outputs) <= 4:
        raise ValueError(f"the model has {len(outputs)} outputs, but must have 1 to 4")
    return tape_of(x + c, outputs)


def fit(
    model: Callable[..., Any] | Family,
    target: Any,
    domain: Domain | None = None,
    params: Params | None = None,
    *,
    name: str = "fit",
    norm: Norm = "max",
    relative: bool = False,
    weights: Any = None,
    exact: ExactPoints | None = None,
    bounds: Bounds = (None, None),
    monotonic: Monotonic | None = None,
    precision: Precision = "float",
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
    precision: "half" fits under float16 arithmetic, and emits half types.
    materials: further inputs of the target, for a two-stage fit. The parameters are fitted for each
        material and then, by `second_stage` (a cubic by default), as functions of the materials.
    grid: fitted points along each input, for a target with fine detail.
    """
    data = Target.of(target, {**(domain or {}), **materials} if materials else domain)
    problem = pose(
        data, name, "a fit of the user's model", relative=relative, weights=weights, exact=exact,
        bounds=bounds, monotonic=monotonic, precision=precision,
    )  # fmt: skip
    options = custom.Options(power_of(norm), starts, seed % 2**64, grid or 0)
    count = len(materials or {})
    if isinstance(model, Family) and not materials:
        return Fit(custom.solve_family(problem, model.core, options))
    if isinstance(model, Family):
        problem = problem.with_family(model.core, count)
    else:
        parameters = [_parameter(name, given) for name, given in (params or {}).items()]
        tape = _trace(model, list(data.domain), len(data.domain) - count, list(params or {}))
        problem = problem.with_model(parameters, tape)
    if materials:
        form = second_stage or polynomial(3)
        return Fit(custom.solve_two_stage(problem, count, form.core, options))
    return Fit(custom.solve(problem, options))
