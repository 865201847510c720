"""Every emitted formula against the same steps in NumPy. Run this file for the ratio of each."""

import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from shadefit import fuzz
from shadefit.bake import topics
from support.baked import default_headers
from support.numpy_twin import numpy_twin
from support.timing import Row, best_time, compare


def in_numpy(formula):
    """Its NumPy twin, with vectors along a last axis as the formula has them."""
    twin, widths = numpy_twin(formula), [a.lanes for a in formula.arguments]
    fields = [count for _, count in formula.results]

    def run(*arguments):
        pairs = zip(arguments, widths, strict=True)
        lanes = iter(twin(*(x[..., k] if n > 1 else x for x, n in pairs for k in range(n))))
        parts = ([next(lanes) for _ in range(count)] for count in fields)
        return [np.stack(np.broadcast_arrays(*p), -1) if len(p) > 1 else p[0] for p in parts]

    return run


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


def sweep(count, dtype):
    """(speed-up, name, our time, NumPy's) for each formula that reads no texture, worst first."""
    found = []
    for header in (header for topic in topics.NAMES for header in default_headers(topic)):
        for formula in (f for f in header.formulas if not f.textures and f.cost.ops):
            arrays = arguments_of(formula, count, dtype)
            arrays = [x[0] if x.ndim > 1 else float(x[0]) for x in arrays] if count == 1 else arrays
            theirs, parameters = in_numpy(formula), as_parameters(formula, arrays)
            # For one value the rival is a single ufunc call, since nobody would chain them.
            rival = (
                (lambda: np.hypot(0.8, 0.9)) if count == 1 else (lambda f=theirs, x=arrays: f(*x))
            )
            with np.errstate(all="ignore"):
                slow = best_time(rival, 0.01)
            fast = best_time(lambda f=formula, x=parameters: f(*x), 0.01)
            found.append((slow / fast, f"{header.name}.{formula.name}", fast, slow))
    return sorted(found)


def sweep_rows():
    for count, shown, dtype in (
        (1, "one value", "float64"),
        (1000, "10³", "float64"),
        (10**6, "10⁶", "float32"),
    ):
        found = sweep(count, dtype)
        for which, (_, name, fast, slow) in (
            ("median", found[len(found) // 2]),
            ("worst", found[0]),
        ):
            yield Row(
                f"{which} of {len(found)} formulas, {shown} {dtype}",
                fast,
                "np.hypot" if count == 1 else "the same steps in NumPy",
                slow,
                note=name,
            )


def layout_rows():
    formula, rng = fuzz.layer_response, np.random.default_rng(5)
    theirs = in_numpy(formula)

    def values(*shape):
        return rng.random(shape, dtype=np.float32)

    layouts = {
        "10⁷ float32": lambda: values(3, 10**7),
        "10⁸ float32": lambda: values(3, 10**8),
        "10⁷ float64": lambda: rng.random((3, 10**7)),
        "10⁷ strided": lambda: values(10**7, 3).T,
        "10⁷ broadcast": lambda: (values(4000, 1), values(2500), 0.3),
        "10⁷ with integers": lambda: (*values(2, 10**7), rng.integers(0, 4, 10**7)),
    }
    for layout, make in layouts.items():
        x = make()
        moved = sum(np.asarray(a).nbytes for a in x) + formula(*x).nbytes
        row = compare(
            f"layer_response, {layout}", lambda x=x: formula(*x), "NumPy", lambda x=x: theirs(*x)
        )
        row.note = f"{moved / row.ours / 1e9:.0f} GB/s"
        yield row
    a, b = values(2, 10**7)
    row = compare(
        "two ops, 10⁷ float32", lambda: fuzz.k_from_spread(a), "np.add, one core", lambda: a + 1
    )
    row.note = f"the memory limit: {2 * b.nbytes / row.ours / 1e9:.0f} GB/s"
    yield row


def rows():
    def start(module):
        return lambda: subprocess.run([sys.executable, "-c", f"import {module}"], check=True)

    yield compare("import shadefit", start("shadefit"), "import numpy", start("numpy"), 0.5)
    yield from sweep_rows()
    yield from layout_rows()


if __name__ == "__main__":
    for ratio, name, fast, _ in sweep(int(sys.argv[1]), sys.argv[2]):
        print(f"{ratio:6.1f} {fast * 1e6:10.1f} µs  {name}")
