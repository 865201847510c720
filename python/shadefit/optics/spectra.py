"""Spectra as colours, and materials that are known by their spectra."""

import functools
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import Floats, call_target, choose, unmasked
from .._core import optics as _optics
from .._fit import Fit
from ..io.files import PathLike
from ..io.optical_constants import read_optical_constants

Space = Literal["srgb", "xyz"]

#: Where colours are integrated. Steps of 5 nm would be off by 0.001 on a thin film.
WAVELENGTHS_NM = np.arange(380.0, 781.0)


@functools.cache
def colour_weights(space: Space = "srgb") -> NDArray[np.float64]:
    """(wavelengths, 3), each channel summing to 1: linear sRGB under D65, or XYZ under equal energy."""
    # Importing colour warns of optional packages, and changes how NumPy prints.
    with warnings.catch_warnings(action="ignore"), np.printoptions():
        import colour
    observer = colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]
    weights = observer.values[np.isin(observer.wavelengths, WAVELENGTHS_NM)]
    if choose("space", space, {"srgb": True, "xyz": False}):
        daylight = colour.SDS_ILLUMINANTS["D65"]
        power = np.interp(WAVELENGTHS_NM, daylight.wavelengths, daylight.values)
        weights = power[:, None] * weights @ colour.RGB_COLOURSPACES["sRGB"].matrix_XYZ_to_RGB.T
    return np.asarray(weights / weights.sum(axis=0))


def spectrum_to_rgb(wavelengths_nm: ArrayLike, reflectance: ArrayLike) -> Floats:
    """Linear sRGB, unclamped, from spectra along the last axis that cover 400 to 700 nm."""
    given, values = np.asarray(wavelengths_nm, float), unmasked("reflectance", reflectance)
    if given.ndim != 1 or values.shape[-1:] != given.shape or len(set(given)) != len(given):
        raise ValueError(f"reflectance has shape {values.shape}: it needs distinct wavelengths_nm")
    if not (given.min() <= 400 and given.max() >= 700):
        raise ValueError(
            f"wavelengths_nm run from {given.min():g} to {given.max():g}, not 400 to 700"
        )
    if not np.isfinite(values).all():
        raise ValueError("reflectance has values that are NaN or infinite")
    # Samples closer than a nanometre join the grid, so that none of them is skipped.
    rising, grid = np.sort(given), WAVELENGTHS_NM
    if np.diff(rising).min() < 1:
        grid = np.union1d(grid, rising.clip(grid[0], grid[-1]))
    widths = np.gradient(np.r_[grid[0] - 1, grid, grid[-1] + 1])[1:-1]
    place = np.interp(grid, rising, np.arange(len(given)))
    below = np.minimum(place.astype(int), len(given) - 2)
    order, weights = np.argsort(given), np.zeros((len(given), 3))
    on_grid = np.transpose(
        [widths * np.interp(grid, WAVELENGTHS_NM, w) for w in colour_weights().T]
    )
    for side, share in enumerate((below + 1 - place, place - below)):
        np.add.at(weights, order[below + side], share[:, None] * on_grid)
    return np.asarray(values @ weights.astype(np.result_type(values, np.float32)))


@dataclass(frozen=True, eq=False)
class Material:
    """A refractive index n + i kappa at each of WAVELENGTHS_NM."""

    name: str
    n: NDArray[np.float64]
    kappa: NDArray[np.float64]

    @staticmethod
    def load(path: PathLike) -> "Material":
        """From a YAML file of refractiveindex.info."""
        return Material(Path(path).stem, *read_optical_constants(path, WAVELENGTHS_NM))

    def fresnel(self, cos_theta: ArrayLike) -> Floats:
        """Exact reflectance in linear sRGB, shaped (..., 3)."""
        spectrum = [self.n, self.kappa, *colour_weights().T]
        return call_target(_optics.Spectral.fresnel(spectrum).at, cos_theta=cos_theta)

    @property
    def f0(self) -> Floats:
        return self.fresnel(1.0)

    @property
    def f82(self) -> Floats:
        """At a cosine of 1/7, for `fresnel_f82`."""
        return self.fresnel(1 / 7)

    def fit_fresnel(self, published: bool = False) -> list[Fit]:
        """Our fit for each of R, G and B, or else F82 (Schlick for a dielectric), with its error."""
        spectra = ([self.n, self.kappa, weights] for weights in colour_weights().T)
        return [Fit(_optics.fit_fresnel(spectrum)[published]) for spectrum in spectra]

    def __repr__(self) -> str:
        return f"<Material {self.name}: F0 {self.f0.round(3).tolist()}>"
