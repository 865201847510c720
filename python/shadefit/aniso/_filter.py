"""Filtering arrays, and scoring the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from .. import _images
from .._arrays import Floats, choose, unmasked
from .._core import aniso as _aniso
from .._fit import Fit

Method = Literal["fitted", "sggx", "estimation", "lean", "vmf", "box"]
Kernel = Literal["box", "tent"]
METHODS: tuple[Method, ...] = get_args(Method)

FORMULAS = {formula.name: formula for formula in _aniso.shader_formulas()}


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
        from .plot import plot_level

        return png_of(plot_level(self))


def run_filter(
    material: _aniso.Material, method: str, kernel: str, with_top: bool, wide: bool = False
) -> tuple[list[Level], list[_aniso.Repairs]]:
    levels, repairs = (_aniso.filter_float64 if wide else _aniso.filter_float32)(
        material,
        choose("method", method, _aniso.Method.__members__),
        choose("kernel", kernel, _aniso.Kernel.__members__),
        with_top,
    )
    return [Level(*pair) for pair in levels], repairs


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
    method: Method = "fitted",
    *,
    coverage: ArrayLike = 1.0,
    kernel: Kernel = "box",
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
    levels, repairs = run_filter(material, method, kernel, True, normals.dtype.itemsize > 4)
    # The kernel has counted the faults, so valid arrays are read only once.
    if repairs[0].not_finite or repairs[0].roughness:
        for name, values in {"normal": normals, **maps}.items():
            _check_range(name, values, 1 if name.startswith("alpha") else 1e15)
    return levels


def total_variation(footprint: Level, filtered: Level, samples: int = 2048) -> float:
    """How far one filtered lobe is from the mean of a footprint's: 0 is equal, and 1 is disjoint."""
    lobes, lobe = (np.concatenate([x.normal, x.matrix], axis=-1) for x in (footprint, filtered))
    if lobe.size != 6:
        raise ValueError(f"filtered has {lobe.size // 6} texels, but must have one")
    return _aniso.total_variation(lobes, lobe.ravel().tolist(), samples)


def filter_error(
    levels: Sequence[Level], level: int = 3, footprints: int = 64, samples: int = 2048
) -> float:
    """The mean total variation at seeded random texels of a level made with the box kernel."""
    top, filtered = levels[0], levels[level]
    (height, width), (rows, columns) = top.normal.shape[:2], filtered.normal.shape[:2]
    if height % rows or width % columns:
        raise ValueError(f"the texels of level {level} do not cover whole texels of the top level")

    def error_at(index: int) -> float:
        (y, x), tall, wide = divmod(index, columns), height // rows, width // columns
        area = np.s_[y * tall : (y + 1) * tall, x * wide : (x + 1) * wide]
        lobe = Level(filtered.normal[y, x], filtered.matrix[y, x])
        return total_variation(Level(top.normal[area], top.matrix[area]), lobe, samples)

    count = rows * columns
    chosen = np.random.default_rng(0).choice(count, min(footprints, count), replace=False)
    return float(np.mean(_images.in_parallel(error_at, chosen.tolist())))


def fit_filter() -> Fit:
    """Fits the default filter's constants again, on generated footprints."""
    return Fit(_aniso.fit_filter())
