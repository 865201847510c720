"""The skin header: curvature functions, and three LUTs and a fit for each profile."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from .. import _core, skin
from .._fit import Fit
from .._products import Header
from ..io.schema import DistinctNames, Name, Schema
from ..io.sources import File

Sides = Annotated[list[Annotated[int, Field(ge=2, le=8192)]], Field(min_length=2, max_length=2)]


class Gaussians(Schema):
    variances: list[float]
    weights: list[list[float]]


class Dipole(Schema):
    scattering: list[float]
    absorption: list[float]
    eta: float = 1.3


class Material(Schema):
    """With no profile named, it is that of d'Eon and Luebke."""

    name: Name
    gaussians: Gaussians | None = None
    burley: list[float] | None = None
    dipole: Dipole | None = None
    measured: str | None = None
    table: File | None = None

    @model_validator(mode="after")
    def _has_one_profile(self) -> Self:
        if len(self.model_fields_set) > 2:
            raise ValueError("give just one of gaussians, burley, dipole, measured and table")
        self.build()
        return self

    def build(self) -> skin.Profile:
        if self.gaussians:
            return skin.Profile.gaussians(self.gaussians.variances, self.gaussians.weights)
        if self.dipole:
            return skin.Profile.dipole(**self.dipole.model_dump())
        if self.burley is not None:
            return skin.Profile.burley(self.burley)
        if self.measured is not None:
            return skin.Profile.dipole(self.measured)
        return skin.Profile.from_csv(self.table) if self.table else skin.Profile.deon_luebke()


class Shadow(Schema):
    size: Sides = [32, 128]
    min_width: float = Field(default=8.0, gt=0)
    sharpening: float = Field(default=10.0, ge=1, le=100)
    filter: Literal["smoothstep", "box"] = "smoothstep"
    fade: float = Field(default=0.04, ge=0, le=0.5)


class Settings(Schema):
    max_curvature: float = Field(default=1.0, gt=0)
    size: Sides = [32, 32]
    layout: Literal["warped", "linear", "faceworks"] = "warped"
    ambient_size: int = Field(default=64, ge=2, le=16384)
    shadow: Shadow = Shadow()
    materials: Annotated[list[Material], DistinctNames] = [Material(name="human")]


def bake(settings: Settings) -> list[Header]:
    formulas, luts, limit = list(_core.skin.shader_formulas()), [], settings.max_curvature
    fits: list[Fit] = []
    rivals = {}
    constants = [_core.Constant("max_curvature", limit, "The range of the LUTs and fits, in 1/mm.")]
    for material in settings.materials:
        profile, name, shadow = material.build(), material.name, settings.shadow
        tables = (
            skin.diffuse_lut(profile, (settings.size[0], settings.size[1]), limit, settings.layout),
            skin.ambient_lut(profile, settings.ambient_size, limit),
            skin.shadow_lut(profile, **shadow.model_dump()),
        )
        luts += [table.renamed(f"{name}_{table.name}") for table in tables]
        channels = skin.fit_diffuse(profile, limit).channels
        formulas.append(skin.DiffuseFit(channels, f"{name}_diffuse_fit").formula)
        fits += [fit.renamed(f"{name}_{fit.name}") for fit in channels]
        rivals[fits[-len(channels)].name] = skin.fit_spherical_gaussian(profile, 0, limit)
        if settings.shadow.fade > 0:
            leak = skin.shadow(
                profile, 0, 1 / shadow.min_width, shadow.sharpening, shadow.filter, 0
            )
            comment = "The light that the shadow LUT's fade keeps out of the umbra."
            constants.append(_core.Constant(f"{name}_faded_leak", float(leak.max()), comment))
    summary = (
        "Pre-integrated skin, after Penner 2011 and Patry 2020. For each light, take "
        "directional_curvature or slope_curvature of the vertex's tensor, and use a material's "
        "diffuse lookup or fit in place of saturate(n.l). Albedo and 1 / pi stay outside."
    )
    return [Header("skin", summary, formulas, fits, rivals, luts, constants)]
