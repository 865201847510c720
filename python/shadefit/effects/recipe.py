"""The effects headers, one for each subject, and the textures that they read."""

import math

import numpy as np
from pydantic import Field

from .. import effects
from .._core import effects as _effects
from .._fit import Fit
from .._products import Header
from ..io.image_writers import encode_png
from ..io.schema import Schema

_SUBJECTS = {
    "water": "Droplets, rain streaks and ripples.",
    "eyes": "Refraction, caustic, limbus and retro-reflection of the eye.",
    "glass": "Rooms behind windows, depth in ice, cut faces of shards, and frosted glass.",
    "relief": "Normals from heights, footprints in snow, and parallax occlusion.",
    "surfaces": "Flow, atlases, distortion and cloth.",
    "layers": "Height blending, masks, and a stack of layers.",
}
_CONVENTIONS = (
    " After Brinck and Tang 2020 and Cloward 2017; no formula is Naughty Dog's own. Unit v and l point "
    "away from the surface, z is the normal in tangent space, and textures other than LUTs repeat."
)


class Droplet(Schema):
    contact_angle_degrees: float = Field(default=60.0, ge=1, le=90)
    ior: float = Field(default=effects.Droplet.ior, ge=1, le=2)
    blur: float = Field(default=effects.Droplet.blur, ge=0.015, le=0.15)


class Eye(Schema):
    cornea_radius: float = Field(default=effects.Eye.cornea_radius, gt=0)
    aperture_radius: float = Field(default=effects.Eye.aperture_radius, gt=0)
    iris_depth: float = Field(default=effects.Eye.iris_depth, gt=0)
    ior: float = Field(default=effects.Eye.ior, ge=1, le=2)
    blur: float = Field(default=effects.Eye.blur, ge=0.015, le=0.15)


class Settings(Schema):
    droplet: Droplet = Droplet()
    eye: Eye = Eye()
    ice_ior: float = Field(default=1.31, ge=1.05, le=4)
    glass_ior: float = Field(default=1.5, ge=1, le=1.8)
    lut_size: int = Field(default=32, ge=2, le=256)
    parallax_steps: int = Field(default=16, ge=1, le=256)
    parallax_secants: int = Field(default=1, ge=1, le=8)
    texture_size: int = Field(default=256, ge=128, le=8192)
    seed: int = Field(default=0, ge=0)


def _textures(settings: Settings, *names: str) -> dict[str, bytes]:
    made = {
        name: getattr(effects, f"{name}_texture")(settings.texture_size, seed=settings.seed)
        for name in names
    }
    return {
        f"textures/effects_{name}.png": encode_png(np.rint(texels * 65535).astype(np.uint16))
        for name, texels in made.items()
    }


def bake(settings: Settings) -> list[Header]:
    formulas = _effects.shader_formulas(settings.parallax_steps, settings.parallax_secants)
    size, drop = settings.lut_size, settings.droplet
    droplet = effects.Droplet(math.radians(drop.contact_angle_degrees), drop.ior, drop.blur)
    eye = effects.Eye(**settings.eye.model_dump())
    offset, limited = _effects.fit_subsurface_offset(settings.ice_ior)
    fits = {
        "water": [droplet.fit_caustic()],
        "eyes": [eye.fit_caustic(), eye.fit_ambient()],
        "glass": [effects.fit_refraction_cone(settings.glass_ior)],
    }
    for subject, fitted in fits.items():
        formulas[subject] += [fit.formula for fit in fitted]
    fits["glass"].append(Fit(offset))
    formulas["glass"].append(_effects.subsurface_offset_of(offset))
    luts = {
        "water": [droplet.caustic_lut(size)],
        "eyes": [eye.caustic_lut(size), eye.ambient_lut(size)],
        "glass": [effects.refraction_cone_lut(settings.glass_ior, 2 * size)],
    }
    files = {
        "water": _textures(settings, "ripple", "streak"),
        "surfaces": _textures(settings, "noise"),
    }
    return [
        Header(
            f"effects_{subject}",
            summary + _CONVENTIONS,
            formulas[subject],
            fits.get(subject, []),
            {offset.name: Fit(limited)} if subject == "glass" else {},
            luts.get(subject, []),
            files=files.get(subject, {}),
        )
        for subject, summary in _SUBJECTS.items()
    ]
