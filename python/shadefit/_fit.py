"""The result of fitting."""

from __future__ import annotations

import functools
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike


class Fit:
    """A formula with fitted constants. Call it on arrays, in the order of its domain.

    Its errors are those of the emitted code in its own precision, with or without fused
    multiply-adds. They were measured on points, or rows of a table, that the fit did not see.
    """

    def __init__(self, core: _core.Fit) -> None:
        self._core = core
        self._cheaper: list[Fit] = []

    @functools.cached_property
    def formula(self) -> _core.Formula:
        """The fit as a shader function."""
        return self._core.formula()

    def __call__(self, *inputs: ArrayLike, **named: ArrayLike) -> Any:
        return self.formula(*inputs, **named)

    @property
    def name(self) -> str:
        return self._core.name

    @property
    def domain(self) -> dict[str, tuple[float, float]]:
        """Each input's (low, high), in the order of the arguments."""
        return {x.name: (x.range.low, x.range.high) for x in self._core.inputs}

    @property
    def params(self) -> dict[str, float]:
        """The fitted constants, by name."""
        return dict(zip(self._core.parameter_names, self._core.constants.tolist(), strict=True))

    @property
    def form(self) -> str:
        """The model as HLSL statements, with the parameters by name."""
        return self._core.form()

    @property
    def max_error(self) -> float:
        """The largest error that was measured anywhere in the domain."""
        return self._core.max_error

    @property
    def rms_error(self) -> float:
        """The root of the mean squared error over the domain."""
        return self._core.rms_error

    @property
    def proven_error(self) -> float | None:
        """A bound on the error anywhere in the domain, on any GPU that meets Vulkan's limits.

        It is None for a table, for a target that cannot be traced, and for one that cannot be
        bounded, such as sin(x) / x at 0.
        """
        return self._core.proven_error

    @property
    def held_out_error(self) -> float | None:
        """For a table: the max error on rows that were left out. `max_error` includes it.

        It is None where there are a hundred rows for each constant, since no row then sways the fit.
        """
        return self._core.held_out_error

    @property
    def precision(self) -> str:
        """What the emitted code computes in: "float" or "half"."""
        return self._core.precision.name

    @property
    def relative(self) -> bool:
        """Whether the errors are divided by the target."""
        return self._core.relative

    @property
    def ops(self) -> int:
        """An estimate of the cost, not GPU cycles: docs/architecture.md defines an op.

        Clamping the inputs is not counted. It is free on [0, 1], and otherwise takes two ops each.
        """
        return self.formula.cost.ops

    @property
    def transcendentals(self) -> int:
        """How many of the ops are transcendental."""
        return self.formula.cost.transcendentals

    @property
    def front(self) -> list[Fit]:
        """After a search: the best formula at each cost, ending with this one."""
        return [*self._cheaper, self]

    @property
    def float32_error(self) -> float:
        """`max_error`, for a fit that was made for float32."""
        return self._core.rounded_error(_core.Precision.float)

    @property
    def half_error(self) -> float:
        """The max error in half precision; infinite if that overflows.

        For a fit that was made for float32, it is an estimate from the plotted points.
        """
        return self._core.rounded_error(_core.Precision.half)

    def renamed(self, name: str) -> Fit:
        """The same fit, emitted under another name."""
        return Fit(self._core.renamed(name))

    def emit(self, language: str, prefix: str = "sf_", *, clamp: bool = True) -> str:
        """A header in "hlsl", "glsl", "wgsl", "msl" or "cpp".

        The function clamps its inputs to the domain. With `clamp=False` that is the caller's job.
        """
        return (self.formula if clamp else self._core.formula(False)).emit(language, prefix)

    def plot(self, rival: Fit | None = None) -> Figure:
        """The target, the fit and the error of each output, beside those of a rival."""
        from .plot.results import plot_fit

        x, target = self._core.preview.x, np.transpose(self._core.preview.y)
        title = f"{self.name}: {self._core.error_text()}; {self.ops} ops"
        fitted = np.reshape(self(*x), target.shape)
        versions = {"fit": fitted}
        if rival:
            inside = [np.clip(c, *ends) for c, ends in zip(x, rival.domain.values(), strict=True)]
            versions["rival"] = np.transpose(_core.custom.evaluate(rival._core.code(), inside))
        return plot_fit(x, target, versions, list(self.domain), self.relative, title)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that `Fit.load` opens, in this and every later version."""
        from .io.files import write_file
        from .io.saved_fit import encode

        write_file(path, encode(self._core))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Fit:
        from .io.files import reading
        from .io.saved_fit import decode

        with reading(path) as file:
            return Fit(decode(file.read_bytes()))

    def __getstate__(self) -> tuple[bytes, list[Fit]]:
        from .io.saved_fit import encode

        return encode(self._core), self._cheaper

    def __setstate__(self, state: tuple[bytes, list[Fit]]) -> None:
        from .io.saved_fit import decode

        self._core, self._cheaper = decode(state[0]), state[1]

    def __repr__(self) -> str:
        inputs = ", ".join(self.domain)
        return f"<Fit {self.name}({inputs}): {self._core.error_text()}; {self.ops} ops>"

    def _repr_png_(self) -> bytes:
        from .plot.figures import png_of

        return png_of(self.plot())
