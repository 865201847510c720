"""Prints the coat's table of errors in docs/wet.md."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from shadefit import wet
from support.coats import errors_of, furnace_error, random_cases

if __name__ == "__main__":
    print("| index | model | albedo: mean | worst | lobe: mean | worst |")
    for coat in (wet.Coat(), wet.Coat(1.5)):
        rows = [errors_of(coat, *case) for case in random_cases(80, seed=9)]
        for name in rows[0]:
            albedo, lobe = np.transpose([row[name] for row in rows])
            cells = (albedo.mean(), albedo.max(), lobe.mean(), lobe.max())
            print(f"| {coat.ior:.3g} | {name} |", " | ".join(f"{cell:.2g}" for cell in cells), "|")
        lost = np.abs([furnace_error(coat, *case) for case in random_cases(400, seed=10)])
        print(
            f"furnace: median {np.median(lost):.2g}, worst {lost.max():.2g}; {coat.gloss.cost.ops} ops"
        )
