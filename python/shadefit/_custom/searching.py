"""shadefit.search"""

import math
import warnings
from collections.abc import Callable
from typing import Any

from .. import _core
from .._core import custom
from .._fit import Fit
from .._trace import inputs_named, outputs_of, tape_of
from .problems import Bounds, ExactPoints, Monotonic, Norm, Precision, pose, power_of
from .targets import Domain, Target, positional

_UNLIMITED_STEPS = 2**64 - 1


def _start_tape(start: Callable[..., Any], names: list[str]) -> _core.Tape:
    # A fit's own steps are taken without the clamps on its inputs, which the result gets anyway.
    if isinstance(start, Fit) and list(start.domain) == names:
        return start._core.code()
    inputs = inputs_named(names)
    function = start.formula if isinstance(start, Fit) else start
    return tape_of(inputs, outputs_of(positional(function, names)(*inputs)))


def search(
    target: Any,
    domain: Domain | None = None,
    max_ops: int = 8,
    seconds: float | None = None,
    seed: int = 0,
    *,
    steps: int | None = None,
    transcendental_price: int = 1,
    name: str = "fit",
    relative: bool = False,
    weights: Any = None,
    exact: ExactPoints | None = None,
    start: Callable[..., Any] | None = None,
    norm: Norm = "max",
    bounds: Bounds = (None, None),
    monotonic: Monotonic | None = None,
    precision: Precision = "float",
) -> Fit:
    """Find the formula with the lowest error within a budget of ops, and its constants.

    The result's `.front` lists the best formula at each lower cost too. None has a pole or a NaN
    in the domain. Ctrl-C ends the search early, and keeps the best so far.

    seconds: how long the whole call takes; 10 unless `steps` is given.
    steps: how many formulas to try. Alone, it gives the same result for a seed at any thread count.
    transcendental_price: how many ops a reciprocal, root, exp2, log2, sin or cos counts as.
    start: a fit, a formula or a function to begin from, which may be over the budget. If it is
        within it, the result is no worse. A target that can be traced is a start too.
    The other arguments are those of `fit`.
    """
    if seconds is None:
        seconds = 10.0 if steps is None else math.inf
    data = Target.of(
        target, domain or (None if not callable(target) else getattr(start, "domain", None))
    )
    problem = pose(
        data, name, "found by search", relative=relative, weights=weights, exact=exact,
        bounds=bounds, monotonic=monotonic, precision=precision,
    )  # fmt: skip
    limit = _UNLIMITED_STEPS if steps is None else max(int(steps), 0)
    tape = None if start is None else _start_tape(start, list(data.domain))
    options = custom.SearchOptions(
        max_ops, transcendental_price, seconds, limit, seed % 2**64, power_of(norm), tape
    )
    run = custom.Search(problem, options)
    try:
        run.run()
    except KeyboardInterrupt:
        if not run.steps:
            raise
        warnings.warn(f"the search was interrupted after {run.steps} steps", stacklevel=2)
    *cheaper, best = map(Fit, run.front())
    best._cheaper = cheaper
    return best
