"""Traces a plain Python function into the graph that the built-in formulas use."""

from __future__ import annotations

import functools
import itertools
import math
import numbers
import types
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from . import _core
from ._core import custom

_BRANCHES = (
    "the model branches on a traced value (with if, and, or, or Python's min or max), which shader "
    "code cannot follow: use np.where(condition, a, b), np.minimum or np.maximum"
)
_MASKS = "the model indexes by a traced value: use np.where(condition, a, b)"
_NEEDS_NUMBER = (
    "the model hands a traced value to something that needs a plain number, such as the math "
    "module: use NumPy's function of that name"
)


_UNLIMITED = itertools.repeat(1)
_operations_left: ContextVar[Iterator[int]] = ContextVar("operations_left", default=_UNLIMITED)


class Traced:
    """Stands for a number while a model runs, and records what is done to it."""

    shape, ndim = (), 0
    __iter__ = None

    def __init__(self, expr: custom.Expr, is_condition: bool = False) -> None:
        self.expr = expr
        self.is_condition = is_condition

    def __bool__(self) -> bool:
        raise TypeError(_BRANCHES)

    def __float__(self) -> float:
        raise TypeError(_NEEDS_NUMBER)

    def __setitem__(self, index: Any, value: Any) -> None:
        raise TypeError(_MASKS)

    def __getitem__(self, index: Any) -> Any:
        return _wrapped(_bare(self)[index])

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _call_ufunc(ufunc.__name__, method, inputs, options)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        return _call_function(function, arguments, options)

    def astype(self, *_: Any, **__: Any) -> Traced:
        return Traced(expr_of(self))

    def __getattr__(self, name: str) -> Any:
        # On arrays of objects, np.sqrt(a) calls each element's .sqrt().
        if name in _UFUNCS:
            return functools.partial(_apply, name, self)
        raise AttributeError(name)


class TracedArray(np.ndarray[Any, np.dtype[np.object_]]):
    """Stands for a vector or a matrix. NumPy indexes and reshapes it, and we do its arithmetic."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _call_ufunc(ufunc.__name__, method, inputs, options)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        return _call_function(function, arguments, options)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, Traced | TracedArray):
            raise TypeError(_MASKS)
        return _wrapped(_bare(self)[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        _bare(self)[index] = _bare(value)

    def astype(self, *_: Any, **__: Any) -> Any:
        return _map(lambda x: Traced(expr_of(x)), self)


def _bare(value: Any) -> Any:
    """With plain arrays of objects in place of ours, so that NumPy's own code takes them."""
    if isinstance(value, list | tuple):
        return type(value)(map(_bare, value))
    return np.asarray(value, dtype=object) if isinstance(value, Traced | TracedArray) else value


def _wrapped(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_wrapped, value))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return value.view(TracedArray) if value.ndim else value.item()
    return value


def _map(function: Callable[..., Any], *operands: Any) -> Any:
    """Calls a function of single numbers on each lane of the broadcast operands."""
    if not any(isinstance(x, np.ndarray | list | tuple) for x in operands):
        return function(*operands)
    arrays = [np.asarray(x, dtype=object) for x in operands]
    return _wrapped(np.frompyfunc(function, len(arrays), 1)(*arrays))


def expr_of(value: Any) -> custom.Expr:
    """A number or a traced value as a graph. A condition counts as 0 or 1."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Traced):
        return _where(value, 1.0, 0.0).expr if value.is_condition else value.expr
    if not isinstance(value, numbers.Real | np.bool_):
        raise TypeError(f"a model works on single numbers, not on {type(value).__name__}")
    return custom.Expr(float(value))


def _op(name: str) -> Callable[..., Any]:
    def record(*operands: Any) -> Traced:
        if next(_operations_left.get(), None) is None:
            raise OverflowError("the function is too long to trace")
        return Traced(custom.operation(name, list(map(expr_of, operands))), name.startswith("less"))

    return record


_less, _less_equal, _abs = _op("less"), _op("less_equal"), _op("abs")
_min, _max, _floor = _op("min"), _op("max"), _op("floor")
_exp, _log, _sqrt, _sin, _cos = map(_op, ("exp", "log", "sqrt", "sin", "cos"))


def _where(condition: Any, if_true: Any, if_false: Any) -> Traced:
    if not (isinstance(condition, Traced) and condition.is_condition):
        condition = _less(0.0, _abs(condition))
    return Traced(custom.operation("select", [condition.expr, expr_of(if_true), expr_of(if_false)]))


def _power(base: Any, exponent: Any) -> Any:
    """As a shader author would write it: whole powers as products, and halves as roots."""
    if isinstance(exponent, Traced):
        if isinstance(base, Traced):
            return _op("pow")(base, exponent)
        return _op("exp2")(_op("multiply")(exponent, math.log2(base)))
    if exponent == -0.5:
        return _op("inverse_sqrt")(base)
    if abs(exponent) > 32 and exponent % 1 == 0:
        # A shader's pow takes no negative base.
        size = _op("pow")(_abs(base), exponent)
        return _where(base < 0, -size, size) if exponent % 2 else size
    if abs(exponent) > 32 or (2 * exponent) % 1:
        return _op("pow")(base, exponent)
    if exponent < 0:
        return 1.0 / _power(base, -exponent)
    if exponent % 1:
        return _power(base, exponent - 0.5) * _sqrt(base)
    if exponent < 2:
        return base if exponent else 1.0
    root = _power(base, exponent // 2)
    return root * root * (base if exponent % 2 else 1.0)


def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    if not isinstance(a_min, Traced) and not isinstance(a_max, Traced) and (a_min, a_max) == (0, 1):
        return _op("saturate")(a)
    a = a if a_min is None else _max(a, a_min)
    return a if a_max is None else _min(a, a_max)


def _composed(name: str) -> Callable[[Any], Traced]:
    return lambda x: Traced(custom.composed(name, expr_of(x)))


_UFUNCS: dict[str, Callable[..., Any]] = {
    **{n: _op(n) for n in ("add", "subtract", "multiply", "divide", "less", "less_equal")},
    **{n: _op(n) for n in ("sqrt", "exp", "exp2", "log", "log2", "sin", "cos", "floor")},
    **{"minimum": _min, "fmin": _min, "maximum": _max, "fmax": _max},
    **{"absolute": _abs, "fabs": _abs, "negative": _op("negate"), "positive": lambda x: x},
    **{"arccos": _op("acos"), "arctan2": _op("atan2"), "power": _power, "float_power": _power},
    **{n: _composed(n) for n in custom.composed_names()},
    "clip": _clip,
    "greater": lambda a, b: _less(b, a),
    "greater_equal": lambda a, b: _less_equal(b, a),
    "equal": lambda a, b: _less_equal(_abs(a - b), 0.0),
    "not_equal": lambda a, b: _less(0.0, _abs(a - b)),
    **dict.fromkeys(("logical_and", "bitwise_and"), lambda a, b: _where(a, b, 0.0)),
    **dict.fromkeys(("logical_or", "bitwise_or"), lambda a, b: _where(a, 1.0, b)),
    **dict.fromkeys(("logical_not", "invert"), lambda a: _where(a, 0.0, 1.0)),
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1.0 / x,
    "cbrt": lambda x: np.sign(x) * abs(x) ** (1 / 3),
    "hypot": lambda a, b: _sqrt(a * a + b * b),
    "log10": lambda x: _op("log2")(x) * math.log10(2),
    "log1p": lambda x: _log(1.0 + x),
    "expm1": lambda x: _exp(x) - 1.0,
    "floor_divide": lambda a, b: _floor(a / b),
    "remainder": lambda a, b: a - b * _floor(a / b),
    "heaviside": lambda x, at_zero: _where(x < 0, 0.0, _where(x > 0, 1.0, at_zero)),
    **{"deg2rad": _composed("radians"), "rad2deg": _composed("degrees")},
}


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord not in (None, 2):
        raise TypeError("np.linalg.norm can be traced only as the Euclidean length")
    return np.sqrt(np.sum(x * x, axis=axis, keepdims=keepdims))


def _filled(like: Any, value: Any, *_: Any, **__: Any) -> Any:
    return _map(lambda _, x: Traced(expr_of(x)), like, value)


def _reduction(ufunc: str) -> Callable[..., Any]:
    return lambda a, axis=None, keepdims=False: _reduce(ufunc, a, axis=axis, keepdims=keepdims)


def _reduce(ufunc: str, values: Any, axis: Any = 0, keepdims: bool = False, **_: Any) -> Any:
    step = np.frompyfunc(_ufunc_named(ufunc), 2, 1, identity=None)
    return _wrapped(step.reduce(np.asarray(values, dtype=object), axis=axis, keepdims=keepdims))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "where": lambda *operands: _map(_where, *operands),
    "clip": lambda a, a_min=None, a_max=None, min=None, max=None: _map(
        _clip, a, a_min if min is None else min, a_max if max is None else max
    ),
    "polyval": lambda p, x: functools.reduce(lambda total, c: total * x + c, p),
    **dict.fromkeys(("zeros_like", "empty_like"), lambda like, *_, **__: _filled(like, 0.0)),
    "ones_like": lambda like, *_, **__: _filled(like, 1.0),
    "full_like": _filled,
    **dict.fromkeys(("norm", "vector_norm"), _norm),
    **dict.fromkeys(("max", "amax"), _reduction("maximum")),
    **dict.fromkeys(("min", "amin"), _reduction("minimum")),
    **{"all": _reduction("logical_and"), "any": _reduction("logical_or")},
}

#: These only move lanes about, add them or multiply them, so NumPy's own code can trace them.
_STRUCTURAL = {
    "stack", "unstack", "concatenate", "hstack", "split", "moveaxis", "swapaxes", "transpose",
    "reshape", "ravel", "squeeze", "expand_dims", "atleast_1d", "broadcast_to", "broadcast_arrays",
    "repeat", "roll", "flip", "take", "copy", "shape", "ndim",
    "sum", "prod", "mean", "dot", "inner", "outer", "cross", "einsum", "tensordot",
}  # fmt: skip


def _call_function(function: Any, arguments: Any, options: Any) -> Any:
    name = function.__name__
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*arguments, **options)
    if name not in _STRUCTURAL:
        raise TypeError(f"np.{name} cannot be traced: write it with arithmetic")
    return _wrapped(function(*_bare(arguments), **options))


def _ufunc_named(name: str) -> Callable[..., Any]:
    if name not in _UFUNCS:
        raise TypeError(f"np.{name} has no form in shader code: write it with other functions")
    return _UFUNCS[name]


def _apply(name: str, *operands: Any) -> Any:
    return _map(_ufunc_named(name), *operands)


def _call_ufunc(name: str, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    if method == "reduce":
        return _reduce(name, *inputs, **options)
    if name == "vecdot":
        return _reduce("add", _apply("multiply", *inputs), **{"axis": -1, **options})
    if name == "matmul":
        return _wrapped(np.matmul(*_bare(inputs)))
    (target,) = options.pop("out", [None])
    if method != "__call__" or options:
        raise TypeError(f"np.{name} can be traced only as a plain call")
    result = _apply(name, *inputs)
    if not isinstance(target, TracedArray):
        return result
    # An operator such as /= changes the array itself, and so every view of it.
    target[...] = result
    return target


def _add_operators() -> None:
    def method(ufunc: str, order: int = 1) -> Callable[..., Any]:
        return lambda *operands: _apply(ufunc, *operands[::order])

    binary = {"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide"}
    binary |= {"pow": "power", "floordiv": "floor_divide", "mod": "remainder"}
    binary |= {"and": "logical_and", "or": "logical_or"}
    others = {"neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert"}
    others |= {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}
    others |= {"eq": "equal", "ne": "not_equal"}
    for name, ufunc in (binary | others).items():
        setattr(Traced, f"__{name}__", method(ufunc))
    for name, ufunc in binary.items():
        setattr(Traced, f"__r{name}__", method(ufunc, -1))


_add_operators()


def inputs_named(names: Sequence[str]) -> list[Any]:
    return [Traced(custom.input(name)) for name in names]


def vector_named(name: str, lanes: int = 3) -> Any:
    """An input with its lanes on the last axis. `tape_of` takes it as that many inputs."""
    return _vector(inputs_named([f"{name}_{lane}" for lane in "xyzw"[:lanes]]))


def _vector(lanes: Sequence[Any]) -> Any:
    return _wrapped(np.array(lanes, dtype=object))


def outputs_of(result: Any) -> list[Any]:
    """A model's result as a list: it may be one value, or several."""
    is_many = isinstance(result, tuple | list) or (isinstance(result, np.ndarray) and result.ndim)
    return list(result) if is_many else [result]


def tape_of(inputs: Sequence[Any], outputs: Sequence[Any]) -> _core.Tape:
    return custom.lower(
        [lane.expr for x in inputs for lane in outputs_of(x)], [expr_of(y) for y in outputs]
    )


def traced_if_possible(function: Callable[..., Any], names: Sequence[str]) -> _core.Tape | None:
    """The function as a tape, unless it is a black box or takes thousands of operations."""
    token = _operations_left.set(itertools.repeat(1, 4000))
    try:
        inputs = inputs_named(names)
        return tape_of(inputs, outputs_of(function(*inputs)))
    except Exception:
        # Code that was not written to be traced may fail in any way.
        return None
    finally:
        _operations_left.reset(token)


def replay(tape: _core.Tape, inputs: Sequence[Any]) -> list[Any]:
    return [Traced(y) for y in custom.replay(tape, [expr_of(x) for x in inputs])]


def call_traced(formula: _core.Formula, values: Sequence[Any]) -> Any:
    """A built-in formula or a fit, inside a model. Vectors are sequences of values."""
    lanes = []
    for argument, value in zip(formula.arguments, values, strict=True):
        parts = outputs_of(value)
        if not all(isinstance(part, Traced | numbers.Real) for part in parts):
            raise TypeError(f"{argument.name} must be a real number, or a regular array of them")
        lanes += parts * argument.lanes if len(parts) == 1 else parts
    if formula.textures or not any(isinstance(lane, Traced) for lane in lanes):
        raise TypeError(f"{formula.name} takes arrays of floats here, not of objects")
    results = iter(replay(formula.tape, lanes))
    fields = {
        name: next(results) if count == 1 else _vector([next(results) for _ in range(count)])
        for name, count in formula.results
    }
    return fields[""] if "" in fields else types.SimpleNamespace(**fields)
