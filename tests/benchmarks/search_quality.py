"""Prints the tables of docs/custom.md: the search against Operon and a polynomial. About 8 minutes."""

import contextlib
import re
import sys
from pathlib import Path

import numpy as np
from pyoperon.sklearn import SymbolicRegressor

import shadefit

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.shading_functions import HELD_OUT, MANY_INPUTS, TUNED

SECONDS = 10
REFITTED = 12
#: A formula may have a pole, or a constant that is not finite.
FAULTS = (ValueError, NameError, ArithmeticError, TypeError)
NAMES = {name: getattr(np, name) for name in ("exp", "log", "sqrt", "sin", "cos", "abs")}


def operon(target, domain, max_ops):
    """The lowest max error of Operon's best formulas within the budget, refitted for max error."""
    side = (1 - np.cos(np.linspace(0, np.pi, 128 if len(domain) == 1 else 16))) / 2
    axes = np.meshgrid(*(low + (high - low) * side for low, high in domain.values()))
    x = np.stack([axis.ravel() for axis in axes], axis=1)
    regressor = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,exp,log,sqrt,sin,cos,square,constant,variable",
        objectives=["r2", "length"], max_length=max_ops + 4, initialization_max_length=max_ops,
        optimizer_iterations=10, generations=10**6, max_evaluations=10**12, max_time=SECONDS,
        n_threads=shadefit.thread_count(), random_state=0,
    ).fit(np.asfortranarray(x), target(*x.T))  # fmt: skip
    trees = [entry["tree"] for entry in regressor.pareto_front_]
    trees += [individual.Genotype for individual in regressor.individuals_[:1000]]
    scored = []
    for text in {regressor.get_model_string(tree, 12).replace("^", "**") for tree in trees}:
        with contextlib.suppress(*FAULTS):
            model, params = with_free_constants(text, len(domain))
            inputs = shadefit._trace.inputs_named(list(domain))
            tape = shadefit._trace.tape_of(inputs, [model(*inputs, *params.values())])
            rough = np.abs(model(*x.T, *params.values()) - target(*x.T)).max()
            if np.isfinite(rough) and shadefit._core.custom.cost_of(tape).ops <= max_ops:
                scored.append((rough, text))
    best = np.inf
    for _, text in sorted(scored)[:REFITTED]:
        with contextlib.suppress(*FAULTS):
            model, params = with_free_constants(text, len(domain))
            best = min(best, shadefit.fit(model, target, domain, params, starts=2).max_error)
    return best


def with_free_constants(text, inputs):
    """The formula as a model. Its exponents, and factors of 1, which are free, stay fixed."""
    params = {}

    def parameter(number):
        if float(number[0]) in (0, 1):
            return number[0]
        params[f"c{len(params)}"] = float(number[0])
        return f"c{len(params) - 1}"

    text = re.sub(r"\d+\.\d+", parameter, text)
    names = [*(f"X{i + 1}" for i in range(inputs)), *params]
    return eval(f"lambda {', '.join(names)}: {text}", NAMES), params


def as_black_box(target):
    """Operon sees only values, so our search may not start from the traced formula."""
    return lambda *x: target(*(np.asarray(column, float) for column in x))


def main():
    np.seterr(all="ignore")
    print("| function | ops | shadefit | Operon | polynomial |\n|---|---|---|---|---|")
    for group, functions in (("tuned", TUNED), ("held-out", HELD_OUT)):
        ratios = []
        for name, (target, domain) in functions.items():
            ops, degree = (6, 6) if len(domain) == 1 else (9, 3)
            ours = shadefit.search(as_black_box(target), domain, ops, SECONDS).max_error
            rivals = (
                operon(target, domain, ops),
                shadefit.fit(shadefit.polynomial(degree), target, domain).max_error,
            )
            # An exact formula would otherwise swamp the mean.
            floored = max(ours, 1e-7)
            ratios.append(
                (rivals[0] / floored, rivals[1] / floored if len(domain) == 1 else np.nan)
            )
            print(
                f"| {name} | {ops} | {ours:.2g} | {rivals[0]:.2g} | {rivals[1]:.2g} |", flush=True
            )
        means = np.exp(np.nanmean(np.log(ratios), axis=0))
        print(
            f"| **{group}: geometric mean of the ratio** | | | {means[0]:.0f}× | {means[1]:.0f}× |"
        )
    for name, (target, domain, ops) in MANY_INPUTS.items():
        found = [
            shadefit.search(as_black_box(target), domain, ops, SECONDS, seed) for seed in (0, 1)
        ]
        print(
            f"| {name} | {len(domain)} | {ops} | {found[0].max_error:.2g}, {found[1].max_error:.2g} |"
        )


if __name__ == "__main__":
    main()
