"""The optics header: exact forms, fits, the DFG, and each material's and film's own."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from .. import _core, optics
from .._core import optics as _optics
from .._fit import Fit
from .._products import Header
from ..io.schema import DistinctNames, Name, Schema
from ..io.sources import File


class Material(Schema):
    name: Name
    n: float | None = Field(default=None, ge=0.001, le=1000)
    kappa: float = Field(default=0.0, ge=0, le=1000)
    #: A refractiveindex.info file, which gives a fit for each of R, G and B.
    file: File | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.n is None) == (self.file is None) or (self.file and self.kappa):
            raise ValueError("give either n (and kappa), or a file")
        return self

    def contests(self) -> dict[str, tuple[Fit, Fit]]:
        name = f"{self.name}_fresnel"
        if self.n is not None:
            ours, rival = (optics.fit_fresnel(self.n, self.kappa, p) for p in (False, True))
            return {name: (ours, rival)}
        material = optics.Material.load(self.file or "")
        pairs = zip(material.fit_fresnel(), material.fit_fresnel(published=True), strict=True)
        return {f"{name}_{channel}": pair for channel, pair in zip("rgb", pairs, strict=True)}


class Film(Schema):
    name: Name
    n_film: float = Field(ge=1, le=10)
    n_base: float = Field(ge=0.001, le=1000)
    kappa_base: float = Field(default=0.0, ge=0, le=1000)
    max_thickness_nm: float = Field(default=1000.0, gt=0, le=1e5)
    rows: int = Field(default=32, ge=2, le=1024)
    columns: int = Field(default=128, ge=2, le=4096)


class Settings(Schema):
    dfg_size: int = Field(default=128, ge=2, le=4096)
    dfg_layout: Literal["warped", "conventional"] = "warped"
    materials: Annotated[list[Material], DistinctNames] = [
        Material(name="glass", n=1.5),
        Material(name="water", n=4 / 3),
    ]
    films: Annotated[list[Film], DistinctNames] = [Film(name="soap", n_film=1.33, n_base=1.0)]


def bake(settings: Settings) -> list[Header]:
    solvers = (
        _optics.fit_mean_fresnel, _optics.fit_beckmann_g1, _optics.fit_dfg_small,
        _optics.fit_dfg_large, _optics.fit_burley_albedo,
    )  # fmt: skip
    contests = {
        ours.name: (Fit(ours), Fit(rival)) for ours, rival in (solve() for solve in solvers)
    }
    constants = []
    for material in settings.materials:
        for name, pair in material.contests().items():
            contests[name] = pair
            constants.append(_core.Constant(f"{name}_f0", float(pair[0](1.0)), ""))
    fits = [ours.renamed(name) for name, (ours, _) in contests.items()]
    luts = [optics.dfg_lut(settings.dfg_size, settings.dfg_layout), optics.mean_ggx_albedo_lut()]
    for film in settings.films:
        base, size = complex(film.n_base, film.kappa_base), (film.rows, film.columns)
        table = optics.thin_film_lut(film.n_film, base, film.max_thickness_nm, size)
        luts.append(table.renamed(f"{film.name}_film"))
    summary = (
        "Surface optics: Fresnel, microfacets, diffuse models and thin films. Directions point away "
        "from the surface, alpha is roughness squared, and indices are relative to the outside."
    )
    formulas = [*_optics.shader_formulas(), *(fit.formula for fit in fits)]
    rivals = {name: rival for name, (_, rival) in contests.items()}
    return [Header("optics", summary, formulas, fits, rivals, luts, constants)]
