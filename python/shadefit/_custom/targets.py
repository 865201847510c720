"""The forms that a target may take, and the problem that they make."""

import contextlib
import functools
import inspect
import itertools
import numbers
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Columns
from .._core import custom
from .._trace import traced_if_possible

Domain = Mapping[str, tuple[float, float]]

_ENOUGH_TO_TRUST = 16


def _formula_in_order(formula: _core.Formula, names: Sequence[str]) -> Callable[..., Any]:
    """The fields of a struct, such as a shader's `out` parameters, become separate results."""
    own = [parameter.name for parameter in formula.parameters]
    is_named = set(names) <= set(own)
    if not is_named and any(n in own and own.index(n) != i for i, n in enumerate(names)):
        raise ValueError(
            f"{formula.name} takes ({', '.join(own)}), but was given ({', '.join(names)}): use "
            "its own names, or its own order"
        )

    def call(*values: Any) -> Any:
        result = formula(**dict(zip(names, values, strict=True))) if is_named else formula(*values)
        if not isinstance(result, SimpleNamespace):
            return result
        fields = [(getattr(result, name), lanes) for name, lanes in formula.results]
        return [x[..., i] if lanes > 1 else x for x, lanes in fields for i in range(lanes)]

    return call


def positional(function: Callable[..., Any], names: Sequence[str]) -> Callable[..., Any]:
    """Takes values in the order of `names`, and passes them by name if the function has them all."""
    if isinstance(function, _core.Formula):
        return _formula_in_order(function, names)
    try:
        signature = inspect.signature(function)
        named = set(names) <= set(signature.parameters) and signature.bind(**dict.fromkeys(names))
    except (TypeError, ValueError):
        named = False
    return (
        (lambda *values: function(**dict(zip(names, values, strict=True)))) if named else function
    )


def with_nan_for_masks(values: Any) -> Any:
    return np.ma.filled(values * 1.0, np.nan) if np.ma.is_masked(values) else np.asarray(values)


def _as_columns(result: Any, count: int, what: str) -> Columns:
    is_many = isinstance(result, tuple | list)
    arrays = [with_nan_for_masks(part) for part in (result if is_many else [result])]
    if len(arrays) == 1 and arrays[0].ndim == 2:
        arrays = list(arrays[0].T if len(arrays[0]) == count else arrays[0])
    if any(a.shape not in ((), (count,)) or a.dtype.kind not in "fiub" for a in arrays):
        raise ValueError(
            f"the {what} must give one real number per point, or a tuple of them; for {count} "
            f"points it gave {', '.join(f'{a.dtype} {a.shape}' for a in arrays)}"
        )
    return [np.broadcast_to(array, count).astype(np.float64) for array in arrays]


def _is_elementwise(together: Columns, alone: Columns, row: int) -> bool:
    """From a function's values on many points, and on one of them alone. NaN is reported later."""
    varies = any(np.ptp(column) != 0 for column in together)
    return varies and not any(
        abs(column[row] - one[0]) > 1e-5 * np.abs(column).max()
        for column, one in zip(together, alone, strict=True)
    )


def on_columns(
    function: Callable[..., Any], names: Sequence[str], what: str = "target"
) -> Callable[[Columns], Columns]:
    """A Python function as a C++ target. One that is not elementwise is called point by point."""
    call, is_trusted = positional(function, names), False

    def at_once(columns: Columns) -> Columns:
        return _as_columns(call(*(column.copy() for column in columns)), len(columns[0]), what)

    def at_point(row: list[float]) -> Any:
        try:
            result = call(*row)
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            # It needs arrays, or NumPy's way with a division by zero.
            with contextlib.suppress(TypeError, ValueError):
                return np.concatenate(at_once([np.array([x]) for x in row]))
            raise
        return np.ravel(result) if np.ndim(result) else result

    def target(columns: Columns) -> Columns:
        nonlocal is_trusted
        count = len(columns[0])
        # A NaN is reported with its place, which says more than NumPy's warning.
        with np.errstate(all="ignore"):
            with contextlib.suppress(TypeError, ValueError, IndexError):
                together, row = at_once(columns), count // 3
                # With as many points as outputs, a square result may be either way round.
                if is_trusted and (count != len(together) or count == 1):
                    return together
                # A sum or a norm that was written for one point runs over all of them, unnoticed.
                alone = at_once([column[row : row + 1] for column in columns])
                if _is_elementwise(together, alone, row):
                    is_trusted = count > _ENOUGH_TO_TRUST
                    return together
            result = np.array([at_point(row) for row in np.transpose(columns).tolist()])
        return _as_columns(result, count, what)

    return target


def _ranges(domain: Domain) -> dict[str, tuple[float, float]]:
    if not isinstance(domain, Mapping):
        raise ValueError(f'the domain is {domain!r}: name each input, as in {{"x": (0, 1)}}')
    if not domain:
        raise ValueError('the domain is empty: name each input and its range, as in {"x": (0, 1)}')
    if len(domain) > 4:
        raise ValueError(f"the domain has {len(domain)} inputs, but may have at most 4")
    for name, ends in domain.items():
        if np.shape(ends) != (2,) or not (np.isfinite(ends).all() and ends[0] < ends[1]):
            raise ValueError(f"the domain of {name} is {ends}: give finite (low, high), low first")
    return {name: (float(low), float(high)) for name, (low, high) in domain.items()}


def _array_as_columns(data: Any, domain: Domain | None) -> Any:
    """Values on an even grid over the domain, or else rows."""
    if not domain or data.ndim - len(domain) not in (0, 1):
        return tuple(data.T) if data.ndim == 2 and not domain else data
    ranges = list(_ranges(domain).values())
    if data.ndim == 2 and len(ranges) < data.shape[1] <= 8 and data.dtype.kind in "fiu":
        spans = np.transpose([data.min(axis=0), data.max(axis=0)])[: len(ranges)]
        if np.allclose(spans, ranges):
            raise ValueError(
                "the target may be rows of inputs and outputs, or values on a grid: pass a tuple "
                "of input and output arrays, which for rows is tuple(target.T)"
            )
    axes = (np.linspace(*ends, size) for ends, size in zip(ranges, data.shape, strict=False))
    return (*np.meshgrid(*axes, indexing="ij"), data)


def _numbers(name: str, column: Any) -> Any:
    if not np.iscomplexobj(column):
        with contextlib.suppress(TypeError, ValueError):
            return np.ma.ravel(np.ma.array(column, float))
    raise ValueError(f"the column {name} must hold real numbers only")


def _named_columns(data: Any, domain: Domain | None) -> dict[str, Any]:
    if isinstance(data, str | os.PathLike):
        from ..io.tables import read_table

        return dict(read_table(data))
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        return {str(name): data[name] for name in getattr(data, "columns", data)}
    if isinstance(data, list) and all(isinstance(item, tuple | numbers.Real) for item in data):
        data = np.array(data)
    if isinstance(data, np.ndarray):
        if data.dtype.names:
            return {name: data[name] for name in data.dtype.names}
        data = _array_as_columns(data, domain)
    if not isinstance(data, tuple | list) or len(data) <= len(domain or [None]):
        raise ValueError(
            "the target must be a function, a table, a tuple of input and output arrays, or an "
            "array of values on an even grid over the domain"
        )
    names = list(domain or ("xyzw" if len(data) <= 5 else range(len(data)))[: len(data) - 1])
    outputs = [
        column
        for values in map(np.asanyarray, data[len(names) :])
        for column in (
            values.reshape(-1, values.shape[-1]).T if values.ndim > np.ndim(data[0]) else [values]
        )
    ]
    return dict(zip(map(str, names), data, strict=False)) | {
        f"output {index}": column for index, column in enumerate(outputs)
    }


@dataclass
class Target:
    """A function over a domain, or rows within one."""

    domain: dict[str, tuple[float, float]]
    function: Callable[[Columns], Columns] | None = None
    x: Columns | None = None
    y: Columns | None = None
    #: Which of the rows that were given are unmasked, and lie in the domain.
    kept: Any = None
    #: The function as it was given, with its inputs in the domain's order.
    given: Callable[..., Any] | None = None

    @staticmethod
    def of(target: Any, domain: Domain | None) -> "Target":
        if callable(target):
            ranges = _ranges(domain or getattr(target, "domain", {}))
            names = list(ranges)
            return Target(ranges, on_columns(target, names), given=positional(target, names))
        table = {n: _numbers(n, c) for n, c in _named_columns(target, domain).items()}
        if len(table) < 2:
            raise ValueError("the table needs a column of inputs and a column of outputs")
        if len({len(column) for column in table.values()}) > 1:
            raise ValueError("the target's columns differ in length")
        kept = ~np.any([np.ma.getmaskarray(column) for column in table.values()], axis=0)
        table = {name: column.data for name, column in table.items()}
        for name, column in table.items():
            for row in np.flatnonzero(kept & ~np.isfinite(column)):
                raise ValueError(f"{name} is {column[row]} in row {row}: remove or mend that row")
        if kept.sum() < 2:
            raise ValueError("the table has fewer than two rows")
        if domain is None:
            domain = {
                n: (float(table[n][kept].min()), float(table[n][kept].max()))
                for n in list(table)[:-1]
            }
        ranges = _ranges(domain)
        if not set(ranges) < set(table):
            raise ValueError(
                f"the table needs the columns {', '.join(ranges)} and one more for the output, but "
                f"has {', '.join(table)}"
            )
        kept &= np.all([(table[n] >= a) & (table[n] <= b) for n, (a, b) in ranges.items()], axis=0)
        if kept.sum() < 2:
            raise ValueError("fewer than two rows of the table lie in the domain")
        outputs = [column[kept] for name, column in table.items() if name not in ranges]
        return Target(ranges, None, [table[name][kept] for name in ranges], outputs, kept)

    @functools.cached_property
    def tape(self) -> _core.Tape | None:
        """The function's own steps, if it can be traced, and gives the same values when it is."""
        tape = self.given and traced_if_possible(self.given, list(self.domain))
        if not tape or not self.function:
            return None
        points = [
            np.random.default_rng(i).uniform(*e, 12) for i, e in enumerate(self.domain.values())
        ]
        values, traced = np.array(self.function(points)), np.array(custom.evaluate(tape, points))
        is_same = values.shape == traced.shape and np.allclose(
            traced, values, rtol=1e-9, atol=1e-12 * np.nan_to_num(np.abs(values)).max()
        )
        return tape if is_same else None

    def output_count(self) -> int:
        middle = [np.mean(ends, keepdims=True) for ends in self.domain.values()]
        return len(self.function(middle) if self.function else self.y or [])

    def interpolated(self) -> Callable[[Columns], Columns]:
        """The function, or a table's rows joined by straight lines. They must fill a grid."""
        if self.function or not self.x or not self.y:
            assert self.function
            return self.function
        axes, places = zip(*(np.unique(x, return_inverse=True) for x in self.x), strict=True)
        shape = tuple(map(len, axes))
        if np.prod(shape, dtype=float) != len(self.x[0]) or np.any(
            np.bincount(np.ravel_multi_index(places, shape)) != 1
        ):
            raise ValueError("a LUT needs a table with one row for each combination of its inputs")
        grid = np.empty((*shape, len(self.y)))
        grid[places] = np.transpose(self.y)

        def target(columns: Columns) -> Columns:
            at = [np.interp(x, a, np.arange(len(a))) for x, a in zip(columns, axes, strict=True)]
            first = np.minimum(np.transpose(at).astype(int), np.subtract(shape, 2))
            share = np.transpose(at) - first
            total = sum(
                np.where(corner, share, 1 - share).prod(axis=1)[:, None]
                * grid[tuple((first + corner).T)]
                for corner in itertools.product((0, 1), repeat=len(shape))
            )
            return list(np.transpose(total))

        return target
