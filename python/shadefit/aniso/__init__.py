"""Anisotropic GGX maps whose highlights keep their shape at a distance (Patry 2020).

A texel is a unit normal and a matrix (xx, xy, yy) with the eigenvalues alpha_t^2 and alpha_b^2.
x is right, y is up, z is out, and row 0 is the top. See docs/aniso.md.
"""

from .._core import aniso as _aniso
from .._formulas import by_name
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

_formulas = by_name(__name__, _aniso.shader_formulas())

matrix_of = _formulas["matrix_of"]
encode_matrix = _formulas["encode_matrix"]
decode_matrix = _formulas["decode_matrix"]
decode_normal = _formulas["decode_normal"]
frame_of = _formulas["frame_of"]
principal_axes = _formulas["principal_axes"]
decode = _formulas["decode"]
to_lobe_frame = _formulas["to_lobe_frame"]
ggx_distribution = _formulas["ggx_distribution"]
projected_area = _formulas["projected_area"]
smith_masking = _formulas["smith_masking"]
smith_visibility = _formulas["smith_visibility"]
highlight = _formulas["highlight"]
gltf_parameters = _formulas["gltf_parameters"]
kulla_parameters = _formulas["kulla_parameters"]
isotropic_roughness = _formulas["isotropic_roughness"]
