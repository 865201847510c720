"""Scattering profiles."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import Columns, Floats, call_target, choose, unmasked
from .._core import skin as _skin
from ..io.files import PathLike, reading
from ..io.units import millimetres_of_column

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Reduced scattering and absorption in 1/mm, for RGB, as measured by Jensen et al. 2001.
MEASURED = {
    "apple": ((2.29, 2.39, 1.97), (0.0030, 0.0034, 0.046)),
    "chicken1": ((0.15, 0.21, 0.38), (0.015, 0.077, 0.19)),
    "chicken2": ((0.19, 0.25, 0.32), (0.018, 0.088, 0.20)),
    "cream": ((7.38, 5.47, 3.15), (0.0002, 0.0028, 0.0163)),
    "ketchup": ((0.18, 0.07, 0.03), (0.061, 0.97, 1.45)),
    "marble": ((2.19, 2.62, 3.00), (0.0021, 0.0041, 0.0071)),
    "potato": ((0.68, 0.70, 0.55), (0.0024, 0.0090, 0.12)),
    "skimmilk": ((0.70, 1.22, 1.90), (0.0014, 0.0025, 0.0142)),
    "skin1": ((0.74, 0.88, 1.01), (0.032, 0.17, 0.48)),
    "skin2": ((1.09, 1.59, 1.79), (0.013, 0.070, 0.145)),
    "spectralon": ((11.6, 20.4, 14.9), (0.0, 0.0, 0.0)),
    "wholemilk": ((2.55, 3.21, 3.77), (0.0011, 0.0024, 0.014)),
}

_BURLEY_SCALES: dict[str, Callable[[Any], Any]] = {
    "beam": lambda albedo: 1.85 - albedo + 7 * abs(albedo - 0.8) ** 3,
    "diffuse": lambda albedo: 1.9 - albedo + 3.5 * (albedo - 0.8) ** 2,
    "diffuse_mean_free_path": lambda albedo: 3.5 + 100 * (albedo - 0.33) ** 4,
}


_RADIUS = re.compile(r"radius|radii|distance", re.IGNORECASE)


def _row(name: str, values: ArrayLike) -> NDArray[np.float64]:
    row = np.array(unmasked(name, values), float, ndmin=1)
    if row.ndim != 1:
        raise ValueError(f"{name} has shape {row.shape}, but must be a number or a list of them")
    return row


def _by_channel(name: str, values: ArrayLike) -> NDArray[np.float64]:
    table = np.array(unmasked(name, values), float, ndmin=1)
    if table.ndim > 2:
        raise ValueError(f"{name} has shape {table.shape}, but must be (rows, channels)")
    return table if table.ndim == 2 else table[:, None]


def _role(column: str) -> int | None:
    """0, 1 or 2 for a column that is named after a colour."""
    word = "".join(letter if letter.isalpha() else " " for letter in column.lower()).split()[:1]
    colours = (["red"], ["green"], ["blue"], ["r"], ["g"], ["b"])
    return colours.index(word) % 3 if word in colours else None


class Profile:
    """How far light travels under a surface, in one to four channels, each normalised.

    Make one with a static method. `params` holds the values that it was made from.
    """

    def __init__(self, kind: str, **params: Any) -> None:
        self.kind = kind
        self.params = params
        columns = {k: list(v.T) if np.ndim(v) == 2 else v for k, v in params.items()}
        self._core: _skin.Profile = getattr(_skin.Profile, kind)(**columns)

    @staticmethod
    def gaussians(variances: ArrayLike, weights: ArrayLike) -> Profile:
        """From variances in mm² and weights shaped (gaussians, channels)."""
        return Profile(
            "gaussians",
            variances=_row("variances", variances),
            weights=_by_channel("weights", weights),
        )

    @staticmethod
    def deon_luebke() -> Profile:
        """The six Gaussians of d'Eon and Luebke 2007, for fair skin."""
        fair = _skin.deon_luebke()
        return Profile.gaussians(fair.variances, np.transpose(fair.weights))

    @staticmethod
    def burley(d: ArrayLike) -> Profile:
        """Christensen and Burley 2015, from a distance in mm for each channel."""
        return Profile("burley", d=_row("d", d))

    @staticmethod
    def burley_from_albedo(
        albedo: ArrayLike,
        path: ArrayLike,
        form: Literal["beam", "diffuse", "diffuse_mean_free_path"] = "beam",
    ) -> Profile:
        """`path` is the mean free path under a perpendicular beam or diffuse light, or the diffuse one."""
        albedos = _row("albedo", albedo)
        if not np.all((albedos >= 0) & (albedos <= 1)):
            raise ValueError(f"albedo is {albedos.tolist()}, but must be in [0, 1]")
        return Profile.burley(_row("path", path) / choose("form", form, _BURLEY_SCALES)(albedos))

    @staticmethod
    def dipole(
        scattering: ArrayLike | str, absorption: ArrayLike | None = None, eta: float | None = None
    ) -> Profile:
        """Jensen et al. 2001, from a name in MEASURED or from coefficients in 1/mm.

        `scattering` is the reduced one. `eta` is 1.3 by default, and 1.5 for marble.
        """
        if isinstance(scattering, str) != (absorption is None):
            raise ValueError("give either a material's name, or both scattering and absorption")
        if isinstance(scattering, str):
            eta = 1.5 if eta is None and scattering == "marble" else eta
            scattering, absorption = choose("the material", scattering, MEASURED)
        assert absorption is not None
        both = np.broadcast_arrays(_row("scattering", scattering), _row("absorption", absorption))
        return Profile(
            "dipole", scattering=both[0], absorption=both[1], eta=1.3 if eta is None else eta
        )

    @staticmethod
    def tabulated(radii: ArrayLike, values: ArrayLike) -> Profile:
        """From R at rising radii in mm, shaped (radii, channels), in any unit.

        R is linear between the radii, level before the first and 0 past the last.
        """
        return Profile(
            "tabulated", radii=_row("radii", radii), values=_by_channel("values", values)
        )

    @staticmethod
    def traced(colour: ArrayLike, mean_free_path: ArrayLike, ior: float = 1.4) -> Profile:
        """Path traces a deep, isotropic medium under a smooth surface, lit along its normal.

        `colour` is the share of the entering light that comes back, and `mean_free_path` the mean
        distance between two events in mm. Either has one value or one for each channel.
        """
        colours, paths = _row("colour", colour), _row("mean_free_path", mean_free_path)
        if 1 in (len(colours), len(paths)):
            colours, paths = np.broadcast_arrays(colours, paths)
        return Profile("traced", colour=colours, mean_free_path=paths, ior=ior)

    @staticmethod
    def from_csv(path: PathLike) -> Profile:
        """From a table of radius in mm, then R in each channel.

        Columns named radius, and red, green and blue (or R, G and B), may come in any order. The
        radius's name may end in another unit, as in "radius (cm)".
        """
        from ..io.tables import read_table

        table = read_table(path)
        with reading(path):
            radius = next((name for name in table if _RADIUS.match(name)), next(iter(table)))
            scale = millimetres_of_column(radius, table.units[radius])
            names = [name for name in table if name != radius]
            if not names:
                raise ValueError("it needs a column of radii, and one for each channel")
            if {_role(name) for name in names} == {0, 1, 2}:
                names.sort(key=lambda name: _role(name) or 0)
            return Profile.tabulated(
                table[radius] * scale, np.transpose([table[name] for name in names])
            )

    @property
    def channels(self) -> int:
        return self._core.channels

    def _call(self, target: Callable[[Columns], Columns], **arguments: ArrayLike) -> Floats:
        values = call_target(target, **arguments)
        return values[..., None] if self.channels == 1 else values

    def radial(self, r: ArrayLike) -> Floats:
        """R(r), the response to a point of light, in 1/mm², shaped (..., channels)."""
        if (formula := self._core.radial_formula) is None:
            return self._call(self._core.radial, r=r)
        values: Floats = formula(r)
        return values[..., None] if self.channels == 1 else values

    def linear(self, x: ArrayLike) -> Floats:
        """L(x), the response to a line of light, in 1/mm, shaped (..., channels)."""
        return self._call(self._core.linear, x=x)

    def encircled(self, r: ArrayLike) -> Floats:
        """The share of the light that leaves within r, shaped (..., channels)."""
        return self._call(self._core.encircled, r=r)

    def fit_gaussians(self, count: int = 6) -> Profile:
        """The sum of Gaussians, with shared variances, whose `encircled` is nearest this one's."""
        fitted = _skin.fit_gaussians(self._core, max(count, 0))
        return Profile.gaussians(fitted.variances, np.transpose(fitted.weights))

    def plot(self) -> Figure:
        """The radial profile beside the linear one."""
        from .plot import plot_profile

        return plot_profile(self)

    def __getstate__(self) -> tuple[str, dict[str, Any]]:
        return self.kind, self.params

    def __setstate__(self, state: tuple[str, dict[str, Any]]) -> None:
        vars(self).update(vars(Profile(state[0], **state[1])))

    def __repr__(self) -> str:
        return f"<Profile: {self.kind}, {self.channels} channels>"

    def _repr_png_(self) -> bytes:
        from ..plot.figures import png_of

        return png_of(self.plot())
