"""shadefit.tabulate"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._core import custom
from .._lut import TEXELS, Lut
from .targets import Domain, Target


def _in_enough_digits(table: Lut) -> Lut:
    """Half floats flatten values that vary little about a large offset."""
    channels = table.data.reshape(-1, table._core.channels)
    low, high = channels.min(axis=0), channels.max(axis=0)
    # They round by up to 2^-11 of the value, and that may be 2^-7 of the span.
    is_flattened = (high > low) & (np.maximum(high, -low) > 16 * (high - low))
    return table.with_texel("float32") if is_flattened.any() else table


def tabulate(
    target: Any,
    domain: Domain | None = None,
    max_error: float | None = None,
    *,
    size: int | Sequence[int] | None = None,
    name: str = "table",
) -> Lut:
    """The LUT of fewest bytes within `max_error`, with its own warped axes and texel format.

    Give `size` instead for even axes of that many texels. The target and the domain, of 1 to 3
    inputs, are as in `fit`; a table's rows must fill a grid, and are joined by straight lines.
    """
    if (max_error is None) == (size is None):
        raise ValueError("give either max_error or size")
    data = Target.of(target, domain)
    sizes = np.ravel(32 if size is None else size).tolist()
    sizes *= len(data.domain) if len(sizes) == 1 else 1
    if len(sizes) != len(data.domain) or not all(type(n) is int and n > 0 for n in sizes):
        raise ValueError(f"size is {size}, but needs a positive whole number for each input")
    axes = [
        _core.Axis(x, low, high, texels, 1.0, 0.0, _core.Axis.Layout.ends)
        for (x, (low, high)), texels in zip(data.domain.items(), sizes, strict=True)
    ]
    for axis, rows in zip(axes, data.x or [], strict=False):
        axis.marks = np.unique(rows)
    if len(axes) <= 3 and math.prod(sizes) <= custom.MAX_TEXELS and data.tape:
        # Without a goal, a feature matters once it would show in a half.
        at_ends = custom.evaluate(data.tape, list(np.array(list(data.domain.values()))))
        size_of_target = np.nan_to_num(np.abs(at_ends), posinf=0).max() or 1
        axes = custom.with_features_marked(
            axes, data.tape, (max_error or 1e-3 * size_of_target) / 4
        )
    about = _core.About(f"The table {name}.", _core.Provenance.ours, "tabulated")
    if max_error is None:
        return _in_enough_digits(Lut(custom.tabulate(name, about, axes, data.interpolated())))
    table, texel = custom.smallest_table(name, about, axes, data.interpolated(), max_error)
    return Lut(table, list(TEXELS)[texel])
