"""Threads, forks, process pools and Ctrl-C, as a build farm meets them."""

import multiprocessing
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import shadefit
from shadefit import fuzz, skin

DENSITIES = np.linspace(0, 2, 300_000)


def work(alpha):
    custom = shadefit.fit(shadefit.rational(1, 1), lambda x: np.exp(-alpha * x), {"x": (0, 1)})
    lut = skin.diffuse_lut(skin.Profile.burley([alpha]), (8, 8))
    return fuzz.fit_p_s(alpha, 0.4), custom, lut, fuzz.q_integral(alpha * DENSITIES).sum()


def digest(results):
    return [(a.params, b.params, lut.data.tolist(), total) for a, b, lut, total in results]


ALPHAS = [0.2, 0.4, 0.6, 0.8]


def in_threads():
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(work, ALPHAS))


def after_a_fork():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        return pool.map_async(work, ALPHAS).get(timeout=120)


def in_joblib():
    def call(formula, fit, alpha):
        return fit(alpha, 0.4), formula(alpha)

    pairs = joblib.Parallel(2)(
        joblib.delayed(call)(fuzz.q_integral, fuzz.fit_p_s, a) for a in ALPHAS
    )
    assert [q for _, q in pairs] == [fuzz.q_integral(alpha) for alpha in ALPHAS]
    return [(fit, *work(alpha)[1:]) for (fit, _), alpha in zip(pairs, ALPHAS, strict=True)]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("run", [in_threads, after_a_fork, in_joblib])
def test_workers_get_the_serial_result(run):
    expected = digest(map(work, ALPHAS))
    assert digest(run()) == expected


@pytest.mark.parametrize(
    "endless",
    [
        "fuzz.walk(up, up, up, up, 1, 1, 1, 1, paths=10**12)",
        "fuzz.mean_p_s(np.full(10**7, 0.5), 0.3)",
        "shadefit.fit(shadefit.rational(4, 4), np.hypot, {'x': (0, 1), 'y': (0, 1)}, starts=10**5)",
    ],
)
def test_ctrl_c_stops_long_calls(endless):
    script = "import numpy as np, shadefit; from shadefit import fuzz; up = [0, 0, 1]; "
    # A shell starts its background jobs with Ctrl-C ignored.
    script += "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    script += f"print(flush=True); {endless}"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(0.7)
        child.send_signal(signal.SIGINT)
        try:
            assert child.communicate(timeout=30)[1].endswith(b"KeyboardInterrupt\n")
        finally:
            child.kill()
