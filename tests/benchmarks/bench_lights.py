"""Probes against the usual sampling loop, and the time of an LTC fit."""

import ctypes
from pathlib import Path

import numpy as np

from shadefit import lights, lobes
from support.ambient_references import convolved, ggx_from_above, sunny_sky
from support.native import compiled
from support.timing import Row, best_time, once

#: The published fitter's CPU time for its 64×64 table, as if it were split over two cores.
PUBLISHED_FIT = 93 / 2


def sampling_loop(cube):
    function = compiled(
        Path(__file__).with_name("probe_loop.cpp"), "-fopenmp", "-ffast-math"
    ).prefilter
    mips = [cube]
    while (side := mips[-1].shape[1] // 2) > 1:
        mips.append(mips[-1].reshape(6, side, 2, side, 2, 3).mean(axis=(2, 4)))
    pointers = (ctypes.c_void_p * len(mips))(*(mip.ctypes.data for mip in mips))

    def filtered(normals, roughness, count):
        colours, level = np.empty_like(normals), ctypes.c_float(roughness)
        function(
            pointers,
            mips[0].shape[1],
            len(mips),
            level,
            count,
            normals.ctypes,
            len(normals),
            colours.ctypes,
        )
        return colours

    return filtered


def probe_rows(name, image):
    probe, ours = lights.prefilter(image), best_time(lambda: lights.prefilter(image))
    loop, roughnesses = sampling_loop(probe.levels[0]), probe.values[1:]
    colours = [level.reshape(-1, 3) for level in probe.levels[1:]]
    normals = [
        lights.cube_directions(x.shape[1]).reshape(-1, 3).astype("f4") for x in probe.levels[1:]
    ]
    peer = once(lambda: [loop(n, r, 1024) for n, r in zip(normals, roughnesses, strict=True)])

    # Errors are taken at 100 texels of each level, from the darkest to the brightest.
    checks, misses = [], []
    for colour, normal, r in zip(colours, normals, roughnesses, strict=True):
        chosen = np.argsort(colour[:, 0])[np.linspace(0, len(colour) - 1, 100).astype(int)]
        exact = convolved(image, normal[chosen], lambda c, r=r: ggx_from_above(c, r))
        checks.append((normal[chosen], r, exact))
        misses.append(np.abs(colour[chosen] / exact - 1).max())

    def error_with(count):
        return max(np.abs(loop(n, r, count) / exact - 1).max() for n, r, exact in checks)

    task, errors = f"256² probe, {name}", f"max error {max(misses):.2%} against"
    yield Row(task, ours, "1,024-sample C++ loop", peer, None, f"{errors} {error_with(1024):.0%}")
    count = next((2**k for k in range(10, 18) if error_with(2**k) < 0.01), 2**18)
    note = f"{errors} {error_with(count):.1%}; the loop's time is scaled"
    yield Row(task, ours, f"the loop at {count:,} samples", peer * count / 1024, 10, note)


def rows():
    yield from probe_rows("a 1024×512 sky with a sun", sunny_sky(512, seed=2))
    yield from probe_rows("a 1024×512 studio", lights.environment("studio", 512))
    ours = once(lights.published_layout)
    note = "the peer's time is quoted, not measured here"
    yield Row("64×64 GGX LTC tables", ours, "the published fitter", PUBLISHED_FIT, 23, note)
    yield Row(
        "8 KB GGX LTC table", once(lobes.GGX.ltc), "the published fitter", PUBLISHED_FIT, None, note
    )
