"""shadefit.simplify"""

from collections.abc import Callable
from typing import Any

from .._core import custom
from .._fit import Fit
from .problems import Precision
from .searching import search
from .targets import Domain, Target

_ROUNDS = 4
_MOST_OPS = 96


def simplify(
    function: Callable[..., Any],
    domain: Domain | None = None,
    max_error: float = 1e-3,
    seconds: float = 20.0,
    seed: int = 0,
    *,
    name: str = "fit",
    relative: bool = False,
    precision: Precision = "float",
) -> Fit:
    """The cheapest formula that a search finds within `max_error` of a function.

    The result's `.front` lists the best formula at each lower cost, all of which miss that error.
    """
    if not max_error > 0:
        raise ValueError(f"max_error is {max_error}, but must be above 0")
    data = Target.of(function, domain)
    ceiling = min(custom.cost_of(data.tape).ops if data.tape else _MOST_OPS, _MOST_OPS)
    outputs = data.output_count()
    found: list[Fit] = []
    budget, missed = min(ceiling, 8 * len(data.domain)), 0
    for turn in range(_ROUNDS):
        nearest = min(found, key=lambda f: (abs(f.ops - budget), f.max_error), default=None)
        found += search(
            function, data.domain, max(budget, outputs), seconds / _ROUNDS, seed + turn,
            start=nearest, name=name, relative=relative, precision=precision,
        ).front  # fmt: skip
        cheapest = min((f.ops for f in found if f.max_error <= max_error), default=None)
        if cheapest is None:
            # The last round can afford the function itself, so it cannot fail.
            missed, budget = budget, ceiling if turn >= _ROUNDS - 2 else min(2 * budget, ceiling)
        else:
            missed = budget if cheapest > budget else min(missed, cheapest - 1)
            budget = min((missed + cheapest + 1) // 2, cheapest - 1)
    front: list[Fit] = []
    for fit in sorted(found, key=lambda f: (f.ops, f.max_error)):
        if fit.max_error <= max_error:
            fit._cheaper = front
            return fit
        if not front or fit.max_error < front[-1].max_error:
            front.append(fit)
    raise ValueError(
        f"no formula came within {max_error:g}: the closest has {front[-1]._core.error_text()}"
    )
