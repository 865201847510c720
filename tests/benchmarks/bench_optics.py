"""The DFG LUT against the usual sampling loop, films against tmm, and arrays against NumPy."""

from pathlib import Path

import numpy as np
import tmm

from shadefit import optics
from support.native import compiled
from support.timing import Row, best_time, compare


def numpy_fresnel(mu, n, kappa):
    cos2 = mu * mu
    sin2, real = 1 - cos2, n * n - kappa * kappa - 1 + cos2
    modulus = np.sqrt(real * real + (2 * n * kappa) ** 2)
    mixed, s, p = mu * np.sqrt(2 * (modulus + real)), modulus + cos2, cos2 * modulus + sin2 * sin2
    return (s - mixed) * p / ((s + mixed) * (p + mixed * sin2))


def numpy_film(mu, thickness, wavelength, n_film, n_base):
    q2, q3 = (np.sqrt(n * n - 1 + mu * mu) for n in (n_film, n_base))
    turn, total = np.exp(4j * np.pi * q2 * thickness / wavelength), 0
    for a, b in ((1, 1), (n_film**2, n_base**2)):
        top, base = (a * mu - q2) / (a * mu + q2), turn * (b * q2 - a * q3) / (b * q2 + a * q3)
        total = total + np.abs((top + base) / (1 + top * base)) ** 2
    return total / 2


def rows():
    loop = compiled(Path(__file__).with_name("dfg_loop.cpp")).bake_dfg
    texels = np.empty((128, 128, 2), np.float32)
    peer = best_time(lambda: loop(128, np.ctypeslib.as_ctypes(texels)))
    table = optics.dfg_lut(128, "conventional")
    exact = np.stack(optics.dfg(table.axes[1], table.axes[0][:, None]), axis=-1)
    note = f"max error {np.abs(table.data - exact).max():.1e} against {np.abs(texels - exact).max():.1e}"
    ours = best_time(lambda: optics.dfg_lut(128, "conventional").data)
    yield Row("128×128 DFG LUT", ours, "1024-sample C++ loop", peer, 20, note)

    wavelengths, stack = optics.WAVELENGTHS_NM, ([1, 1.5, 0.2 + 3j], [np.inf, 400, np.inf])
    yield compare(
        "thin-film spectrum, 401 wavelengths",
        lambda: optics.thin_film(0.5, 400, wavelengths, 1.5, 0.2 + 3j),
        "tmm",
        lambda: [tmm.unpolarized_RT(*stack, np.pi / 3, w) for w in wavelengths],
        100,
    )
    for count in (1000, 4_000_000):
        mu, n, kappa = (
            np.random.default_rng(0)
            .uniform([[0], [1.1], [0]], [[1], [2], [4]], (3, count))
            .astype(np.float32)
        )
        for name, ours, peer, arguments in (
            ("conductor Fresnel", optics.fresnel, numpy_fresnel, (mu, n, kappa)),
            ("thin film", optics.thin_film, numpy_film, (mu, 200 * kappa, 550, n, 1.5)),
        ):
            times = [best_time(lambda f=f, a=arguments: f(*a)) for f in (ours, peer)]
            yield Row(
                f"{name}, {count:,} float32",
                times[0],
                "NumPy",
                times[1],
                10 if count > 1000 else None,
            )
