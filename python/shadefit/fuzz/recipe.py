"""The fuzz header: general functions, and drop-in ones for each material."""

import dataclasses
import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from .. import fuzz
from .._core import fuzz as _fuzz
from .._fit import Fit
from .._products import Header
from ..io.schema import DistinctNames, Name, Schema


class Material(Schema):
    name: Name
    density: float = Field(ge=0)
    spread: float = Field(ge=0, le=1)
    tilt_degrees: float = Field(0.0, ge=0, le=90)
    phase: fuzz.Phase = "sggx"
    p_s: Literal["refined", "published", "exact"] = "refined"
    energy: Literal["preserving", "published"] = "preserving"
    ambient: Literal["fitted", "published"] = "fitted"
    deferred: bool = False
    brightness: float = Field(fuzz.Material.brightness, ge=0)
    wrap: float = Field(fuzz.Material.wrap, ge=0, le=1)

    @staticmethod
    def of(material: fuzz.Material) -> "Material":
        fields = dataclasses.asdict(material)
        return Material(tilt_degrees=math.degrees(fields.pop("tilt")), **fields)

    def build(self) -> fuzz.Material:
        fields = self.model_dump(exclude={"tilt_degrees"})
        return fuzz.Material(tilt=math.radians(self.tilt_degrees), **fields)


class Settings(Schema):
    #: The range of the fits of G and Q.
    max_density: float = Field(1.0, ge=0.01, le=100)
    #: The phase functions that get the coefficient LUTs and the two-stage fit.
    tables: list[fuzz.Phase] = ["sggx"]
    lut_size: int = Field(65, ge=2, le=1025)
    materials: Annotated[list[Material], DistinctNames] = [
        Material.of(fuzz.CRUSHED_VELVET),
        Material.of(fuzz.DEFERRED),
    ]

    @model_validator(mode="after")
    def _densities_are_fitted(self) -> Self:
        for material in self.materials:
            if material.density > self.max_density:
                raise ValueError(
                    f"the density of {material.name} is {material.density:g}, above max_density = "
                    f"{self.max_density:g}: raise max_density"
                )
        return self


def bake(settings: Settings) -> list[Header]:
    shared = fuzz._shared_fits(settings.max_density)
    phases = list(dict.fromkeys(settings.tables))
    two_stage = [fuzz.fit_p_s_two_stage(phase) for phase in phases]
    formulas = [*_fuzz.shader_formulas(), *shared.formulas, *(fit.formula for fit in two_stage)]
    fits = [
        *map(Fit, (shared.g, shared.q, shared.mean_p_s, shared.schlick_normalisation)),
        *two_stage,
    ]
    constants = []
    rivals: dict[str, Fit] = {}
    for material in (entry.build() for entry in settings.materials):
        baked = material._baked(settings.max_density)
        formulas += baked.formulas
        constants += baked.constants
        fits += map(Fit, baked.fits)
        rivals |= {name: Fit(rival) for name, rival in baked.rivals.items()}
    summary = (
        "Anisotropic fuzz, after Patry 2020, Samurai Shading in Ghost of Tsushima. Directions point "
        "away from the surface: n is the layer's normal, t the fibre, u points to the light and v to "
        "the viewer. The drop-in functions for each material come last."
    )
    luts = [lut for phase in phases for lut in fuzz.p_s_coefficient_luts(phase, settings.lut_size)]
    return [Header("fuzz", summary, formulas, fits, rivals, luts, constants)]
