"""Arguments on their way into C++."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Columns = list[NDArray[np.float64]]
Option = TypeVar("Option")

#: A target copies its columns, which is cheap while they stay in the cache.
_BLOCK_ROWS = 1 << 16


def choose(name: str, value: str, options: Mapping[str, Option]) -> Option:
    """The option called `value`, or a ValueError that lists them."""
    if value not in options:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(options)}")
    return options[value]


def unmasked(name: str, values: ArrayLike) -> NDArray[Any]:
    """As np.asarray, which would quietly use the values under a mask."""
    if type(values) not in (np.ndarray, float) and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values: fill them, or leave them out")
    return np.asarray(values)


def scalar_map(values: Any) -> Any:
    """An image of one channel as (height, width), or it would broadcast into a cube."""
    is_image = isinstance(values, np.ndarray) and values.shape[2:] == (1,)
    return values[..., 0] if is_image and min(values.shape[:2]) > 1 else values


def call_target(target: Callable[[Columns], Columns], **arguments: ArrayLike) -> Floats:
    """Call a C++ target like a ufunc. Several outputs lie along a last axis."""
    arrays = {name: unmasked(name, value) for name, value in arguments.items()}
    for name, array in arrays.items():
        if array.dtype.kind not in "fiub":
            raise TypeError(f"{name} must be a real number, or a regular array of them")
    try:
        shape = np.broadcast(*arrays.values()).shape
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise ValueError(f"the shapes do not broadcast: {shapes}") from None
    typed = [v.dtype for v in arguments.values() if isinstance(v, np.ndarray | np.generic)]
    narrow = bool(typed) and np.result_type(*typed) in (np.float16, np.float32)
    columns = [
        (a if a.shape == shape else np.broadcast_to(a, shape)).reshape(-1) for a in arrays.values()
    ]
    result: Any = None
    for start in range(0, max(len(columns[0]), 1), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        outputs = target([column[rows] for column in columns])
        if result is None:
            result = np.empty((len(columns[0]), len(outputs)), np.float32 if narrow else np.float64)
        for index, output in enumerate(outputs):
            result[rows, index] = output
    values: Floats = result.reshape(shape if len(outputs) == 1 else (*shape, len(outputs)))[()]
    return values
