"""What a topic hands to the bake."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from . import _core
from ._fit import Fit
from ._lut import Lut
from .io.image_writers import encode_png
from .io.lut_files import Table
from .io.materialx import encode_materialx


class Products:
    """One shader header and what goes with it: see cpp/include/shadefit/products/products.h."""

    def __init__(
        self,
        core: _core.Products,
        files: Mapping[str, bytes] | None = None,
        tables: Sequence[Table] = (),
    ) -> None:
        #: Float textures that the formulas read by themselves, with no lookup function.
        self.tables = tables
        self._core = core
        self._files = dict(files or {})
        self.name = core.header.name
        self.summary = core.header.summary
        self.formulas = core.header.formulas
        self.fits = [Fit(fit) for fit in core.fits]
        self.rivals = {name: Fit(rival) for name, rival in core.rivals.items()}
        self.luts = [Lut(lut) for lut in core.luts]
        self.constants = core.constants

    @staticmethod
    def of(
        name: str,
        summary: str,
        formulas: Sequence[_core.Formula],
        fits: Sequence[Fit] = (),
        luts: Sequence[Lut] = (),
        files: Mapping[str, bytes] | None = None,
    ) -> "Products":
        """From results that were made in Python."""
        core = _core.Products(_core.Header(name, summary, formulas), [fit._core for fit in fits])
        return Products(core, files).with_luts(luts)

    @functools.cached_property
    def half_forms(self) -> "Products":
        """The functions that the header starts with, in mixed precision."""
        return Products(self._core.half_forms())

    def with_luts(self, luts: Sequence[Lut]) -> "Products":
        return Products(
            self._core.with_luts([lut._measured() for lut in luts]), self._files, self.tables
        )

    def files(self, flips_rows: bool = False) -> dict[str, bytes]:
        """The textures, and anything else, by their paths in the folder."""
        return self._files | {
            f"textures/{image.name}.png": encode_png(
                np.rint(image.texels[:: -1 if flips_rows else 1] * 65535).astype("u2")
            )
            for image in self._core.textures
        }

    @functools.cached_property
    def _header(self) -> _core.Header:
        return self._core.with_lookups()

    def functions(self) -> list[_core.Formula]:
        """The formulas, and each LUT's lookup."""
        return self._header.formulas

    def emit(self, language: str, prefix: str = "sf_", embed: int = 0) -> str:
        """LUTs of up to `embed` texels also get a function that holds them."""
        if language == "materialx":
            return encode_materialx(self._header, prefix)
        small = [lut for lut in self._core.luts if len(lut.data) // lut.channels <= embed]
        return self._header.emit(language, prefix, small)

    def emit_constants(self, language: str, prefix: str = "sf_") -> str:
        return self._core.constants_header().emit(language, prefix)
