"""Anisotropic GGX maps whose highlights keep their shape at a distance (Patry 2020).

A texel is a unit normal and a matrix (xx, xy, yy) with the eigenvalues alpha_t^2 and alpha_b^2.
x is right, y is up, z is out, and row 0 is the top. See docs/aniso.md.
"""

from .._core import aniso as _aniso
from .._formulas import publish
from ._compile import Compiled, compile_material, encode_mips
from ._filter import METHODS, Level, filter_error, filter_mips, fit_filter, total_variation
from ._settings import Encoding, Material

__all__ = [
    "METHODS",
    "Compiled",
    "Encoding",
    "Level",
    "Material",
    "compile_material",
    "encode_mips",
    "filter_error",
    "filter_mips",
    "fit_filter",
    "total_variation",
]

_formulas = publish(globals(), _aniso.products().header.formulas)
__getattr__ = _formulas.attribute
