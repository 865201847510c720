"""Valid arguments for any formula."""

import numpy as np

from shadefit.bake import topics
from support.baked import default_headers


def emitted_formulas(names=topics.NAMES):
    """(name, formula) for each function of the default bake that reads no texture."""
    for header in (header for topic in names for header in default_headers(topic)):
        for formula in header.formulas:
            if not formula.textures and formula.cost.ops:
                yield f"{header.name}.{formula.name}", formula


def arguments_of(formula, count, dtype):
    lanes = iter(
        np.resize(lane, count).astype(dtype) for lane in formula.sample_domain(min(count, 5000), 3)
    )
    return [
        np.stack([next(lanes) for _ in range(a.lanes)], -1) if a.lanes > 1 else next(lanes)
        for a in formula.arguments
    ]


def as_parameters(formula, arrays):
    fields = [
        {a.name: x for a, x in zip(formula.arguments, arrays, strict=True) if a.parameter == i}
        for i in range(len(formula.parameters))
    ]
    return [
        f if p.struct_name else f[p.name] for p, f in zip(formula.parameters, fields, strict=True)
    ]


def input_lanes(formula):
    return sum(argument.lanes for argument in formula.arguments)
