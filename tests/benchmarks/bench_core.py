"""Every emitted formula against the same steps in NumPy.

Run this file with the start of a layout's name, such as `10⁷`, for the ratio of each.
"""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from shadefit import fuzz
from support.formula_calls import arguments_of, as_parameters, emitted_formulas, input_lanes
from support.memory_limit import limit_note, moving_time
from support.numpy_twin import numpy_twin
from support.timing import Row, best_time, compare, median_and_worst


def in_numpy(formula):
    """Its NumPy twin, with vectors along a last axis as the formula has them."""
    twin, widths = numpy_twin(formula), [a.lanes for a in formula.arguments]
    fields = [count for _, count in formula.results]

    def run(*arguments):
        pairs = zip(arguments, widths, strict=True)
        inputs = [x[..., k] if n > 1 else x for x, n in pairs for k in range(n)]
        lanes = twin(*inputs)
        lanes = iter(np.broadcast_arrays(*lanes) if len(lanes) > 1 else lanes)
        parts = ([next(lanes) for _ in range(count)] for count in fields)
        return [np.stack(p, -1) if len(p) > 1 else np.ascontiguousarray(p[0]) for p in parts]

    return run


def one_value(formula):
    return [x[0] if x.ndim > 1 else float(x[0]) for x in arguments_of(formula, 1, "f8")]


def strided(formula):
    return [np.repeat(x, 5, 0)[::5] for x in arguments_of(formula, 10**6, "f4")]


def broadcast(formula):
    """Alternate arguments down the columns and along the rows, as when plotting over a grid."""
    arrays = arguments_of(formula, 1000, "f4")
    return [x[:, None] if i % 2 else x for i, x in enumerate(arrays)] if arrays[1:] else None


def with_integers(formula):
    *others, last = arguments_of(formula, 10**6, "f8")
    return [*others, np.rint(last).astype(int)]


LAYOUTS = {
    "one value": one_value,
    "10³ float64": lambda formula: arguments_of(formula, 1000, "f8"),
    "10⁶ float64, one argument of integers": with_integers,
    "10⁶ float32, strided": strided,
    "10³ × 10³ float32, broadcast": broadcast,
    "10⁷ float32": lambda formula: arguments_of(formula, 10**7, "f4"),
}


def sweep(layout):
    """A row for each formula whose domain allows the layout."""
    for name, formula in emitted_formulas():
        if not (arrays := LAYOUTS[layout](formula)):
            continue
        theirs, parameters = in_numpy(formula), as_parameters(formula, arrays)
        try:
            fast = best_time(lambda f=formula, x=parameters: f(*x), 0.02)
        except ValueError:
            continue
        if layout == "one value":
            # The rival is a single ufunc call, since nobody would chain them.
            yield Row(
                layout, fast, "np.hypot", best_time(lambda: np.hypot(0.8, 0.9), 0.02), note=name
            )
            continue
        with np.errstate(all="ignore"):
            slow = best_time(lambda f=theirs, x=arrays: f(*x), 0.02)
        yield Row(layout, fast, "the same steps in NumPy", slow, note=name)


def against_memory(rows):
    lanes = {name: (input_lanes(f), len(f.tape.outputs)) for name, f in emitted_formulas()}
    for row in rows:
        least = moving_time(10**7, *lanes[row.note])
        yield replace(row, peer_name="only moving the bytes", peer=least)


def rows():
    def start(module):
        return lambda: subprocess.run([sys.executable, "-c", f"import {module}"], check=True)

    yield compare("import shadefit", start("shadefit"), "import numpy", start("numpy"), 0.5)
    for layout in LAYOUTS:
        found = list(sweep(layout))
        yield from median_and_worst(found)
    yield from median_and_worst(against_memory(found))
    formula, x = fuzz.layer_response, np.random.default_rng(5).random((3, 10**8), dtype="f4")
    theirs, note = in_numpy(formula), limit_note(10**8, 3, 1)
    yield compare(
        "layer_response, 10⁸ float32", lambda: formula(*x), "NumPy", lambda: theirs(*x), note=note
    )


if __name__ == "__main__":
    for layout in (name for name in LAYOUTS if name.startswith(sys.argv[1])):
        print(*sorted(sweep(layout), key=lambda row: row.peer / row.ours), sep="\n")
