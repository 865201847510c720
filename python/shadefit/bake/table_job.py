"""What `shadefit fit` does with a table."""

import argparse
import ast
import contextlib
import itertools
import re
from typing import Any

import numpy as np

from .._arrays import choose
from .._custom.families import rational
from .._custom.fitting import fit
from .._custom.searching import search
from .._custom.tabulating import tabulate
from .._fit import Fit
from .._lut import Lut
from .._products import Products
from ..io.saved_fit import encode
from ..io.schema import Name, Schema
from ..io.tables import read_table

_VOCABULARY: dict[str, Any] = {
    **{name: value for name, value in vars(np).items() if isinstance(value, np.ufunc)},
    **{"min": np.minimum, "max": np.maximum, "where": np.where, "clamp": np.clip, "pi": np.pi},
    "saturate": lambda x: np.clip(x, 0, 1),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "frac": lambda x: x - np.floor(x),
    **dict.fromkeys(("lerp", "mix"), lambda a, b, t: a + t * (b - a)),
}
_NODES = (
    *(ast.Expression, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name),
    *(ast.Constant, ast.Load, ast.operator, ast.unaryop, ast.cmpop),
)


class _Naming(Schema):
    name: Name


def _identifiers(titles: list[str]) -> list[str]:
    """ "Angle (deg)" becomes angle_deg. Titles that would clash or vanish become x1, x2..."""
    names = [re.sub(r"[^a-z0-9]+", "_", title.lower()).strip("_") for title in titles]
    usable = len(set(names)) == len(names) and all(name[:1].isalpha() for name in names)
    return names if usable else [f"x{index + 1}" for index in range(len(names))]


def _parse_model(text: str, titles: list[str]) -> tuple[Any, dict[str, float]]:
    """The expression as a function. Each name that is not an input or a function is a parameter."""
    inputs = _identifiers(titles)
    # An input may also be written as its title, even if that is one of Python's words, as lambda is.
    known = dict(zip([*titles, *inputs], [f"_{name}" for name in inputs * 2], strict=True))
    text = re.sub(r"(?<![\w.])[^\W\d]\w*", lambda word: known.get(word[0], word[0]), text)
    hidden = [known[name] for name in inputs]
    try:
        tree = ast.parse(text.strip().replace("^", "**"), mode="eval")
    except SyntaxError as error:
        raise ValueError(f"--model is not an expression: {error.msg}") from None
    nodes = list(ast.walk(tree))
    if not all(isinstance(node, _NODES) for node in nodes):
        raise ValueError("--model may hold only numbers, names, arithmetic and function calls")
    names = dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name))
    for call in (node.func for node in nodes if isinstance(node, ast.Call)):
        if isinstance(call, ast.Name) and call.id not in _VOCABULARY:
            raise ValueError(f"--model calls {call.id.lstrip('_')}, which is not a known function")
    if not set(names) & set(hidden):
        raise ValueError(f"--model uses none of the inputs, which are called {', '.join(inputs)}")
    params = {name: 1.0 for name in names if name not in hidden and name not in _VOCABULARY}
    code = compile(tree, "--model", "eval")

    def model(*values: Any) -> Any:
        scope = _VOCABULARY | dict(zip([*hidden, *params], values, strict=True))
        try:
            return eval(code, {"__builtins__": {}}, scope)
        except (TypeError, ArithmeticError) as error:
            raise ValueError(f"--model cannot be evaluated: {error}") from None

    return model, params


class TableJob:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._name = _Naming.parse({"name": arguments.name}).name
        table = read_table(arguments.table)
        given = arguments.inputs
        outputs = arguments.outputs or [c for c in table if c not in (given or list(table)[:-1])]
        inputs = given or [column for column in table if column not in outputs]
        if not inputs or not outputs:
            raise ValueError(f"{arguments.table} needs at least one input and one output column")
        if len({*inputs, *outputs}) < len(inputs + outputs):
            raise ValueError("a column is named twice among the inputs and outputs")
        self._titles = inputs
        self._target = tuple(choose("a column", title, table) for title in inputs + outputs)
        self._domain = {
            name: (float(column.min()), float(column.max()))
            for name, column in zip(_identifiers(inputs), self._target, strict=False)
        }
        self._described = f"{', '.join(outputs)} as a function of {', '.join(inputs)}"
        self.summary = [self._described]

    def _scaled_starts(self, names: list[str]) -> list[dict[str, float]]:
        """From 1, a peak at 555 nm is out of reach. A parameter may be a place, width, rate or height."""
        scales = [1.0, np.abs(self._target[-1]).max()]
        for low, high in self._domain.values():
            scales += [(low + high) / 2, (high - low) / 4, 4 / (high - low)]
        draws = np.random.default_rng(0).choice(scales, (48, len(names)))
        return [dict(zip(names, row, strict=True)) for row in np.unique(draws, axis=0).tolist()]

    def _fit_model(self) -> list[Fit]:
        arguments = self._arguments
        options = {"name": "model", "relative": arguments.relative, "seed": arguments.seed}
        if arguments.model:
            model, params = _parse_model(arguments.model, self._titles)
            fits = [fit(model, self._target, self._domain, params, starts=32, **options)]
            for start in self._scaled_starts(list(params)):
                with contextlib.suppress(ValueError):
                    fits.append(fit(model, self._target, self._domain, start, starts=1, **options))
            # Rounding alone must not displace the plain start, whose signs are the expected ones.
            best = min(fits, key=lambda found: found.max_error)
            noise = 1e-9 * (1 if best.relative else np.abs(self._target[-1]).max())
            return [best if best.max_error < 0.99 * fits[0].max_error - noise else fits[0]]
        fits = []
        for below in range(5):
            for above in itertools.count(0 if below else 1):
                found = None
                # Some degrees have a pole whatever their constants.
                with contextlib.suppress(ValueError):
                    found = fit(
                        rational(above, below), self._target, self._domain, starts=2, **options
                    )
                if found is None or found.ops > arguments.max_ops or above > arguments.max_ops:
                    break
                fits.append(found)
        return sorted(fits, key=lambda found: found.max_error)[:1]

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
            name="formula", relative=arguments.relative,
        )  # fmt: skip
        fits += [f.renamed(f"formula_{index + 1}") for index, f in enumerate(found.front[:-1])]
        fits.append(found)
        self.summary += [f"{f.name}: {f._core.error_text()}; {f.ops} ops" for f in fits]
        luts = self._tabulate(found)
        self.summary += [f"table: max {t.max_error:.2g}; {t.stored().nbytes} bytes" for t in luts]
        return Products.of(
            self._name,
            f"{self._described}. Errors are over the table's rows.",
            [f.formula for f in fits],
            fits,
            luts=luts,
            files={f"fits/{f.name}.json": encode(f._core) for f in fits},
        )
