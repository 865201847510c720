"""The shader tests and the shader timings, on a GPU in a machine that cannot build shadefit.

    python on_gpu.py export JOBS            here
    python on_gpu.py run JOBS RESULTS       there: it needs only NumPy, wgpu and tests/support
    python on_gpu.py report RESULTS         here

Where shadefit is built beside the GPU, `make test` already runs the shader tests on it.
"""

import gzip
import pickle
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import gpu
from support.shader_programs import call_statement, program

THREADS, REPEATS = 65535 * 64, 512


def shader_tests(run):
    """The exit status of the shader tests, with `run` in the place of gpu.run."""
    import pytest

    gpu.run = run
    tests = Path(__file__).resolve().parents[1] / "shaders"
    return pytest.main(["-q", str(tests), "-k", "not cpp and not test_compilation"])


def timed_loop(call, lanes, points):
    # A workgroup shares its point, as neighbouring pixels nearly do: the best case for a LUT.
    loads = "".join(
        f"let x{k} = source[{k * points}u + i / 64u % {points}u];" for k in range(lanes)
    )
    return f"""{loads} var last = 0.0; let tiny = f32(i) * 1e-30;
        for (var k = 0; k < {REPEATS // 8}; k++) {{ {call * 8} }}
        results[i] = last;"""


def timing_job(formula, luts):
    """Each call waits for the last one's result, and each output has its own weight, so no work can
    be hoisted or cancelled."""
    from shadefit import _core
    from support.shader_checks import POINTS, batches_of

    (batch,), text = batches_of([formula], luts), formula.emit("wgsl")
    call = call_statement(
        "wgsl", text, formula, lambda name: _core.emitted_name("sf_", formula.name, name),
        lambda k: f"x{k} + last", lambda k, x: f"last = {'last + ' * (k > 0)}{x} * (tiny * {k + 1}.0);",
    )  # fmt: skip
    body = timed_loop(call, len(batch.inputs[0]), POINTS)
    images = batch.images("wgsl")
    return (
        program("wgsl", text, body, images),
        np.float32(batch.inputs[0]),
        THREADS,
        images,
        batch.wrap,
    )


def whole_light_jobs():
    """Timed in the same way, for shaders that are written by hand."""
    import light_rivals

    from support.shader_checks import POINTS

    inputs = light_rivals.inputs(POINTS)
    call = f"last = tiny * {light_rivals.call(lambda k: f'x{k} + last')};"
    return {
        name: (
            program("wgsl", code, timed_loop(call, len(inputs), POINTS), images),
            inputs,
            THREADS,
            images,
            "clamp-to-edge",
        )
        for name, (code, images) in light_rivals.shaders().items()
    }


def export(path):
    from shadefit import fuzz
    from shadefit.bake import topics
    from support.baked import default_headers

    tests, here = [], gpu.run
    assert shader_tests(lambda *job: tests.append(job) or here(*job)) == 0
    timings = {f"fuzz {f.name}": timing_job(f, []) for f in (fuzz.g_integral, fuzz.q_integral)}
    for header in (header for topic in topics.NAMES for header in default_headers(topic)):
        timings |= {
            f"{header.name} {f.name}": timing_job(f, header.luts) for f in header.functions()
        }
        timings |= {
            f"{header.name} {n}: rival": timing_job(f.formula, []) for n, f in header.rivals.items()
        }
    timings |= whole_light_jobs()
    Path(path).write_bytes(gzip.compress(pickle.dumps((tests, timings)), 1))


def picoseconds(job):
    pipeline, group, results = gpu.prepare(*job)
    times = []
    for count in (1, 2, 10, 2, 10):
        start = time.perf_counter()
        for _ in range(count):
            gpu.dispatch(pipeline, group, THREADS)
        gpu.device().queue.read_buffer(results, 0, 4)
        times.append(time.perf_counter() - start)
    return (min(times[2::2]) - min(times[1::2])) / (8 * THREADS * REPEATS) * 1e12


def run(jobs, path):
    tests, timings = pickle.loads(gzip.decompress(Path(jobs).read_bytes()))
    results = [np.array(gpu.run(*job)) for job in tests]
    times = {name: picoseconds(job) for name, job in timings.items()}
    Path(path).write_bytes(
        gzip.compress(pickle.dumps((gpu.device().adapter.summary, results, times)), 1)
    )


def report(path):
    adapter, results, times = pickle.loads(gzip.decompress(Path(path).read_bytes()))
    print(*(f"{name}: {value:.2f} ps" for name, value in times.items()), adapter, sep="\n")
    recorded = iter(results)
    sys.exit(shader_tests(lambda *job: next(recorded)))


if __name__ == "__main__":
    {"export": export, "run": run, "report": report}[sys.argv[1]](*sys.argv[2:])
