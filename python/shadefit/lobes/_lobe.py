"""Any BRDF, and what can be computed from it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._arrays import call_target, choose
from .._core import lobes as _lobes
from .._core import ltc as _ltc
from .._lut import Lut
from .._trace import inputs_named, replay, tape_of
from ._check import Check
from ._textured import Compensation, Ltc, turn_by
from ._tracing import Ranges, lobe_tape, restored, state_of, variables_of, weight_tape


class Lobe:
    """A BRDF f(l, v, *parameters) in tangent space, without the cosine. z is the normal.

    f: a Formula, or a NumPy function with vectors on the last axis. It returns one value, or RGB.
    parameters: the range of each argument that varies, in the order that the methods take them.
    fixed: the value of each other argument, such as a colour or the normal.

    The integrals broadcast, and are right to 1e-4. RGB adds a last axis. With `return_error` they
    also return an estimate of their error.
    """

    def __init__(
        self,
        f: Callable[..., Any],
        parameters: Ranges | None = None,
        fixed: Mapping[str, ArrayLike] | None = None,
        name: str | None = None,
    ) -> None:
        variables = variables_of(parameters or {})
        own = str(getattr(f, "name", None) or getattr(f, "__name__", ""))
        tape = lobe_tape(f, [variable.name for variable in variables], fixed or {})
        self._core = _lobes.Lobe(name or (own if own.isidentifier() else "lobe"), variables, tape)

    @staticmethod
    def _of(core: _lobes.Lobe) -> Lobe:
        lobe = Lobe.__new__(Lobe)
        lobe._core = core
        return lobe

    @property
    def name(self) -> str:
        return self._core.name

    @property
    def parameters(self) -> dict[str, tuple[float, float]]:
        return {p.name: (p.range.low, p.range.high) for p in self._core.parameters}

    @property
    def is_isotropic(self) -> bool:
        """Whether the view's azimuth makes no difference."""
        return self._core.is_isotropic

    @functools.cached_property
    def formula(self) -> _core.Formula:
        """The shader function of (l, v, *parameters), which is 0 below the horizon."""
        return self._core.formula()

    def __call__(self, *arguments: ArrayLike, **named: ArrayLike) -> Any:
        return self.formula(*arguments, **named)

    def within(self, name: str | None = None, **changes: float | Sequence[float]) -> Lobe:
        """The lobe with some parameters given another (low, high), or fixed at one value."""
        for key in changes:
            choose("the parameter", key, self.parameters)
        ranges: dict[str, Any] = {**self.parameters, **changes}
        free = {key: ends for key, ends in ranges.items() if np.ndim(ends)}
        lanes = inputs_named(["lane"] * 6)
        numbers = dict(zip(free, inputs_named(list(free)), strict=True))
        values = replay(self._core.tape, [*lanes, *(ranges | numbers).values()])
        tape = tape_of([*lanes, *numbers.values()], values)
        return Lobe._of(_lobes.Lobe(name or self.name, variables_of(free), tape))

    def _named(self, values: Sequence[ArrayLike], named: Mapping[str, ArrayLike]) -> dict[str, Any]:
        names = list(self.parameters)
        if len(values) > len(names) or set(named) != set(names[len(values) :]):
            raise TypeError(f"{self.name} takes the parameters ({', '.join(names)})")
        return dict(zip(names, [*values, *(named[n] for n in names[len(values) :])], strict=True))

    def _finished(self, table: Any, is_one: bool, tolerance: float, return_error: bool) -> Any:
        """From the values of each weight and channel, followed by the error."""
        values, error = table[..., :-1], table[..., -1][()]
        limit = max(_lobes.ACCURACY, 2 * tolerance) * np.abs(values).max(axis=-1, initial=1)
        if not return_error and np.any(error > limit):
            raise ValueError(
                f"the integral of {self.name} is uncertain by {np.max(error):.2g}: it may be "
                "infinite. Pass return_error=True to take it with its error"
            )
        channels = self._core.channels
        sides = [values.shape[-1] // channels] * (not is_one) + [channels] * (channels > 1)
        values = values.reshape((*np.shape(error), *sides))[()]
        return (values, error) if return_error else values

    def _integrals(
        self,
        weights: _lobes.Weights,
        is_one: bool,
        n_dot_v: ArrayLike,
        parameters: Sequence[ArrayLike],
        /,
        *,
        azimuth: ArrayLike = 0.0,
        visibility: ArrayLike = 1.0,
        extras: Sequence[ArrayLike] = (),
        tolerance: float = _lobes.TOLERANCE,
        return_error: bool = False,
        **named: ArrayLike,
    ) -> Any:
        columns = {"n_dot_v": n_dot_v, "azimuth": azimuth, "visibility": visibility}
        columns |= self._named(parameters, named)
        columns |= {f"extras[{index}]": extra for index, extra in enumerate(extras)}
        table = call_target(lambda x: self._core.integrate(x, weights, tolerance), **columns)
        return self._finished(table, is_one, tolerance, return_error)

    def albedo(self, n_dot_v: ArrayLike, *parameters: ArrayLike, **options: Any) -> Any:
        """The directional albedo: the integral of f cos over the light's direction.

        azimuth: of the view, from the tangent. It is 0 by default.
        visibility: light comes only from the cone about the normal that has this share of the
            cosine-weighted hemisphere. It is 1 by default.
        tolerance: the estimated error at which the work stops.
        return_error: whether to return (albedo, error).
        """
        return self._integrals(_lobes.Weights(), True, n_dot_v, parameters, **options)

    def mean_albedo(
        self, *parameters: ArrayLike, return_error: bool = False, **named: ArrayLike
    ) -> Any:
        """The cosine-weighted mean of `albedo` over all views."""
        columns, tolerance = self._named(parameters, named), _lobes.TOLERANCE
        table = call_target(
            lambda x: self._core.mean_albedo(x[: len(columns)], tolerance), **columns or {"none": 0}
        )
        return self._finished(table, True, tolerance, return_error)

    def split_sum(
        self,
        n_dot_v: ArrayLike,
        *parameters: ArrayLike,
        basis: Callable[[Any], Any] | None = None,
        **options: Any,
    ) -> Any:
        """The albedo under each term of a Fresnel basis, along a new axis. Options are `albedo`'s.

        basis: a function of v.h that returns the terms. The default is Schlick's, which gives the
            (A, B) of F0 * A + B.
        """
        if basis is None:
            weights = _lobes.schlick_weights()
        else:
            tape = weight_tape(lambda light, view: basis(0.5 * np.linalg.norm(light + view)), 0)
            weights = _lobes.Weights(tape, True)
        return self._integrals(weights, False, n_dot_v, parameters, **options)

    def zonal_harmonics(
        self,
        n_dot_v: ArrayLike,
        *parameters: ArrayLike,
        bands: int = 3,
        axis: Literal["mirror", "normal"] = "mirror",
        **options: Any,
    ) -> Any:
        """f cos projected on the harmonics Y(band, 0) about an axis. Options are `albedo`'s."""
        weights = _lobes.zonal_weights(
            bands, choose("axis", axis, {"mirror": True, "normal": False})
        )
        return self._integrals(weights, False, n_dot_v, parameters, **options)

    def integral(
        self, weight: Callable[..., Any], n_dot_v: ArrayLike, *parameters: ArrayLike, **options: Any
    ) -> Any:
        """The integral of f cos weight(l, v, *extras). Several weights lie along a new axis.

        extras: arrays that broadcast with the other arguments. The rest is as for `albedo`.
        """
        tape = weight_tape(weight, len(options.get("extras", ())))
        weights = _lobes.Weights(tape, False)
        return self._integrals(weights, len(tape.outputs) == 1, n_dot_v, parameters, **options)

    def albedo_lut(self, size: int = 64) -> Lut:
        """`albedo` over (n_dot_v, *parameters), and then the azimuth if that matters."""
        return Lut(self._core.albedo_lut(max(size, 0)))

    def check(self) -> Check:
        """Looks for energy gain, non-reciprocity, negative values and NaNs."""
        return Check.of(self.name, list(self.parameters), self._core.check())

    def energy_compensation(self) -> Compensation:
        """The multiple scattering that the lobe lacks, as a BRDF to add. Its Fresnel must be 1."""
        return Compensation(_ltc.energy_compensation(self._core))

    def ltc(self, max_bytes: int | None = None, max_ops: int | None = None) -> Ltc:
        """Fits linearly transformed cosines, for area lights. A colour lobe is fitted by its mean.

        max_bytes: the most that its textures may take. The default is 8 KB, or 64 KB for a lobe
            that is anisotropic or has several parameters.
        max_ops: the most ops for a formula with no texture, in place of the table.
        """
        if max_ops is not None and max_bytes is not None:
            raise ValueError("give max_bytes for a table or max_ops for a formula, but not both")
        if max_ops is not None:
            return Ltc(_ltc.fit_formula(self._core, max_ops))
        usual = 8192 if len(self.parameters) + (not self.is_isotropic) < 2 else 65536
        return Ltc(
            _ltc.fit_table(self._core, usual if max_bytes is None else max(int(max_bytes), 0))
        )

    def total_variation(
        self,
        inverse: ArrayLike,
        n_dot_v: ArrayLike,
        *parameters: ArrayLike,
        azimuth: ArrayLike = 0.0,
        **named: ArrayLike,
    ) -> Any:
        """Half the integral of |D - f cos / albedo|, for the LTC with these matrices (..., 3, 3)."""
        local = np.asarray(inverse) @ turn_by(azimuth)
        entries: Any = {f"inverse[{i}, {j}]": local[..., i, j] for i, j in np.ndindex(3, 3)}
        return call_target(
            lambda x: _ltc.total_variation(self._core, x),
            **entries, n_dot_v=n_dot_v, azimuth=azimuth, **self._named(parameters, named),
        )  # fmt: skip

    def __getstate__(self) -> tuple[Any, ...]:
        return state_of(self._core)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._core = restored(*state)

    def __repr__(self) -> str:
        return f"<Lobe {self.name}({', '.join(['l', 'v', *self.parameters])})>"

    def _repr_png_(self) -> bytes:
        from ..plot.figures import png_of
        from .plot import plot_lobe

        return png_of(plot_lobe(self.formula, self.parameters))
