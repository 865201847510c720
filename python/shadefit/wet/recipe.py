"""The wet header, for one liquid on one kind of solid."""

from pydantic import Field

from .. import _core, wet
from .._fit import Fit
from .._products import Header
from ..io.schema import Schema


class Settings(Schema):
    n_liquid: float = Field(default=4 / 3, ge=1, le=2)
    n_solid: float = Field(default=1.5, ge=1, le=4)
    k: float = Field(default=0.235, ge=0.01, le=1)


def bake(settings: Settings) -> list[Header]:
    wetting = wet._wetting(**settings.model_dump())
    trapped, contact = wet.film_constants(settings.n_liquid, settings.n_solid)
    summary = (
        "Wet surfaces. wet_surface takes a whole material from dry to puddle; the albedo fits are "
        "its parts. Colours are linear, and normals are in tangent space."
    )
    return [
        Header(
            "wet",
            summary,
            [*_core.wet.shader_formulas(), *wetting.formulas],
            [Fit(ours) for ours, _ in wetting.fits],
            {ours.name: Fit(rival) for ours, rival in wetting.fits},
            constants=[
                _core.Constant("trapped", trapped, "For a clear film of this liquid."),
                _core.Constant("contact", contact, ""),
                _core.Constant("k", settings.k, ""),
            ],
        )
    ]
