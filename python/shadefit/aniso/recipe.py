"""The aniso header, and the textures of any materials that the recipe lists."""

from .. import aniso
from .._core import aniso as _aniso
from .._products import Products
from ..io.schema import Schema
from ._lists import distinct_materials, report_file


class Settings(Schema):
    materials: list[aniso.Material] = []


def bake(settings: Settings) -> list[Products]:
    files: dict[str, bytes] = {}
    reports = []
    for compiled in map(aniso.compile_material, distinct_materials(settings.materials)):
        reports.append(compiled.report)
        files |= {f"textures/aniso/{name}": content for name, content in compiled.files().items()}
        files["textures/aniso/report.json"] = report_file(reports)
    summary = (
        "Anisotropic GGX from filtered maps, after Patry 2020, Samurai Shading in Ghost of Tsushima. "
        "Sample the normal and matrix maps that shadefit aniso writes, with any filter and as linear "
        "data. Pass the two samples to decode, and its result to highlight or to the GGX terms."
    )
    return [Products.of("aniso", summary, _aniso.shader_formulas(), files=files)]
