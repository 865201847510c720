"""The arguments that `fit` and `search` share, as a problem for the C++."""

import math
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._arrays import choose
from .._core import custom
from .targets import Target, on_columns, with_nan_for_masks

#: Points with the values there. A point is a number, or a tuple in the domain's order.
ExactPoints = Mapping[Any, ArrayLike]
Bounds = tuple[float | None, float | None]
Monotonic = Mapping[str, Literal["increasing", "decreasing"]]
Norm = Literal["max", "balanced", "rms"]
Precision = Literal["float", "half"]


def power_of(norm: Norm) -> int:
    return choose("norm", norm, {"max": 256, "balanced": 4, "rms": 2})


def _weight(data: Target, weights: Any) -> Any:
    if callable(weights):
        return on_columns(weights, list(data.domain), "weight")
    if data.kept is None or np.size(weights) != len(data.kept):
        raise ValueError("weights must be a function of the inputs, or one per table row")
    return lambda _: [np.ravel(with_nan_for_masks(weights))[data.kept]]


def pose(
    data: Target,
    name: str,
    source: str,
    *,
    relative: bool = False,
    weights: Any = None,
    exact: ExactPoints | None = None,
    bounds: Bounds = (None, None),
    monotonic: Monotonic | None = None,
    precision: Precision = "float",
) -> custom.Problem:
    problem = custom.Problem(
        name,
        _core.About(f"An approximation of {name}.", _core.Provenance.ours, source),
        [_core.Variable(x, _core.Range(*ends)) for x, ends in data.domain.items()],
    )
    if data.function:
        problem.target, problem.traced_target = data.function, data.tape
    elif data.x and data.y:
        problem.table = _core.Table(data.x, data.y)
    if weights is not None:
        problem.weight = _weight(data, weights)
    problem.relative = relative
    problem.pins = [custom.Pin(np.ravel(at), np.ravel(y)) for at, y in (exact or {}).items()]
    low, high = (
        -math.inf if bounds[0] is None else bounds[0],
        math.inf if bounds[1] is None else bounds[1],
    )
    if not low < high:
        raise ValueError(f"the bounds are {bounds}: put the low end first")
    problem.bounds = _core.Range(low, high)
    directions = dict.fromkeys(data.domain, 0)
    for x, direction in (monotonic or {}).items():
        choose("a monotonic input", x, directions)
        directions[x] = choose(f"monotonic[{x!r}]", direction, {"increasing": 1, "decreasing": -1})
    problem.directions = list(directions.values())
    problem.precision = choose("precision", precision, _core.Precision.__members__)
    return problem
