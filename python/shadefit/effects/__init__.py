"""Water, eyes, glass, relief, moving surfaces and layered materials.

The ideas are those of Brinck and Tang 2020 and Cloward 2017. No formula here is Naughty Dog's own:
each docstring says whether it is published, reconstructed or ours. See docs/effects.md.
"""

import itertools

from .._core import Formula
from .._core import effects as _effects
from .._formulas import documented, publish
from .._settings import defaults_of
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

_DEFAULT = defaults_of(_effects.settings())
_STEPS, _SECANTS = _DEFAULT.parallax_steps, _DEFAULT.parallax_secants
_formulas = publish(
    globals(), itertools.chain(*_effects.shader_formulas(_STEPS, _SECANTS).values())
)
__getattr__ = _formulas.attribute


def parallax_formulas(steps: int, secants: int = _SECANTS) -> tuple[Formula, Formula]:
    """`parallax_occlusion` and `parallax_shadow` with other counts than the default recipe's."""
    named = {f.name: documented(f) for f in _effects.shader_formulas(steps, secants)["relief"]}
    return named["parallax_occlusion"], named["parallax_shadow"]
