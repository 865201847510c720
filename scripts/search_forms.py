"""Runs the searches of fits/searches.toml, or those named, and saves what they find in fits/found/.

A found form that beats the shipped one is then written into the topic's C++, with the found
constants as the start of its fit.
"""

import sys
import tomllib
from pathlib import Path

import numpy as np

import shadefit
from shadefit.bake import topics

FITS = Path(__file__).resolve().parents[1] / "fits"


def main() -> None:
    searches = tomllib.loads((FITS / "searches.toml").read_text())
    scope = {"np": np} | {name: getattr(shadefit, name) for name in topics.NAMES}
    for name in sys.argv[1:] or searches:
        options = searches[name]
        target = eval(f"lambda {', '.join(options['domain'])}: {options.pop('target')}", scope)
        exact = {tuple(row[:-1]): row[-1] for row in options.pop("exact", [])}
        found = shadefit.search(target, name=name, exact=exact, **options)
        found.save(FITS / "found" / f"{name}.json")
        print(
            *found.front[-4:], found.form, found.params, f"half: {found.half_error:.2g}", sep="\n"
        )


if __name__ == "__main__":
    main()
