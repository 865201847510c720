"""Filtering arrays, and scoring the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from .. import _images
from .._arrays import Floats, unmasked
from .._core import aniso as _aniso
from .._fit import Fit
from .._settings import choices_of, defaults_of

FILTER = defaults_of(_aniso.filter_settings())
Method: Any = choices_of(_aniso.filter_settings(), "method")
Kernel: Any = choices_of(_aniso.filter_settings(), "kernel")
METHODS: tuple[str, ...] = get_args(Method)

FORMULAS = {formula.name: formula for formula in _aniso.products().header.formulas}


@dataclass(frozen=True, eq=False)
class Level:
    """Unit normals and matrices (xx, xy, yy), each shaped (height, width, 3)."""

    normal: Floats
    matrix: Floats

    @property
    def alpha_t(self) -> Floats:
        """The larger alpha."""
        return np.asarray(np.sqrt(FORMULAS["principal_axes"](self.matrix).alpha_t_sq))

    @property
    def alpha_b(self) -> Floats:
        return np.asarray(np.sqrt(FORMULAS["principal_axes"](self.matrix).alpha_b_sq))

    @property
    def angle(self) -> Floats:
        """Of the alpha_t axis, in [-pi / 2, pi / 2]."""
        xx, xy, yy = np.moveaxis(self.matrix, -1, 0)
        return np.asarray(0.5 * np.arctan2(2 * xy, xx - yy))

    def _repr_png_(self) -> bytes:
        from ..plot.figures import png_of
        from ..plot.images import show_images

        return png_of(show_images(self.pictures(), cmap="gray", vmin=0, vmax=1))

    def pictures(self) -> dict[str, Floats]:
        """By title, with values in [0, 1]."""
        return {
            "normal": 0.5 + 0.5 * self.normal.clip(-1, 1),
            "alpha_t": self.alpha_t,
            "alpha_b": self.alpha_b,
            "direction": self.angle / np.pi + 0.5,
            "encoded matrix": FORMULAS["encode_matrix"](self.matrix),
        }


def _numbers(name: str, values: ArrayLike) -> Floats:
    array = unmasked(name, values)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must be a real number, or a regular array of them")
    return array if array.dtype.kind == "f" else array.astype(np.float32)


def _check_range(name: str, values: Floats, limit: float) -> None:
    low = 0 if limit == 1 else -limit
    outside = ~((values >= low - 1e-6) & (values <= limit + 1e-6))
    if outside.any():
        allowed = "in [0, 1]" if limit == 1 else "finite"
        raise ValueError(f"{name} is {values[outside].flat[0]:g}, but must be {allowed}")


def filter_mips(
    normal: ArrayLike,
    alpha_t: ArrayLike,
    alpha_b: ArrayLike | None = None,
    angle: ArrayLike = 0.0,
    method: Method = FILTER.method,
    *,
    coverage: ArrayLike = 1.0,
    kernel: Kernel = FILTER.kernel,
    wrap: _images.Wrap | Sequence[_images.Wrap] = "repeat",
) -> list[Level]:
    """The mip chain, top first, in the precision of `normal`.

    `normal` holds decoded vectors, shaped (height, width, 3). The other maps broadcast against
    (height, width). `coverage` weighs each texel. `wrap` is one mode, or one each for u and v, and
    matters only to the tent kernel.
    """
    normals = _numbers("normal", normal)
    if normals.shape[-1:] != (3,) or normals.ndim > 3:
        raise ValueError(f"normal has shape {normals.shape}, but must be (height, width, 3)")
    kind = np.asarray(normal).dtype.kind
    if kind == "u" or (kind == "i" and normals.min() > 1):
        raise ValueError("normal holds unsigned integers: decode it first, as in rgb / 127.5 - 1")
    given = {"alpha_t": alpha_t, "alpha_b": alpha_b, "angle": angle, "coverage": coverage}
    maps = {name: _numbers(name, values) for name, values in given.items() if values is not None}
    maps = {name: v[..., 0] if v.shape[2:] == (1,) else v for name, v in maps.items()}
    try:
        height, width = np.broadcast_shapes(
            (1, 1), normals.shape[:-1], *(values.shape for values in maps.values())
        )
    except ValueError:
        shapes = ", ".join(f"{name} {values.shape}" for name, values in maps.items())
        raise ValueError(f"the shapes do not broadcast: normal {normals.shape}, {shapes}") from None
    _images.mip_shapes((height, width))
    _check_range("coverage", maps["coverage"], 1)

    material = _aniso.Material()
    material.size, material.wraps = _images.size((height, width)), _images.wraps(wrap)
    material.is_alpha = True
    views: dict[str, Any] = {f"normal_{axis}": normals[..., i] for i, axis in enumerate("xyz")}
    views |= {name.replace("alpha", "roughness").removesuffix("_t"): v for name, v in maps.items()}
    for field, values in views.items():
        setattr(material, field, _images.channel(values, blends=False))
    run = _aniso.filter_float64 if normals.dtype.itemsize > 4 else _aniso.filter_float32
    levels, repairs = run(material, {"method": method, "kernel": kernel})
    # The kernel has counted the faults, so valid arrays are read only once.
    if repairs.not_finite or repairs.roughness:
        for name, values in {"normal": normals, **maps}.items():
            _check_range(name, values, 1 if name.startswith("alpha") else 1e15)
    return [Level(*pair) for pair in levels]


def _lobes(level: Level, index: Any = ...) -> Floats:
    return np.concatenate([level.normal[index], level.matrix[index]], axis=-1)


def total_variation(footprint: Level, filtered: Level, samples: int = 2048) -> float:
    """How far one filtered lobe is from the mean of a footprint's: 0 is equal, and 1 is disjoint."""
    lobe = _lobes(filtered)
    if lobe.size != 6:
        raise ValueError(f"filtered has {lobe.size // 6} texels, but must have one")
    return _aniso.mean_total_variation([_lobes(footprint)], lobe, samples)


def filter_error(
    levels: Sequence[Level], level: int = 3, footprints: int = 64, samples: int = 2048
) -> float:
    """The mean total variation at seeded random texels of a level made with the box kernel."""
    top, filtered = levels[0], levels[level]
    (height, width), (rows, columns) = top.normal.shape[:2], filtered.normal.shape[:2]
    if height % rows or width % columns:
        raise ValueError(f"the texels of level {level} do not cover whole texels of the top level")

    count, tall, wide = rows * columns, height // rows, width // columns
    chosen = np.random.default_rng(0).choice(count, min(footprints, count), replace=False)
    ys, xs = np.divmod(chosen, columns)
    areas = (np.s_[y : y + tall, x : x + wide] for y, x in zip(ys * tall, xs * wide, strict=True))
    under = [_lobes(top, area) for area in areas]
    return _aniso.mean_total_variation(under, _lobes(filtered, (ys, xs)), samples)


def fit_filter() -> Fit:
    """Fits the default filter's constants again, on generated footprints."""
    return Fit(_aniso.fit_filter())
