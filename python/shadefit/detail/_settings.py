"""What to compile. The keys are also the options of `shadefit detail`."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, InstanceOf

from .._core import detail as _detail
from .._images import Wrap
from ..io.schema import Schema
from ..io.sources import File, Map, Stem


def _pair(value: Any) -> Any:
    values = list(value) if isinstance(value, list | tuple) else [value]
    return values * 2 if len(values) == 1 else values


Array = InstanceOf[np.ndarray[Any, Any]]
Pair = BeforeValidator(_pair)
Two = Field(min_length=2, max_length=2)


class Layer(Schema):
    detail: File | Array
    tiling: Annotated[list[Annotated[float, Field(ge=-1e4, le=1e4)]], Pair, Two] = [1.0, 1.0]
    rotation_degrees: float = 0.0
    offset: Annotated[list[float], Pair, Two] = [0.0, 0.0]
    hue_degrees: float = 0.0
    saturation: float = Field(default=1.0, ge=0)
    value: float = Field(default=1.0, ge=0)
    mask: Map | Array = 1.0

    def placement(self) -> _detail.Placement:
        return _detail.Placement(self.tiling, math.radians(self.rotation_degrees), self.offset)

    def core(self) -> _detail.Layer:
        return _detail.Layer(
            self.placement(), [self.hue_degrees / 360, self.saturation, self.value]
        )


class Material(Schema):
    target: File | Array
    layers: list[Layer] = Field(min_length=1, max_length=3)
    name: Stem | None = Field(default=None, description="starts the names of the files written")
    kind: Literal["colour", "gloss", "specular", "normal", "anisotropy"] = Field(
        default="colour", description="what the maps hold"
    )
    size: list[Annotated[int, Field(ge=1)]] | None = Field(
        default=None,
        min_length=1,
        max_length=2,
        description="the synthesised map's width, and height (default: a quarter of the target's)",
    )
    operator: Literal["smooth", "overlay"] = Field(default="smooth", description="the blend")
    space: Literal["encoded", "linear"] | None = Field(
        default=None, description="where colours blend (default: linear only for an sRGB DDS tile)"
    )
    beta: float = Field(default=0.5, ge=0, lt=1, description="the detail's share of an anisotropy")
    convention: Literal["opengl", "directx"] = Field(
        default="opengl", description="whether green points up or down in normal and matrix maps"
    )
    wrap: Wrap = Field(default="repeat", description="the synthesised map's sampler")
    centre: bool = Field(default=False, description="move each tile's median to one half")
    compensate: bool = Field(default=True, description="invert against the compressed tiles")
    least_squares: bool = Field(default=True, description="solve a magnified top level")
    refine: bool = Field(
        default=True, description="refine BC1 blocks for the error after the blend"
    )
    container: Literal["dds", "ktx2"] = Field(default="dds", description="the file format")
