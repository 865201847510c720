"""Fits the LTCs that are too slow for every bake, and writes them into the package."""

from pathlib import Path

from shadefit.io.files import write_file
from shadefit.lights._shipped import KEPT, encode_kept

FOLDER = Path(__file__).resolve().parents[1] / "python" / "shadefit" / "lights" / "kept"


def main() -> None:
    for name, (lobe, budget) in KEPT.items():
        ltc = lobe.within(name).ltc(**budget)
        write_file(FOLDER / f"{name}.npz", encode_kept(ltc))
        print(ltc)


if __name__ == "__main__":
    main()
