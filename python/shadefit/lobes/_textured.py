"""Results that are a shader function and the textures that it reads."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._arrays import Floats, choose
from .._core import ltc as _ltc
from ..io.files import write_files
from ..io.lut_files import encode_for
from ._tracing import restored, state_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RECTANGLE, _DISC, _ = _ltc.area_light_formulas()
Halves = dict[str, NDArray[np.float16]]


def turn_by(azimuth: ArrayLike) -> Floats:
    """Matrices that turn vectors about the normal."""
    cos, sin, zero = np.cos(azimuth), np.sin(azimuth), np.zeros(np.shape(azimuth))
    entries = np.stack([cos, -sin, zero, sin, cos, zero, zero, zero, zero + 1], axis=-1)
    return entries.reshape((*zero.shape, 3, 3))


def halves_of(textures: Iterable[_ltc.Texture]) -> Halves:
    return {texture.name: texture.texels.astype(np.float16) for texture in textures}


@dataclass(frozen=True)
class StoredTable:
    """A texture of halves, as the writers of LUT files take it."""

    name: str
    texels: NDArray[np.float16]
    texel = "float16"
    fits_unorm = False

    @property
    def axis_names(self) -> list[str]:
        return list("uvw"[: self.texels.ndim - 1])

    @property
    def data(self) -> NDArray[np.float64]:
        return self.texels.astype(float)

    def stored(self, texel: str | None = None) -> NDArray[Any]:
        return self.texels.reshape(-1, *self.texels.shape[-3:]).astype(texel or self.texel)


class _Textured:
    #: By the name of its argument: ([depth,] height, width, channels), to be filtered linearly.
    textures: Halves

    @property
    def _header(self) -> _core.Header:
        raise NotImplementedError

    @functools.cached_property
    def _floats(self) -> list[NDArray[np.float32]]:
        return [texels.astype(np.float32) for texels in self.textures.values()]

    @property
    def nbytes(self) -> int:
        """Of all its textures."""
        return sum(texels.nbytes for texels in self.textures.values())

    def emit(self, language: str, prefix: str = "sf_") -> str:
        """A header in "hlsl", "glsl", "wgsl", "msl" or "cpp"."""
        return self._header.emit(language, prefix)

    def save(
        self,
        folder: str | os.PathLike[str],
        language: str = "hlsl",
        container: str = "dds",
        engine: str | None = None,
    ) -> None:
        """Writes the header, and the textures as "dds", "ktx2", "ktx" or "exr", into a folder."""
        code = self.emit(language).encode()
        choose("container", container, dict.fromkeys(("dds", "ktx2", "ktx", "exr")))
        tables = {f"{name}.{container}": StoredTable(name, x) for name, x in self.textures.items()}
        files = {path: encode_for(path, table, engine=engine) for path, table in tables.items()}
        files[f"{self._header.name}.{_core.SUFFIXES[language]}"] = code
        write_files({Path(folder) / name: content for name, content in files.items()})


class Compensation(_Textured):
    """The lobe of Kulla and Conty 2017. Call it with (l, v, *parameters, mean_fresnel=1) for RGB."""

    def __init__(self, core: _ltc.Compensation) -> None:
        self.formula = core.formula
        #: How far the two lobes together are from an albedo of 1, at worst over random views.
        self.furnace_error = core.furnace_error
        self.textures = halves_of(core.textures)

    @property
    def _header(self) -> _core.Header:
        return _core.Header(self.formula.name, "", [self.formula])

    def __call__(self, *arguments: ArrayLike, **named: ArrayLike) -> Any:
        return self.formula(*self._floats, *arguments, **named)

    def __repr__(self) -> str:
        return (
            f"<{self.formula.name}: furnace within {self.furnace_error:.2g}; {self.nbytes} bytes>"
        )


class Ltc(_Textured):
    """Linearly transformed cosines that stand for a lobe. Its methods compute as the shader does.

    The errors were measured on random views and parameters, after filtering and quantisation.
    """

    def __init__(self, core: _ltc.Ltc) -> None:
        self._core = core
        self.textures = halves_of(core.textures)
        self.mean_variation, self.max_variation, self.magnitude_error, self.fresnel_error = (
            core.score
        )

    @property
    def _header(self) -> _core.Header:
        return self._core.header()

    @property
    def name(self) -> str:
        return self._core.lobe.name

    @property
    def formula(self) -> _core.Formula:
        """The shader function that gives the matrix, the magnitude and the Fresnel term."""
        return self._core.in_view_frame

    @property
    def ops(self) -> int:
        """Of `formula`, with the clamps on its inputs."""
        return self.formula.cost.ops

    def _at(self, n_dot_v: ArrayLike, parameters: Any, azimuth: ArrayLike, named: Any) -> Any:
        if not self._core.lobe.is_isotropic:
            named = {**named, "heading": turn_by(azimuth)[..., :2, 0]}
        return self.formula(*self._floats, n_dot_v, *parameters, **named)

    def inverse(
        self,
        n_dot_v: ArrayLike,
        *parameters: ArrayLike,
        azimuth: ArrayLike = 0.0,
        **named: ArrayLike,
    ) -> Floats:
        """The matrices, shaped (..., 3, 3), that take directions in tangent space to the cosine's."""
        lobe = self._at(n_dot_v, parameters, azimuth, named)
        rows: Floats = np.stack([lobe.x, lobe.y, lobe.z], axis=-2) @ turn_by(azimuth).mT
        return rows

    def terms(
        self,
        n_dot_v: ArrayLike,
        *parameters: ArrayLike,
        azimuth: ArrayLike = 0.0,
        **named: ArrayLike,
    ) -> tuple[Floats, Floats]:
        """The magnitude, which is the lobe's albedo, and the albedo under (1 - v.h)^5."""
        lobe = self._at(n_dot_v, parameters, azimuth, named)
        return lobe.magnitude, lobe.fresnel

    def _lit(self, light: _core.Formula, v: ArrayLike, parameters: Any, *shape: ArrayLike) -> Any:
        axes = np.eye(3)[[2] if self._core.lobe.is_isotropic else [2, 0, 1]]
        lobe = self._core.oriented(*self._floats, *axes, v, *parameters)
        return lobe.magnitude * light(lobe, axes[0], *shape)

    def rectangle(
        self,
        v: ArrayLike,
        *parameters: ArrayLike,
        centre: ArrayLike,
        half_x: ArrayLike,
        half_y: ArrayLike,
        two_sided: bool = False,
    ) -> Any:
        """The integral of f cos over a rectangle that shines along cross(half_x, half_y).

        Vectors are in tangent space, and `centre` is measured from the shaded point.
        """
        return self._lit(_RECTANGLE, v, parameters, centre, half_x, half_y, float(two_sided))

    def disc(
        self,
        v: ArrayLike,
        *parameters: ArrayLike,
        centre: ArrayLike,
        half_x: ArrayLike,
        half_y: ArrayLike,
        two_sided: bool = False,
    ) -> Any:
        """As `rectangle`, for the ellipse that fits inside it."""
        return self._lit(_DISC, v, parameters, centre, half_x, half_y, float(two_sided))

    def published_layout(self) -> Halves:
        """The tables ltc_1 and ltc_2, as engines that follow Heitz et al. 2016 read them."""
        return halves_of(self._core.published_layout())

    def plot(self) -> Figure:
        """The lobe above, and its fit below."""
        from .plot import plot_ltc

        ranges = {p.name: (p.range.low, p.range.high) for p in self._core.lobe.parameters}
        return plot_ltc(self._core.lobe.formula(), ranges, self.inverse, self.terms)

    def __getstate__(self) -> tuple[Any, ...]:
        return state_of(self._core.lobe), *self._core.field(), self._core.score

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Ltc.__init__(self, _ltc.Ltc(restored(*state[0]), *state[1:]))

    def __repr__(self) -> str:
        errors = f"total variation {self.mean_variation:.2g}, at most {self.max_variation:.2g}"
        return f"<Ltc {self.name}: {errors}; {self.nbytes} bytes, {self.ops} ops>"

    def _repr_png_(self) -> bytes:
        from ..plot.figures import png_of

        return png_of(self.plot())
