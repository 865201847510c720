"""The skin table of a recipe."""

from typing import Annotated, Any, Self

from pydantic import model_validator

from .. import skin
from .._core import skin as _skin
from .._products import Products
from .._recipes import schema_of, settings_of
from .._settings import defaults_of
from ..io.schema import DistinctNames, Name, Schema
from ..io.sources import File


class Gaussians(Schema):
    variances: list[float]
    weights: list[list[float]]


class Dipole(Schema):
    scattering: list[float]
    absorption: list[float]
    eta: float | None = None


class Traced(Schema):
    colour: list[float]
    mean_free_path: list[float]
    ior: float = 1.4


class Material(Schema):
    """With no profile named, it is that of d'Eon and Luebke."""

    name: Name
    gaussians: Gaussians | None = None
    burley: list[float] | None = None
    dipole: Dipole | None = None
    traced: Traced | None = None
    measured: str | None = None
    table: File | None = None

    @model_validator(mode="after")
    def _has_one_profile(self) -> Self:
        if len(self.model_fields_set) > 2:
            raise ValueError(
                "give just one of gaussians, burley, dipole, traced, measured and table"
            )
        self.build()
        return self

    def build(self) -> skin.Profile:
        if self.gaussians:
            return skin.Profile.gaussians(self.gaussians.variances, self.gaussians.weights)
        if self.dipole:
            return skin.Profile.dipole(**self.dipole.model_dump())
        if self.traced:
            return skin.Profile.traced(**self.traced.model_dump())
        if self.burley is not None:
            return skin.Profile.burley(self.burley)
        if self.measured is not None:
            return skin.Profile.dipole(self.measured)
        return skin.Profile.from_csv(self.table) if self.table else skin.Profile.deon_luebke()

    def settings(self) -> dict[str, Any]:
        return {"name": self.name, "profile": self.build()._core}


_MATERIALS = [Material(name=each["name"]) for each in defaults_of(_skin.settings()).materials]
Settings = schema_of(
    _skin.settings(), materials=(Annotated[list[Material], DistinctNames], _MATERIALS)
)


def bake(settings: Schema) -> list[Products]:
    return [Products(_skin.products(settings_of(settings)))]
