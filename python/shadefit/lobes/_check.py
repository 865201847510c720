"""What `Lobe.check` found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Fault:
    """One kind of fault. It is false if no point had it."""

    #: l, v and each parameter, at every point that was tried.
    points: dict[str, Floats] = field(repr=False)
    #: How bad each point is, or 0.
    sizes: Floats = field(repr=False)

    @property
    def worst(self) -> float:
        return float(self.sizes.max())

    @property
    def share(self) -> float:
        """Of the points that were tried."""
        return float(np.mean(self.sizes > 0))

    @property
    def where(self) -> dict[str, Any] | None:
        """The lobe's arguments at the worst point."""
        row = self.sizes.argmax()
        return (
            {name: values[row].tolist() for name, values in self.points.items()} if self else None
        )

    def __bool__(self) -> bool:
        return self.worst > 0

    def __repr__(self) -> str:
        if self.where is None:
            return "none"
        place = ", ".join(f"{name} = {np.round(x, 4).tolist()}" for name, x in self.where.items())
        return f"at {self.share:.2%} of the points, and up to {self.worst:.3g} at {place}"


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    name: str
    #: How far the albedo is above 1.
    energy_gain: Fault
    #: |f(l, v) - f(v, l)|, relative to the larger.
    non_reciprocity: Fault
    #: How far the lobe is below 0.
    negative_values: Fault
    #: 1 where the lobe is NaN or infinite.
    nans: Fault

    @staticmethod
    def of(name: str, parameters: Sequence[str], found: Sequence[tuple[Any, Any]]) -> Check:
        def fault(x: Any, sizes: Any) -> Fault:
            directions = {"l": np.stack(x[:3], axis=-1), "v": np.stack(x[3:6], axis=-1)}
            return Fault(directions | dict(zip(parameters, x[6:], strict=True)), sizes)

        return Check(name, *(fault(*each) for each in found))

    @property
    def faults(self) -> dict[str, Fault]:
        return {kind.name: getattr(self, kind.name) for kind in fields(self)[1:]}

    @property
    def ok(self) -> bool:
        return not any(self.faults.values())

    def __repr__(self) -> str:
        lines = (f"  {kind.replace('_', ' ')}: {fault}" for kind, fault in self.faults.items())
        return "\n".join([f"{self.name}:", *lines])

    def plot(self) -> Figure:
        """Where each kind of fault lies."""
        from .plot import plot_faults

        return plot_faults({kind: (f.points, f.sizes) for kind, f in self.faults.items()})

    def _repr_png_(self) -> bytes:
        from ..plot.figures import png_of

        return png_of(self.plot())
