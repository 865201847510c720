"""What each engine loads. A new engine is one row of the table. See docs/engines.md."""

import argparse
from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, ValidationInfo

from .._images import Image
from .blocks import block_kind, decode_texture, upside_down
from .containers import FORMATS, Texture
from .vector_maps import Convention


@dataclass(frozen=True)
class Engine:
    #: The languages of its headers, and their suffix if it is not the language's own.
    languages: tuple[str, ...]
    #: The file format of a LUT, and that of a material's textures.
    lut_format: str
    container: str
    #: The texel formats that it loads from the container. Others become one of its RGBA formats.
    formats: Set[str]
    header_suffix: str | None = None
    #: Whether it compiles the headers in half precision. In GLSL, only Vulkan does.
    has_halves: bool = True
    #: File formats whose last row a header's function would read at v = 0.
    flipped_formats: Set[str] = frozenset()
    #: Whether a mesh's v is 0 at the bottom of an image.
    v_is_up: bool = False
    #: Whether a material's textures need their rows reversed to agree with that.
    flips_maps: bool = False
    convention: Convention = "opengl"
    #: The attribute for skin's bytes, where the engine's glTF importer drops those with other names.
    vertex_attribute: str | None = None

    def loads_blocks(self, *kinds: int) -> bool:
        return set(kinds) <= set(map(block_kind, self.formats))

    def loadable(self, texture: Texture, is_normal: bool = False) -> Texture:
        """The texture itself, or else uncompressed with four channels."""
        if texture.format in self.formats:
            return texture
        levels = (decode_texture(texture, level) for level in range(len(texture.levels)))
        result = Texture.from_arrays([self._widened(level, is_normal) for level in levels])
        return replace(result, format=result.format + "-srgb" * FORMATS[texture.format].is_srgb)

    def _widened(self, texels: Image, is_normal: bool) -> Image:
        top = np.iinfo(texels.dtype).max if texels.dtype.kind == "u" else 1
        rgba = np.full((*texels.shape[:2], 4), top, texels.dtype)
        rgba[..., : texels.shape[2] if texels.shape[2] > 1 else 3] = texels
        if texels.shape[2] == 2:
            x, y = np.moveaxis(texels * np.float32(2 / top) - 1, -1, 0)
            rgba[..., 2] = is_normal * top * (0.5 + 0.5 * np.sqrt((1 - x * x - y * y).clip(0)))
        if texels.dtype == np.uint16 and "rgba16unorm" not in self.formats:
            return (rgba * np.float32(1 / top)).astype(np.float16)
        return rgba

    def oriented(self, texture: Texture) -> Texture:
        """A material's texture, with its rows in the order that the engine's meshes expect."""
        return upside_down(texture) if self.flips_maps else texture


def _named(*starts: str) -> frozenset[str]:
    return frozenset(name for name in FORMATS if name.startswith(starts) and "snorm" not in name)


_BLOCKS = _named("bc1", "bc3", "bc4", "bc5", "bc7")
_FLOATS = _named("rgba8", "rgba16float", "rgba32float")
_INTEGERS = _named("rgba8", "rgba16unorm")
_IMAGES = frozenset({"png", "exr"})

ENGINES = {
    "unity": Engine(
        ("hlsl",), "dds", "dds", _BLOCKS | _FLOATS,
        flipped_formats=_IMAGES, v_is_up=True, flips_maps=True, vertex_attribute="COLOR_0",
    ),
    "unreal": Engine(
        ("hlsl",), "exr", "dds", _INTEGERS,
        header_suffix="ush", convention="directx", vertex_attribute="COLOR_0",
    ),
    "godot": Engine(("godot",), "dds", "dds", _BLOCKS | _FLOATS, vertex_attribute="COLOR_0"),
    "blender": Engine(("osl", "materialx"), "exr", "png", _INTEGERS, v_is_up=True),
    # Its KTX2Loader takes BC3 for BC2.
    "threejs": Engine(
        ("glsl",), "ktx2", "ktx2", _named("bc1", "bc4", "bc5", "bc7") | _FLOATS,
        has_halves=False, flipped_formats=_IMAGES,
    ),
    "filament": Engine(("glsl",), "ktx", "ktx", _FLOATS, has_halves=False, vertex_attribute="COLOR_0"),
    "panda3d": Engine(
        ("glsl",), "dds", "dds", _named("bc1", "bc3", "bc4", "bc5") | _FLOATS,
        has_halves=False, flipped_formats=_IMAGES | {"dds"}, v_is_up=True,
    ),
}  # fmt: skip

#: Stands for no engine in particular: every file keeps its own format and row order.
ANY_ENGINE = Engine((), "dds", "dds", frozenset(FORMATS))


def engine_named(name: str | None) -> Engine:
    return ENGINES[name] if name else ANY_ENGINE


_HELP = "write files that this engine loads as they are"


def add_engine_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", choices=ENGINES, help=_HELP)


def _or_the_recipes(name: Any, info: ValidationInfo) -> Any:
    return name or (info.context or {}).get("engine")


_Name: Any = Literal[tuple(ENGINES)]
#: A setting. A material that is part of a recipe takes the recipe's.
EngineName = Annotated[
    _Name | None,
    BeforeValidator(_or_the_recipes),
    Field(validate_default=True, description=_HELP),
]
