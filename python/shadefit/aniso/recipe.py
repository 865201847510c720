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
    return [Products(_aniso.products(), files)]
