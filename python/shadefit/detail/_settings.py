"""What to compile. The keys are also the options of `shadefit detail`."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, InstanceOf

from .._core import detail as _detail
from .._images import Wrap
from .._settings import choices_of, defaults_of
from ..io.engines import EngineName
from ..io.schema import Schema
from ..io.sources import File, Map, Stem
from ..io.vector_maps import Convention


def _pair(value: Any) -> Any:
    values = list(value) if isinstance(value, list | tuple) else [value]
    return values * 2 if len(values) == 1 else values


_CORE = defaults_of(_detail.settings())
_Kind: Any = choices_of(_detail.settings(), "kind")
_Operator: Any = choices_of(_detail.settings(), "operator")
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

    def core(self) -> _detail.Layer:
        """Without its maps."""
        core = _detail.Layer()
        core.placement.tiling, core.placement.offset = self.tiling, self.offset
        core.placement.rotation = math.radians(self.rotation_degrees)
        core.hsv = [self.hue_degrees / 360, self.saturation, self.value]
        return core


class Material(Schema):
    target: File | Array
    layers: list[Layer] = Field(min_length=1, max_length=3)
    name: Stem | None = Field(default=None, description="starts the names of the files written")
    kind: _Kind = Field(default=_CORE.kind, description="what the maps hold")
    size: list[Annotated[int, Field(ge=1)]] | None = Field(
        default=None,
        min_length=1,
        max_length=2,
        description="the synthesised map's width, and height (default: a quarter of the target's)",
    )
    operator: _Operator = Field(default=_CORE.operator, description="the blend")
    space: Literal["encoded", "linear"] | None = Field(
        default=None, description="where colours blend (default: linear only for an sRGB DDS tile)"
    )
    beta: float = Field(
        default=_CORE.beta, ge=0, lt=1, description="the detail's share of an anisotropy"
    )
    convention: Convention | None = Field(
        default=None,
        description="whether green points up or down in normal and matrix maps (default: as each "
        "file's name says, or else opengl)",
    )
    wrap: Wrap = Field(default=_CORE.wrap, description="the synthesised map's sampler")
    centre: bool = Field(default=_CORE.centre, description="move each tile's median to one half")
    compensate: bool = Field(
        default=_CORE.compensate, description="invert against the compressed tiles"
    )
    least_squares: bool = Field(
        default=_CORE.least_squares, description="solve a magnified top level"
    )
    refine: bool = Field(
        default=_CORE.refine, description="refine BC1 blocks for the error after the blend"
    )
    engine: EngineName = None
    container: Literal["dds", "ktx2"] | None = Field(
        default=None, description="the file format (default: the engine's, or dds)"
    )

    def core(self, is_linear: bool, convention: str) -> dict[str, Any]:
        """The maps decide these two arguments where the settings do not."""
        return {**dict(self), "is_linear": is_linear, "green_is_down": convention == "directx"}
