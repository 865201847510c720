"""The user's own fits, searches, tables and lobes in a recipe. Each gives one header."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from .._custom.families import Family
from .._custom.fitting import fit
from .._custom.model_text import parse_model
from .._custom.searching import search
from .._custom.tabulating import tabulate
from .._custom.targets import Target
from .._fit import Fit
from .._products import Products
from ..io.schema import DistinctNames, Schema
from ..lobes import Lobe
from . import topics
from .kept import Keeper, identity_of
from .own_targets import Ends, OwnFunction, OwnTarget, ranges_of, running


class _Approximation(Schema):
    """The options that `fit` and `search` share."""

    norm: Literal["max", "balanced", "rms"] = "max"
    relative: bool = False
    bounds: Ends | None = None
    monotonic: dict[str, Literal["increasing", "decreasing"]] = {}
    precision: Literal["float", "half"] = "float"
    seed: int = 0

    def options(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in _Approximation.model_fields}
        return own | {"bounds": self.bounds or (None, None)}


class _Search(_Approximation):
    max_ops: int = 8
    seconds: float | None = None
    steps: int | None = None
    transcendental_price: int = 1

    def found(self, keeper: Keeper, stem: str, target: Any, domain: Any, identity: Any) -> Fit:
        options = {key: getattr(self, key) for key in _Search.model_fields} | self.options()

        def run(earlier: Fit | None) -> Fit:
            outputs = Target.of(target, domain).output_count()
            suits = earlier and (list(earlier.domain), earlier.formula.results[0][1]) == (
                list(domain),
                outputs,
            )
            return search(target, domain, start=earlier if suits else None, **options)

        return keeper.found(stem, [options, list(domain.items()), identity], run)


class FitJob(OwnTarget, _Approximation):
    #: An expression, "polynomial(3)" or "rational(2, 2)".
    model: str
    params: dict[str, float | list[float]] = {}

    def products(self, _: Keeper) -> Products:
        target, domain = self.target()
        model: Any
        params: Any
        if family := re.fullmatch(r"polynomial\((\d+)\)|rational\((\d+), *(\d+)\)", self.model):
            model, params = Family(*map(int, filter(None, family.groups()))), {}
        else:
            model, params = parse_model(self.model, list(domain))
        for name in set(self.params) - set(params):
            raise ValueError(f"the model has no parameter {name}")
        result = fit(model, target, domain, params | self.params, starts=32, **self.options())
        return Products.of(self.name, f"A fit of {self.name}.", [result.formula], [result])


class SearchJob(OwnTarget, _Search):
    def products(self, keeper: Keeper) -> Products:
        target, domain = self.target()
        result = self.found(
            keeper, self.name, target, domain, identity_of(Target.of(target, domain))
        )
        return Products.of(self.name, f"A formula for {self.name}.", [result.formula], [result])


class TableJob(OwnTarget):
    max_error: float | None = None
    size: list[int] | None = None

    def products(self, _: Keeper) -> Products:
        table = tabulate(*self.target(), self.max_error, size=self.size)
        return Products.of(self.name, f"A table of {self.name}.", [], luts=[table])


class LobeJob(OwnFunction, _Search):
    parameters: dict[str, Ends] = {}
    fixed: dict[str, float | list[float]] = {}
    size: int = 64
    max_ops: int = 16

    def products(self, keeper: Keeper) -> Products:
        lobe = Lobe(self.load(), ranges_of(self.parameters), self.fixed, name="brdf")
        table = lobe.albedo_lut(self.size)
        domain = {axis.name: (axis.low, axis.high) for axis in table._core.axes}

        def albedo(*values: Any) -> Any:
            return lobe.albedo(**dict(zip(domain, values, strict=True)))

        identity = [step[:3] for step in lobe.formula.tape.steps]
        result = self.found(keeper, self.name, albedo, domain, identity).renamed("albedo_fit")
        summary = f"The BRDF {self.function}, and its albedo as a table and as a formula."
        return Products.of(self.name, summary, [lobe.formula, result.formula], [result], [table])


class OwnJobs(Schema):
    fit: list[FitJob] = []
    search: list[SearchJob] = []
    table: list[TableJob] = []
    lobe: list[LobeJob] = []

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        jobs = [job for _, kind in self for job in kind]
        DistinctNames.func(jobs)  # type: ignore[call-arg]
        for job in jobs:
            if job.name.lower() in topics.NAMES or job.name.lower().endswith("_constants"):
                raise ValueError(f"the name {job.name!r} is kept for shadefit's own headers")
        return self

    def products(self, keeper: Keeper) -> Iterator[Products]:
        for kind, jobs in self:
            for job in jobs:
                try:
                    with running(Path(job.python)) if job.python else contextlib.nullcontext():
                        products = job.products(keeper)
                except (ValueError, TypeError) as error:
                    message = str(error).replace("--model", "the model")
                    raise ValueError(f"{kind} {job.name!r}: {message}") from None
                yield products
