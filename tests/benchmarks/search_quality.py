"""Prints the table of docs/custom.md: the search against Operon and a polynomial. About 6 minutes."""

import sys
from pathlib import Path

import numpy as np
from pyoperon.sklearn import SymbolicRegressor

import shadefit

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.shading_functions import DFG_DOMAIN, HELD_OUT, TUNED, dfg

SECONDS = 10
NAMES = {name: getattr(np, name) for name in ("exp", "log", "sqrt", "sin", "cos", "abs")}


def operon(target, domain, max_ops):
    """The lowest max error among all of Operon's last population that are within the budget."""
    side = (1 - np.cos(np.linspace(0, np.pi, 128 if len(domain) == 1 else 16))) / 2
    axes = np.meshgrid(*(low + (high - low) * side for low, high in domain.values()))
    x = np.stack([axis.ravel() for axis in axes], axis=1)
    regressor = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,exp,log,sqrt,sin,cos,square,constant,variable",
        objectives=["r2", "length"], max_length=max_ops + 4, initialization_max_length=max_ops,
        optimizer_iterations=10, generations=10**6, max_evaluations=10**12, max_time=SECONDS,
        n_threads=shadefit.thread_count(), random_state=0,
    ).fit(np.asfortranarray(x), target(*x.T))  # fmt: skip
    best = np.inf
    trees = [entry["tree"] for entry in regressor.pareto_front_]
    trees += [individual.Genotype for individual in regressor.individuals_[:1000]]
    for text in {regressor.get_model_string(tree, 12).replace("^", "**") for tree in trees}:
        try:
            model = eval(
                f"lambda {', '.join(f'X{i + 1}' for i in range(len(domain)))}: {text}", NAMES
            )
            inputs = shadefit._trace.inputs_named(list(domain))
            tape = shadefit._trace.tape_of(inputs, [model(*inputs)])
            rough = np.abs(model(*x.T) - target(*x.T)).max()
            if rough < best and len(tape.steps) < 6 * max_ops:
                found = shadefit.fit(model, target, domain)
                best = min(best, found.max_error if found.ops <= max_ops else np.inf)
        except (ValueError, NameError, ArithmeticError, TypeError):
            pass  # It has a pole, or a constant that is not finite.
    return best


def main():
    np.seterr(all="ignore")
    print("| function | ops | shadefit | Operon | polynomial |\n|---|---|---|---|---|")
    for group, functions in (("tuned", TUNED), ("held-out", HELD_OUT)):
        ratios = []
        for name, (target, domain) in functions.items():
            ops, degree = (6, 6) if len(domain) == 1 else (9, 3)
            ours = shadefit.search(target, domain, ops, SECONDS).max_error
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
    print(shadefit.search(dfg, DFG_DOMAIN, 11, 30))


if __name__ == "__main__":
    main()
