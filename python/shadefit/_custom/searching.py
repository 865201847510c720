"""shadefit.search"""

import math
import warnings
from typing import Any

from .._core import custom
from .._fit import Fit
from .targets import Domain, ExactPoints, Target

_UNLIMITED_STEPS = 2**64 - 1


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
) -> Fit:
    """Find the formula with the lowest max error within a budget of ops, and its constants.

    The result's `.front` lists the best formula at each lower cost too. None has a pole or a NaN
    in the domain. Ctrl-C ends the search early, and keeps the best so far.

    seconds: how long to search; 10 unless `steps` is given.
    steps: how many formulas to try. Alone, it gives the same result for a seed at any thread count.
    transcendental_price: how many ops a reciprocal, root, exp2, log2, sin or cos counts as.
    The other arguments are those of `fit`.
    """
    if seconds is None:
        seconds = 10.0 if steps is None else math.inf
    problem = Target.of(target, domain).problem(name, "found by search", relative, weights, exact)
    limit = _UNLIMITED_STEPS if steps is None else max(int(steps), 0)
    run = custom.Search(
        problem, custom.SearchOptions(max_ops, transcendental_price, seconds, limit, seed % 2**64)
    )
    try:
        run.run()
    except KeyboardInterrupt:
        if not run.steps:
            raise
        warnings.warn(f"the search was interrupted after {run.steps} steps", stacklevel=2)
    *cheaper, best = map(Fit, run.front())
    best._cheaper = cheaper
    return best
