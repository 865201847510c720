"""The forms that a target may take, and the problem that they make."""

import inspect
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._arrays import Columns
from .._core import custom

Domain = Mapping[str, tuple[float, float]]
#: Points with the values there. A point is a number, or a tuple in the domain's order.
ExactPoints = Mapping[Any, ArrayLike]


def call_by_name(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    """By keyword if the function has these very names, so that their order cannot mislead."""
    try:
        signature = inspect.signature(function)
        named = set(values) <= set(signature.parameters) and bool(signature.bind(**values))
    except (TypeError, ValueError):
        named = False
    return function(**values) if named else function(*values.values())


def _as_columns(result: Any, count: int, what: str) -> Columns:
    is_many = isinstance(result, tuple | list)
    arrays = [np.asarray(part) for part in (result if is_many else [result])]
    if len(arrays) == 1 and arrays[0].ndim == 2:
        arrays = list(arrays[0].T if len(arrays[0]) == count else arrays[0])
    if any(a.shape not in ((), (count,)) or a.dtype.kind not in "fiub" for a in arrays):
        raise ValueError(
            f"the {what} must give one real number per point, or a tuple of them; for {count} "
            f"points it gave {', '.join(f'{a.dtype} {a.shape}' for a in arrays)}"
        )
    return [np.broadcast_to(array, count).astype(np.float64) for array in arrays]


def on_columns(
    function: Callable[..., Any], names: Sequence[str], what: str = "target"
) -> Callable[[Columns], Columns]:
    """A Python function as a C++ target. One that cannot take arrays is called point by point."""

    def target(columns: Columns) -> Columns:
        def call(*values: Any) -> Any:
            return call_by_name(function, dict(zip(names, values, strict=True)))

        # A NaN is reported with its place, which says more than NumPy's warning.
        with np.errstate(all="ignore"):
            try:
                result = call(*(column.copy() for column in columns))
            except (TypeError, ValueError):
                result = np.array([call(*row) for row in np.transpose(columns).tolist()])
        return _as_columns(result, len(columns[0]), what)

    return target


def _ranges(domain: Domain) -> dict[str, tuple[float, float]]:
    if not domain:
        raise ValueError('the domain is empty: name each input and its range, as in {"x": (0, 1)}')
    if len(domain) > 4:
        raise ValueError(f"the domain has {len(domain)} inputs, but may have at most 4")
    for name, ends in domain.items():
        if np.shape(ends) != (2,) or not (np.isfinite(ends).all() and ends[0] < ends[1]):
            raise ValueError(f"the domain of {name} is {ends}: give finite (low, high), low first")
    return {name: (float(low), float(high)) for name, (low, high) in domain.items()}


def _named_columns(data: Any, domain: Domain | None) -> dict[str, Any]:
    if isinstance(data, str | os.PathLike):
        from ..io.tables import read_table

        return dict(read_table(data))
    if hasattr(data, "keys"):
        return {str(name): data[name] for name in data.keys()}  # noqa: SIM118 (data frames too)
    if isinstance(data, np.ndarray) and domain and data.ndim - len(domain) in (0, 1):
        ranges = _ranges(domain).values()
        axes = (np.linspace(*ends, size) for ends, size in zip(ranges, data.shape, strict=False))
        grid = np.meshgrid(*axes, indexing="ij")
        data = (*grid, data)
    if not isinstance(data, tuple | list) or len(data) <= len(domain or [None]):
        raise ValueError(
            "the target must be a function, a table, a tuple of input and output arrays, or an "
            "array of values on an even grid over the domain"
        )
    names = list(domain or ("xyzw" if len(data) <= 5 else range(len(data)))[: len(data) - 1])
    outputs = [
        column
        for values in map(np.asarray, data[len(names) :])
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
    #: Which of the rows that were given lie in the domain.
    kept: Any = None

    @staticmethod
    def of(target: Any, domain: Domain | None) -> "Target":
        if callable(target):
            ranges = _ranges(domain or {})
            return Target(ranges, on_columns(target, list(ranges)))
        table = {n: np.ravel(c).astype(float) for n, c in _named_columns(target, domain).items()}
        if len(table) < 2:
            raise ValueError("the table needs a column of inputs and a column of outputs")
        if len({len(column) for column in table.values()}) > 1:
            raise ValueError("the target's columns differ in length")
        for name, column in table.items():
            if not np.isfinite(column).all():
                row = np.flatnonzero(~np.isfinite(column))[0]
                raise ValueError(f"{name} is {column[row]} in row {row}: remove or mend that row")
        if domain is None:
            domain = {name: (table[name].min(), table[name].max()) for name in list(table)[:-1]}
        ranges = _ranges(domain)
        if not set(ranges) < set(table):
            raise ValueError(
                f"the table needs the columns {', '.join(ranges)} and one more for the output, but "
                f"has {', '.join(table)}"
            )
        kept = np.all([(table[n] >= a) & (table[n] <= b) for n, (a, b) in ranges.items()], axis=0)
        if kept.sum() < 2:
            raise ValueError("fewer than two rows of the table lie in the domain")
        outputs = [column[kept] for name, column in table.items() if name not in ranges]
        return Target(ranges, None, [table[name][kept] for name in ranges], outputs, kept)

    def output_count(self) -> int:
        middle = [np.array([np.mean(ends)] * 5) for ends in self.domain.values()]
        return len(self.function(middle) if self.function else self.y or [])

    def interpolated(self) -> Callable[[Columns], Columns]:
        """The function, or a table's rows joined by straight lines. They must fill a grid."""
        if self.function or not self.x or not self.y:
            assert self.function
            return self.function
        axes, places = zip(*(np.unique(x, return_inverse=True) for x in self.x), strict=True)
        shape = tuple(map(len, axes))
        if np.prod(shape, dtype=float) != len(self.x[0]) or len(
            set(zip(*places, strict=True))
        ) != len(self.x[0]):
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

    def problem(
        self, name: str, source: str, relative: bool, weights: Any, exact: ExactPoints | None
    ) -> custom.Problem:
        weight = on_columns(weights, list(self.domain), "weight") if callable(weights) else None
        if weights is not None and weight is None:
            if self.kept is None or np.size(weights) != len(self.kept):
                raise ValueError("weights must be a function of the inputs, or one per table row")
            weight = lambda _: [np.ravel(weights)[self.kept]]  # noqa: E731
        return custom.Problem(
            name,
            _core.About(f"An approximation of {name}.", _core.Provenance.ours, source),
            [_core.Variable(x, _core.Range(*ends)) for x, ends in self.domain.items()],
            self.function,
            _core.Table(self.x, self.y) if self.x and self.y else None,
            weight,
            relative,
            [custom.Pin(np.ravel(at), np.ravel(values)) for at, values in (exact or {}).items()],
        )
