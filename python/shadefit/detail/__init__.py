"""Detail maps (Patry 2020): a small map s that, blended over tiling detail d, gives a target t.

See docs/detail.md.
"""

from .._core import detail as _detail
from .._formulas import by_name
from ._compile import Compiled, compile_map
from ._settings import Layer, Material

__all__ = ["Compiled", "Layer", "Material", "compile_map"]

_formulas = by_name(__name__, _detail.shader_formulas())

overlay = _formulas["overlay"]
smooth_overlay = _formulas["smooth_overlay"]
invert_overlay = _formulas["invert_overlay"]
invert_smooth_overlay = _formulas["invert_smooth_overlay"]
blend_normals = _formulas["blend_normals"]
invert_normals = _formulas["invert_normals"]
blend_matrices = _formulas["blend_matrices"]
invert_matrices = _formulas["invert_matrices"]
srgb_to_linear = _formulas["srgb_to_linear"]
linear_to_srgb = _formulas["linear_to_srgb"]
adjust_hsv = _formulas["adjust_hsv"]
mix_layers = _formulas["mix_layers"]
