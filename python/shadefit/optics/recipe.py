"""The optics table of a recipe."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from .. import optics
from .._core import optics as _optics
from .._products import Products
from .._recipes import schema_of, settings_of
from ..io.schema import DistinctNames, Name, Schema
from ..io.sources import File


class Material(Schema):
    name: Name
    n: float | None = Field(default=None, ge=_optics.INDICES.low, le=_optics.INDICES.high)
    kappa: float = Field(default=0.0, ge=_optics.EXTINCTIONS.low, le=_optics.EXTINCTIONS.high)
    #: A refractiveindex.info file, which gives a fit for each of R, G and B.
    file: File | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.n is None) == (self.file is None) or (self.file and self.kappa):
            raise ValueError("give either n (and kappa), or a file")
        return self

    def settings(self) -> dict[str, Any]:
        if self.file is None:
            return {"name": self.name, "spectrum": [[self.n], [self.kappa], [1.0]]}
        measured = optics.Material.load(self.file)
        weights = optics.colour_weights().T
        return {"name": self.name, "spectrum": [measured.n, measured.kappa, *weights]}


Settings = schema_of(_optics.settings(), materials=(Annotated[list[Material], DistinctNames], None))


def bake(settings: Schema) -> list[Products]:
    return [Products(_optics.products(settings_of(settings), optics._observer("srgb")))]
