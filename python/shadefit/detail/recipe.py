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
    summary = (
        "Blends of a synthesised map s over tiling detail d, and their inverses for a target t, after "
        "Patry 2020, Samurai Shading in Ghost of Tsushima. shadefit detail also writes a header for "
        "each material, with its layers and colour space folded in."
    )
    return [Products.of("detail", summary, _detail.shader_formulas(), files=files)]
