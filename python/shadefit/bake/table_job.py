"""What `shadefit fit` does with a table."""

import argparse

import numpy as np

from .._core import custom
from .._custom.fitting import fit
from .._custom.model_text import parse_model
from .._custom.problems import pose, power_of
from .._custom.searching import search
from .._custom.tabulating import tabulate
from .._custom.targets import Target
from .._fit import Fit
from .._lut import Lut
from .._products import Products
from ..io.saved_fit import encode
from ..io.schema import Name, Schema
from .own_targets import table_target


class _Naming(Schema):
    name: Name


class TableJob:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._name = _Naming.parse({"name": arguments.name}).name
        self._target, self._domain, inputs, outputs = table_target(
            arguments.table, arguments.inputs, arguments.outputs
        )
        self._titles = inputs
        self._described = f"{', '.join(outputs)} as a function of {', '.join(inputs)}"
        self.summary = [self._described]

    def _fit_model(self) -> list[Fit]:
        arguments = self._arguments
        if arguments.model:
            model, params = parse_model(arguments.model, self._titles)
            options = {"name": "model", "relative": arguments.relative, "seed": arguments.seed}
            return [
                fit(
                    model,
                    self._target,
                    self._domain,
                    params,
                    starts=32,
                    precision=arguments.precision,
                    **options,
                )
            ]
        data = Target.of(self._target, self._domain)
        best = custom.best_rational(
            pose(data, "model", "", relative=arguments.relative, precision=arguments.precision),
            arguments.max_ops,
            custom.Options(power_of("max"), 2, arguments.seed % 2**64, 0),
        )
        return [Fit(best)] if best else []

    def _tabulate(self, best: Fit) -> list[Lut]:
        outputs = np.abs(self._target[len(self._domain) :])
        matching = max(
            best.max_error * (outputs.min() if best.relative else 1), 1e-5 * (outputs.max() or 1)
        )
        if self._arguments.lut_error is not None:
            return [tabulate(self._target, self._domain, self._arguments.lut_error)]
        try:
            return [tabulate(self._target, self._domain, matching)]
        except ValueError as error:
            self.summary.append(f"no LUT: {error}")
            return []

    def run(self) -> Products:
        arguments = self._arguments
        fits = self._fit_model()
        found = search(
            self._target, self._domain, arguments.max_ops, arguments.seconds, arguments.seed,
            steps=arguments.steps, transcendental_price=arguments.transcendental_price,
            precision=arguments.precision, name="formula", relative=arguments.relative,
        )  # fmt: skip
        fits += [f.renamed(f"formula_{index + 1}") for index, f in enumerate(found.front[:-1])]
        fits.append(found)
        self.summary += [f"{f.name}: {f._core.error_text()}; {f.ops} ops" for f in fits]
        luts = self._tabulate(found)
        self.summary += [f"table: max {t.max_error:.2g}; {t.stored().nbytes} bytes" for t in luts]
        return Products.of(
            self._name,
            f"{self._described}.",
            [f.formula for f in fits],
            fits,
            luts=luts,
            files={f"fits/{f.name}.json": encode(f._core) for f in fits},
        )
