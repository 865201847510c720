"""Lookup tables."""

from __future__ import annotations

import functools
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arrays import choose

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike, NDArray

# In the order of lut::Texel.
TEXELS: dict[str, Any] = {
    "float32": np.float32,
    "float16": np.float16,
    "unorm16": np.uint16,
    "unorm8": np.uint8,
}


class Lut:
    """A table in 1, 2 or 3 dimensions. Call it on arrays to read it as a GPU would.

    It takes its arguments in the same order as the function that it holds. `data` and `axes`
    follow the texture, whose width is the last axis. Its errors are those of linear filtering,
    with texels in the format `texel`.
    """

    def __init__(self, core: _core.Lut, texel: str | None = None) -> None:
        self._core = core.with_texel(_core.Texel.__members__[texel]) if texel else core

    @property
    def name(self) -> str:
        return self._core.name

    @functools.cached_property
    def texel(self) -> str:
        """The format of the texels in DDS and KTX2 files: float16, if the values fit it."""
        return self._core.stored_as().name

    @property
    def data(self) -> NDArray[np.float64]:
        """The texels before quantisation. Several channels lie along a last axis."""
        shape = [axis.size for axis in self._core.axes]
        channels = self._core.channels
        view = self._core.data.reshape(shape if channels == 1 else [*shape, channels])
        view.flags.writeable = False
        return view

    @property
    def axes(self) -> list[NDArray[np.float64]]:
        """The input at each texel, for each dimension."""
        return [axis.values() for axis in self._core.axes]

    @property
    def axis_names(self) -> list[str]:
        return [axis.name for axis in self._core.axes]

    @functools.cached_property
    def errors(self) -> dict[str, tuple[float, float]]:
        """The max and RMS error in each texel format."""
        measured = self._measured().errors or []
        return {texel: (e.max, e.rms) for texel, e in zip(TEXELS, measured, strict=True)}

    def _measured(self) -> _core.Lut:
        """The table keeps its errors, so that its copies need not measure them again."""
        if self._core.errors is None:
            self._core.errors = self._core.measure()
        return self._core

    @property
    def max_error(self) -> float:
        return self.errors[self.texel][0]

    @property
    def rms_error(self) -> float:
        return self.errors[self.texel][1]

    @property
    def sampler_error(self) -> float:
        """The most that a GPU adds to `max_error` by rounding its position to 1/256 of a texel."""
        return self._core.sampler_error()

    @property
    def fits_unorm(self) -> bool:
        """Whether the texels lie in [0, 1], rounding aside."""
        return bool(self.data.min() >= -1e-9 and self.data.max() <= 1 + 1e-9)

    def normalised(self) -> Lut:
        """The table remapped to [0, 1], as PNG needs. Its lookup function undoes that."""
        return Lut(self._core.normalised())

    def with_texel(self, texel: str) -> Lut:
        """The table in float32, float16, unorm16 or unorm8, normalised if that needs it."""
        choose("texel", texel, TEXELS)
        if texel.startswith("unorm") and not self.fits_unorm:
            return Lut(self._core.normalised(), texel)
        if texel == "float16" and np.abs(self.data).max() >= 65504:
            raise ValueError(f"{self.name} has values past 65504, which float16 cannot hold")
        return Lut(self._core, texel)

    def renamed(self, name: str) -> Lut:
        """The same table, emitted under another name."""
        return Lut(self._core.renamed(name))

    def stored(self, texel: str | None = None) -> NDArray[Any]:
        """The texels as a file holds them, shaped (depth, height, width, channels)."""
        dtype = choose("texel", texel or self.texel, TEXELS)
        sides = [1, 1, *(axis.size for axis in self._core.axes)][-3:]
        values = self.data.reshape(*sides, -1)
        if np.issubdtype(dtype, np.integer):
            values = np.rint(values.clip(0, 1) * np.iinfo(dtype).max)
        return values.astype(dtype)

    @functools.cached_property
    def texture(self) -> NDArray[np.float32]:
        """What a shader reads from each texel: the texture argument of `lookup`."""
        stored = self.stored()
        top = np.iinfo(stored.dtype).max if stored.dtype.kind == "u" else 1
        values = stored.astype(np.float32) / np.float32(top)
        return values if len(self._core.axes) == 3 else values[0]

    @functools.cached_property
    def lookup(self) -> _core.Formula:
        """The shader function that reads the table, from its texture and its inputs."""
        return self._measured().lookup()

    def __call__(self, *inputs: ArrayLike, **named: ArrayLike) -> Any:
        return self.lookup(self.texture, *inputs, **named)

    def emit(self, language: str, prefix: str = "sf_", embedded: bool = False) -> str:
        """The lookup function, as a header in "hlsl", "glsl", "wgsl", "msl", "cpp", "osl" or "godot".

        `embedded` gives a function that holds up to 4,096 texels itself, and so needs no texture.
        """
        if embedded:
            return _core.Header(f"{self.name}_embedded", "", []).emit(
                language, prefix, [self._measured()]
            )
        return self.lookup.emit(language, prefix)

    def save(self, path: str | os.PathLike[str], engine: str | None = None) -> None:
        """Write .dds, .ktx2, .ktx, .exr, .png (16 bits), .npy, or .h (a C array), by the suffix.

        With an `engine`, the rows and the channels are as that engine needs them.
        """
        from .io.files import write_file
        from .io.lut_files import encode_for

        write_file(path, encode_for(path, self, engine=engine))

    def plot(self) -> Figure:
        from .plot.results import plot_lut

        return plot_lut(self.axes, self.data, self.axis_names, self.name)

    def __getstate__(self) -> dict[str, Any]:
        # The ground truth stays behind, so the errors are measured now.
        core = self._core
        return {
            "about": (core.about.summary, core.about.provenance, core.about.source),
            "axes": [(a.name, a.low, a.high, a.size, a.warp, a.pivot, a.layout) for a in core.axes],
            "table": (core.name, core.channels, core.data, core.scale, core.offset),
            "texel": self.texel,
            "width_first": core.width_first,
            "errors": self.errors,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        name, *table = state["table"]
        axes = [_core.Axis(*axis) for axis in state["axes"]]
        core = _core.Lut(name, _core.About(*state["about"]), axes, *table)
        core.width_first = state["width_first"]
        core.errors = [_core.LutError(*error) for error in state["errors"].values()]
        self._core = core.with_texel(_core.Texel.__members__[state["texel"]])

    def __repr__(self) -> str:
        inputs = self.axis_names[:: -1 if self._core.width_first else 1]
        return f"<Lut {self.name}({', '.join(inputs)}): {self.data.shape} {self.texel}>"

    def _repr_png_(self) -> bytes:
        from .plot.figures import png_of

        return png_of(self.plot())
