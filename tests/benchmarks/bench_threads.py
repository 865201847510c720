"""Each parallel job on every core, against the same job on one."""

import tempfile
from pathlib import Path

import numpy as np

import shadefit
from shadefit import lobes, slab
from shadefit.cli import main
from support.maps import aniso_maps, aniso_options, painted_target, write_png
from support.shading_functions import HELD_OUT
from support.timing import Row, best_time


def on_all_cores(task, job, target=None):
    cores, ours = shadefit.thread_count(), best_time(job)
    shadefit.set_thread_count(1)
    alone = best_time(job)
    shadefit.set_thread_count(0)
    return Row(f"{task}, on {cores} threads", ours, "one thread", alone, target and target * cores)


def rows():
    # Ten times on sixteen threads.
    share = 10 / 16
    target, domain = HELD_OUT["Fresnel over index"]
    yield on_all_cores(
        "search, 400,000 steps", lambda: shadefit.search(target, domain, 12, steps=400_000), share
    )
    grid = np.linspace(0.05, 1, 256)
    yield on_all_cores(
        "a lobe's albedo, 256²", lambda: lobes.GGX.albedo(grid[:, None], grid), share
    )
    coat = slab.Stack([slab.Surface(1.5, 0.2), slab.Medium(1.0, 0.9), slab.Lambert(0.5)])
    yield on_all_cores(
        "the slab, 2×10⁷ paths", lambda: coat.walk([0.6, 0, 0.8], [0, 0, 1], paths=2 * 10**7), share
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        painted, _, tile = painted_target(4096)
        commands = {
            "aniso": aniso_options(folder, aniso_maps(4096), 1),
            "detail": [
                *("--target", write_png(folder / "target.png", painted)),
                *("--detail", write_png(folder / "tile.png", tile), "--tiling", 8),
            ],
        }
        for command, options in commands.items():
            words = [command, *map(str, options), "-o", str(folder / command)]
            yield on_all_cores(f"shadefit {command}, 4096²", lambda words=words: main(words))
