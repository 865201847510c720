"""Detail maps (Patry 2020): a small map s that, blended over tiling detail d, gives a target t.

See docs/detail.md.
"""

from .._core import detail as _detail
from .._formulas import publish
from ._compile import Compiled, compile_map
from ._settings import Layer, Material

__all__ = ["Compiled", "Layer", "Material", "compile_map"]

_formulas = publish(globals(), _detail.products().header.formulas)
__getattr__ = _formulas.attribute
