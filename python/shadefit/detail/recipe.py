"""The detail header, and the compiled maps of any materials that the recipe lists."""

from .. import detail
from .._core import detail as _detail
from .._products import Products
from ..io.schema import Schema


class Settings(Schema):
    materials: list[detail.Material] = []


def bake(settings: Settings) -> list[Products]:
    files: dict[str, bytes] = {}
    names = set()
    for compiled in map(detail.compile_map, settings.materials):
        if compiled.name.lower() in names:
            raise ValueError(f"two detail materials are called {compiled.name!r}: give each a name")
        names.add(compiled.name.lower())
        files |= {f"textures/detail/{name}": content for name, content in compiled.files().items()}
    return [Products(_detail.products(), files)]
