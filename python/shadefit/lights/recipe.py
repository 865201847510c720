"""The lights table of a recipe."""

from typing import Annotated, Any

from pydantic import Field

from .. import fuzz, lobes
from .._core import fuzz as _fuzz
from .._core import ltc as _ltc
from .._products import Products
from .._recipes import schema_of, settings_of
from ..io.containers import Texture, encode_dds
from ..io.schema import DistinctNames, Schema
from ..lobes._textured import StoredTable
from ._shipped import fuzz_lobe, ltc_named, published_layout

_Budget = Annotated[int, Field(ge=0)]
_FuzzMaterial: Any = schema_of(_fuzz.material_settings())
_VELVET = {"name": "crushed_velvet", "density": 0.2, "spread": 0.2, "tilt_degrees": 23.0}


class Settings(Schema):
    """A budget of 0 leaves that lobe out."""

    ggx_bytes: _Budget = 8192
    ggx_ops: _Budget = 80
    anisotropic_bytes: _Budget = 65536
    charlie_bytes: _Budget = 8192
    fuzz_bytes: _Budget = 4096
    fuzz: Annotated[list[_FuzzMaterial], DistinctNames] = [_FuzzMaterial.parse(_VELVET)]
    #: Also writes GGX as the two 64 x 64 tables of Heitz et al. 2016.
    published_layout: bool = False


def _published_dds(texels: Any) -> bytes:
    """The published files name RGBA16F by its Direct3D 9 code, and have no DX10 header."""
    dds = encode_dds(Texture.from_arrays([texels]))
    return dds[:84] + (113).to_bytes(4, "little") + dds[88:128] + dds[148:]


def bake(settings: Settings) -> list[Products]:
    wanted = [
        ("ggx", lobes.GGX, "max_bytes", settings.ggx_bytes),
        ("ggx_analytic", lobes.GGX, "max_ops", settings.ggx_ops),
        ("anisotropic_ggx", lobes.ANISOTROPIC_GGX, "max_bytes", settings.anisotropic_bytes),
        ("charlie", lobes.CHARLIE, "max_bytes", settings.charlie_bytes),
    ]
    for entry in settings.fuzz if settings.fuzz_bytes else []:
        lobe = fuzz_lobe(fuzz.Material(**settings_of(entry)))
        wanted.append((lobe.name, lobe, "max_bytes", settings.fuzz_bytes))
    fitted = [ltc_named(name, lobe, **{kind: size}) for name, lobe, kind, size in wanted if size]
    textures = {name: texels for ltc in fitted for name, texels in ltc.textures.items()}
    swapped = published_layout() if settings.published_layout else {}
    files = {f"luts/{name}.dds": _published_dds(texels) for name, texels in swapped.items()}
    tables = [StoredTable(*entry) for entry in (textures | swapped).items()]
    return [Products(_ltc.lights_products([ltc._core for ltc in fitted]), files, tables)]
