"""A sample of the emitted formulas against the faster of Numba and JAX.

Run this file with a seed for the ratio of each formula in that sample.
"""

import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.compiled_twins import in_jax, in_numba
from support.formula_calls import arguments_of, as_parameters, emitted_formulas
from support.timing import Row, best_time, median_and_worst

POINTS = 2 * 10**6


def sweep(seed, count=20):
    for name, formula in random.Random(seed).sample(list(emitted_formulas()), count):
        arrays = arguments_of(formula, POINTS, "f4")
        parameters, numba_twin = as_parameters(formula, arrays), in_numba(formula)
        ours = best_time(lambda f=formula, x=parameters: f(*x), 0.1)
        numba_twin(*arrays)
        peers = {
            "Numba": best_time(lambda f=numba_twin, x=arrays: f(*x), 0.1),
            "JAX": best_time(warmed(in_jax(formula, arrays)), 0.1),
        }
        faster = min(peers, key=peers.get)
        yield Row(
            "2×10⁶ float32", ours, "Numba or JAX", peers[faster], note=f"{name}, against {faster}"
        )


def warmed(call):
    call()
    return call


def rows():
    median, worst = median_and_worst(sweep(0, 40))
    median.target, worst.target = 2, 1
    return [median, worst]


if __name__ == "__main__":
    print(*sorted(sweep(int(sys.argv[1])), key=lambda row: row.peer / row.ours), sep="\n")
