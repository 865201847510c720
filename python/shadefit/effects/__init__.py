"""Water, eyes, glass, relief, moving surfaces and layered materials.

The ideas are those of Brinck and Tang 2020 and Cloward 2017. No formula here is Naughty Dog's own:
each docstring says whether it is published, reconstructed or ours. See docs/effects.md.
"""

import itertools

from .._core import Formula
from .._core import effects as _effects
from .._formulas import by_name, documented
from .layers import Layer as Layer
from .layers import ambient_occlusion as ambient_occlusion
from .layers import contact_shadow as contact_shadow
from .layers import layer_stack as layer_stack
from .refraction import Droplet as Droplet
from .refraction import Eye as Eye
from .refraction import fit_refraction_cone as fit_refraction_cone
from .refraction import fit_subsurface_offset as fit_subsurface_offset
from .refraction import refraction_cone_lut as refraction_cone_lut
from .textures import noise_texture as noise_texture
from .textures import ripple_texture as ripple_texture
from .textures import streak_texture as streak_texture

_formulas = by_name(__name__, itertools.chain(*_effects.shader_formulas(16, 1).values()))

droplet_height = _formulas["droplet_height"]
droplet_shadow = _formulas["droplet_shadow"]
light_plane = _formulas["light_plane"]
warped_time = _formulas["warped_time"]
rain_streak = _formulas["rain_streak"]
rain_on_glass = _formulas["rain_on_glass"]
ripple_slope = _formulas["ripple_slope"]
ripple_normal = _formulas["ripple_normal"]
iris_position = _formulas["iris_position"]
retroreflection = _formulas["retroreflection"]
interior_mapping = _formulas["interior_mapping"]
subsurface_offset = _formulas["subsurface_offset"]
limited_offset = _formulas["limited_offset"]
shard_edge = _formulas["shard_edge"]
refraction_cone = _formulas["refraction_cone"]
blur_tap = _formulas["blur_tap"]
decode_height = _formulas["decode_height"]
bumped_normal = _formulas["bumped_normal"]
faceted_normal = _formulas["faceted_normal"]
normal_from_heights = _formulas["normal_from_heights"]
snow_print = _formulas["snow_print"]
smooth_snow_print = _formulas["smooth_snow_print"]
parallax_occlusion = _formulas["parallax_occlusion"]
parallax_position = _formulas["parallax_position"]
parallax_shadow = _formulas["parallax_shadow"]
flow_phases = _formulas["flow_phases"]
flow_crossfade = _formulas["flow_crossfade"]
atlas_uv = _formulas["atlas_uv"]
distorted_uv = _formulas["distorted_uv"]
cloth = _formulas["cloth"]
cloth_mean = _formulas["cloth_mean"]
height_blend = _formulas["height_blend"]
height_blend_4 = _formulas["height_blend_4"]
border_mask = _formulas["border_mask"]
projection_mask = _formulas["projection_mask"]


def parallax_formulas(steps: int, secants: int = 1) -> tuple[Formula, Formula]:
    """`parallax_occlusion` and `parallax_shadow` with other counts than 16 and 1."""
    named = {f.name: documented(f) for f in _effects.shader_formulas(steps, secants)["relief"]}
    return named["parallax_occlusion"], named["parallax_shadow"]
