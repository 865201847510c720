"""Optical constants in the YAML format of refractiveindex.info."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .files import PathLike, reading

Doubles = NDArray[np.float64]


def _dispersion(number: int, given: Doubles, microns: Doubles) -> Doubles:
    """n by the database's formulas 1 to 9."""
    c = np.pad(given, (0, max(0, 17 - len(given))))
    x, (sizes, shapes) = microns[:, None], c[1:17].reshape(-1, 2).T
    powers = sizes * x**shapes
    if number in (1, 2):
        poles = shapes**2 if number == 1 else shapes
        return np.asarray(np.sqrt(1 + c[0] + (sizes * x**2 / (x**2 - poles)).sum(axis=1)))
    if number in (3, 5):
        return np.asarray((c[0] + powers.sum(axis=1)) ** (0.5 if number == 3 else 1))
    if number == 4:
        rows = [row for row in c[1:9].reshape(2, 4) if row[0]]
        resonant = sum(a * microns**p / (microns**2 - b**q) for a, p, b, q in rows)
        return np.asarray(np.sqrt(c[0] + resonant + powers[:, 4:].sum(axis=1)))
    if number == 6:
        return np.asarray(1 + c[0] + (sizes / (shapes - x**-2.0)).sum(axis=1))
    if number == 7:
        pole = 1 / (microns**2 - 0.028)
        return np.asarray(c[1] * pole + c[2] * pole**2 + np.polyval([*c[5:2:-1], c[0]], microns**2))
    if number == 8:
        refraction = c[0] + c[1] * microns**2 / (microns**2 - c[2]) + c[3] * microns**2
        return np.asarray(np.sqrt((1 + 2 * refraction) / (1 - refraction)))
    if number == 9:
        band = c[3] * (microns - c[4]) / ((microns - c[4]) ** 2 + c[5])
        return np.asarray(np.sqrt(c[0] + c[1] / (microns**2 - c[2]) + band))
    raise ValueError(f"it uses formula {number}, and only 1 to 9 are read")


def _numbers(text: Any) -> Doubles:
    return np.array(str(text).split(), float)


def _entry(entry: dict[str, Any], microns: Doubles) -> dict[str, Doubles]:
    kind, which = entry["type"].split()
    if kind == "formula":
        low, high = _numbers(entry.get("wavelength_range") or entry["range"])
        n = _dispersion(int(which), _numbers(entry["coefficients"]), microns.clip(low, high))
        values = {"n": n}
    else:
        rows = _numbers(entry["data"]).reshape(-1, 1 + len(which))
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        low, high = rows[0, 0], rows[-1, 0]
        values = {
            key: np.interp(microns, rows[:, 0], rows[:, 1 + i]) for i, key in enumerate(which)
        }
    # The eye sees so little outside 400 to 700 nm that the end values will do there.
    if low > 0.4001 or high < 0.6999:
        raise ValueError(f"it covers {1000 * low:g} to {1000 * high:g} nm, not 400 to 700")
    return values


def read_optical_constants(path: PathLike, wavelengths_nm: Doubles) -> tuple[Doubles, Doubles]:
    """n and kappa at visible wavelengths, interpolated linearly."""
    import yaml

    with reading(path) as file:
        if file.stat().st_size > 1 << 24:
            raise ValueError("it is over 16 MB, which is too large for optical constants")
        found = {"k": np.zeros_like(wavelengths_nm)}
        try:
            for entry in yaml.safe_load(file.read_bytes())["DATA"]:
                if entry["type"] != "tabulated n2":
                    found |= _entry(entry, wavelengths_nm / 1000)
            n, kappa = found["n"], found["k"]
        except (yaml.YAMLError, LookupError, TypeError, AttributeError):
            raise ValueError("it has no DATA for n in refractiveindex.info's format") from None
        if not (np.all(n > 0) and np.isfinite(n + kappa).all()):
            raise ValueError("its n must be positive, and its k finite")
        # Measurements of clear materials scatter just below 0.
        return n, kappa.clip(0)
