"""A user's BRDF, as a Formula or in NumPy, on its way to a tape."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._core import lobes as _lobes
from .._trace import call_traced, inputs_named, outputs_of, tape_of, vector_named

Ranges = Mapping[str, Sequence[float]]

_LIGHT = ("l", "wi", "light", "lightdir", "tolight")
_VIEW = ("v", "wo", "view", "viewdir", "toview")


def _arguments_of(function: Callable[..., Any]) -> dict[str, bool] | None:
    """Whether each argument needs a value. It is None where they can only be given in order."""
    if isinstance(function, _core.Formula):
        return {a.name: a.default is None for a in function.arguments}
    found = inspect.signature(function).parameters.values()
    if any(p.kind in (p.VAR_POSITIONAL, p.POSITIONAL_ONLY) for p in found):
        return None
    return {p.name: p.default is p.empty for p in found if p.kind != p.VAR_KEYWORD}


def _directions(function: Callable[..., Any], free: list[str]) -> list[str]:
    """The names of l and v: by their spelling, or else the first two that can be vectors."""
    if isinstance(function, _core.Formula):
        free = [a.name for a in function.arguments if a.lanes == 3 and a.name in free]
    spelt = [[n for n in free if n.lower().replace("_", "") in names] for names in (_LIGHT, _VIEW)]
    others = iter(name for name in free if not any(name in names[:1] for names in spelt))
    chosen = [names[0] if names else next(others, "") for names in spelt]
    if not all(chosen):
        raise ValueError("a lobe must take two vectors of three lanes: the light's and the view's")
    return chosen


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    if not isinstance(function, _core.Formula):
        return function(**values)
    # A struct's fields are arguments of their own, so a formula is replayed without its grouping.
    return call_traced(function, [values.get(a.name, a.default) for a in function.arguments])


def lobe_tape(
    function: Callable[..., Any], parameters: Sequence[str], fixed: Mapping[str, Any]
) -> _core.Tape:
    """Its inputs are the lanes of l, those of v, and the parameters."""
    light, view, numbers = vector_named("l"), vector_named("v"), inputs_named(parameters)
    inputs = [*light, *view, *numbers]
    given = {**fixed, **dict(zip(parameters, numbers, strict=True))}
    arguments = _arguments_of(function)
    if arguments is None:
        return tape_of(inputs, outputs_of(function(light, view, *numbers, **fixed)))
    for name in given:
        if name not in arguments:
            raise ValueError(f"the lobe has no argument {name}: it takes {', '.join(arguments)}")
    names = _directions(function, [name for name in arguments if name not in given])
    given |= dict(zip(names, (light, view), strict=True))
    if missing := [
        name for name, is_needed in arguments.items() if is_needed and name not in given
    ]:
        raise ValueError(
            f"the lobe's argument {missing[0]} needs a range in `parameters`, or a value in `fixed`"
        )
    return tape_of(inputs, outputs_of(_call(function, given)))


def weight_tape(weight: Callable[..., Any], extras: int) -> _core.Tape:
    """Of weight(l, v, *extras), which may return several values."""
    light, view, numbers = vector_named("l"), vector_named("v"), inputs_named(["extra"] * extras)
    inputs = [*light, *view, *numbers]
    return tape_of(inputs, outputs_of(weight(light, view, *numbers)))


def variables_of(parameters: Ranges) -> list[_core.Variable]:
    for name, ends in parameters.items():
        if np.shape(ends) != (2,):
            raise ValueError(f"the range of {name} is {ends}, but must be (low, high)")
    return [
        _core.Variable(name, _core.Range(low, high)) for name, (low, high) in parameters.items()
    ]


def state_of(core: _lobes.Lobe) -> tuple[Any, ...]:
    """What `restored` takes, for pickling."""
    ranges = {p.name: (p.range.low, p.range.high) for p in core.parameters}
    return core.name, ranges, core.tape.steps, core.tape.outputs


def restored(name: str, ranges: Ranges, steps: Any, outputs: Any) -> _lobes.Lobe:
    return _lobes.Lobe(name, variables_of(ranges), _core.Tape(6 + len(ranges), steps, outputs))
