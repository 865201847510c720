"""`expr::Formula` from C++, against the same formula compiled ahead of time with no checks.

Run this file for the ratio of each.
"""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from shadefit._core import emitted_name
from support.data import ROOT
from support.formula_calls import emitted_formulas, input_lanes
from support.native import compiled
from support.shader_programs import call_statement
from support.timing import Row, best_time, median_and_worst

_PEER = """
static void span_{n}(size_t begin, size_t end, size_t count, const float* source, float* results) {{
#pragma omp simd
  for (size_t i = begin; i < end; ++i) {body}
}}
extern "C" void on_arrays_{n}(size_t count, const float* source, float* results) {{
  const size_t cores = count < 100000 ? 1 : std::thread::hardware_concurrency();
  std::vector<std::jthread> helpers;
  for (size_t k = 1; k < cores; ++k)
    helpers.emplace_back(span_{n}, count * k / cores, count * (k + 1) / cores, count, source, results);
  span_{n}(0, count / cores, count, source, results);
}}
extern "C" void point_by_point_{n}(size_t count, const float* source, float* results) {{
  for (size_t i = 0; i < count; ++i) {{ asm volatile("" ::: "memory"); {body} }}
}}
"""


def peers(formulas):
    """Each formula's emitted C++ in a loop, as fast as the compiler can make it."""
    parts = ["#include <thread>\n#include <vector>", "namespace shadefit_shader {}"]
    parts.append("using namespace shadefit_shader;")
    for n, formula in enumerate(formulas):
        header = formula.emit("cpp", prefix=f"f{n}_")
        body = call_statement(
            "cpp", header, formula, lambda name, n=n, f=formula: emitted_name(f"f{n}_", f.name, name),
            lambda k: f"source[{k} * count + i]", lambda k, x: f"results[{k} * count + i] = {x};",
        )  # fmt: skip
        parts += [header, _PEER.format(n=n, body=body)]
    source = "\n".join(parts).replace("static void", "[[gnu::flatten]] static void")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "peers.cpp").write_text(source)
        # Not -ffast-math, which would also change this process's handling of denormals.
        flags = (
            "-D__FAST_MATH__ -ffinite-math-only -fno-math-errno -fno-trapping-math -fopenmp-simd"
        )
        return compiled(Path(folder, "peers.cpp"), *flags.split(), "-mprefer-vector-width=512")


def sweeps():
    subprocess.run(
        ["cmake", "--build", ROOT / "build", "-t", "cpp_calls"], check=True, capture_output=True
    )
    ours = ctypes.CDLL(str(ROOT / "build" / "libcpp_calls.so"))
    ours.formula_named.restype = ctypes.c_void_p
    chosen = {
        n: f for n, f in emitted_formulas() if ours.formula_named(f.name.encode(), input_lanes(f))
    }
    theirs = peers(chosen.values())
    for shown, door, count, calls in (
        ("one value", "point_by_point", 1000, 1000),
        ("10³ float32", "on_arrays", 1000, 1),
        ("10⁷ float32", "on_arrays", 10**7, 1),
    ):
        found = []
        for n, (name, formula) in enumerate(chosen.items()):
            source = np.tile(np.array(formula.sample_domain(1000, 3), "f4"), count // 1000)
            results = np.ones((len(formula.tape.outputs), count), "f4")
            arguments = (
                ctypes.c_size_t(count),
                *(ctypes.c_void_p(x.ctypes.data) for x in (source, results)),
            )
            handle = ctypes.c_void_p(
                ours.formula_named(formula.name.encode(), input_lanes(formula))
            )
            own, peer = getattr(ours, door), getattr(theirs, f"{door}_{n}")
            fast = best_time(lambda f=own, h=handle, x=arguments: f(h, *x), 0.02) / calls
            slow = best_time(lambda f=peer, x=arguments: f(*x), 0.02) / calls
            found.append(
                Row(f"from C++, {shown}", fast, "the emitted C++, unchecked", slow, note=name)
            )
        yield found


def rows():
    for found in sweeps():
        yield from median_and_worst(found)


if __name__ == "__main__":
    for found in sweeps():
        print(*sorted(found, key=lambda row: row.peer / row.ours), sep="\n")
