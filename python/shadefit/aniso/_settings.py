"""What to read and what to write. The keys are also the options of `shadefit aniso`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from .._core import aniso as _aniso
from .._images import Wrap
from .._settings import choices_of, defaults_of
from ..io.blocks import Quality
from ..io.engines import Engine, EngineName, engine_named
from ..io.images import split_channel
from ..io.schema import Schema
from ..io.sources import File, Map, Stem
from ..io.vector_maps import Convention
from ._filter import FILTER, Kernel, Method

_ENCODING = defaults_of(_aniso.encoding_settings())
_Shader: Any = choices_of(_aniso.encoding_settings(), "target")
_Codes: Any = choices_of(_aniso.encoding_settings(), "codes")
SCALES = ("roughness", "alpha", "smoothness", "gloss")


class Encoding(Schema):
    name: Stem | None = Field(default=None, description="starts the names of the files written")
    engine: EngineName = None
    container: Literal["dds", "ktx2"] | None = Field(
        default=None, description="the file format (default: the engine's, or dds)"
    )
    target: _Shader = Field(
        default=_ENCODING.target,
        description="the shader: one of our header's, or an engine's stock one",
    )
    isotropic: bool | None = Field(
        default=None,
        description="write round lobes only (default: only where the gltf or "
        "filament shader would lose more of the normal map than anisotropy gains)",
    )
    compress: bool | None = Field(
        default=None,
        description="BC4, BC5 and BC7, or else 16 bits a channel (default: blocks, where they "
        "keep alpha and Direct3D loads them)",
    )
    quality: Quality = Field(
        default="ultrafast", description="of the BC7 encoder, whose blocks are then refitted"
    )
    codes: _Codes = Field(
        default=_ENCODING.codes,
        description="choose the matrix's codes by decoded error, or round them",
    )
    output_convention: Convention | None = Field(
        default=None, description="green up or down (default: directx for Unreal, else opengl)"
    )

    def core(self) -> dict[str, Any]:
        engine = self.loader()
        green_is_down = (self.output_convention or engine.convention) == "directx"
        # Blocks that would only be decoded again lose quality for nothing.
        compress = (
            False if self.compress is None and not engine.loads_blocks(4, 5, 7) else self.compress
        )
        return {**dict(self), "green_is_down": green_is_down, "compress": compress}

    def loader(self) -> Engine:
        """The engine that will load the files. Only Unreal has Unreal's shader."""
        return engine_named(self.engine or ("unreal" if self.target == "unreal" else None))

    def suffix(self) -> str:
        return self.container or self.loader().container


class Material(Encoding):
    """One material's maps. A map is FILE, FILE:CHANNEL or a constant."""

    normal: File | None = Field(default=None, description="tangent-space normals (default: flat)")
    convention: Convention | None = Field(
        default=None,
        description="whether green points up or down, in normal and flow maps (default: as the "
        "file's name says, or else opengl)",
    )
    normal_scale: float = Field(default=1.0, description="multiplies the normals' x and y")
    roughness: Map | None = Field(default=None, description="perceptual roughness, sqrt(alpha)")
    alpha: Map | None = Field(default=None, description="GGX alpha")
    smoothness: Map | None = Field(default=None, description="1 - roughness")
    gloss: Map | None = Field(default=None, description="gloss, on the curve of --gloss-alphas")
    roughness_b: Map | None = Field(default=None, description="roughness across the direction")
    alpha_b: Map | None = Field(default=None, description="alpha across the direction")
    smoothness_b: Map | None = Field(default=None, description="smoothness across the direction")
    gloss_b: Map | None = Field(default=None, description="gloss across the direction")
    gloss_alphas: list[Annotated[float, Field(gt=0, le=1)]] | None = Field(
        default=None,
        min_length=2,
        description="alpha at even steps of gloss from 0 to 1; log alpha is linear between them",
    )
    flow: File | None = Field(default=None, description="the direction, in red and green")
    angle_degrees: float = Field(default=0.0, description="turns the direction counter-clockwise")
    anisotropy: File | None = Field(default=None, description="a glTF anisotropy texture")
    strength: Map | None = Field(default=None, description="glTF's anisotropy strength")
    metallic: Map | None = Field(default=None, description="is packed into the gltf target's map")
    gltf: File | None = Field(default=None, description="read the maps from a .gltf or .glb")
    gltf_material: str | int | None = Field(
        default=None, description="its name or number (default: all)"
    )
    coverage: Map | None = Field(default=None, description="0 where the texture is empty")
    wrap: list[Wrap] | None = Field(
        default=None,
        min_length=1,
        max_length=2,
        description="one mode, or u's and v's (default: repeat, or the glTF sampler's)",
    )
    method: Method = Field(default=FILTER.method, description="the filter")
    kernel: Kernel = Field(default=FILTER.kernel, description="the footprint")
    resample: bool = Field(default=False, description="enlarge the top level to multiples of 4")

    def given(self, *keys: str) -> list[str]:
        return [key for key in keys if getattr(self, key) is not None]

    @model_validator(mode="after")
    def _maps_agree(self) -> Self:
        first, second = self.given(*SCALES), self.given(*(f"{scale}_b" for scale in SCALES))
        by_strength = self.given("anisotropy", "strength")
        in_gltf = self.given("normal", "flow", "metallic") + first + second + by_strength
        for clash in (
            first,
            second,
            second + by_strength[:1],
            self.given("flow", "anisotropy"),
            self.given("gltf") + in_gltf[:1],
        ):
            if len(clash) > 1:
                raise ValueError(f"give {clash[0]} or {clash[1]}, not both")
        if not first and not self.gltf:
            raise ValueError("give roughness, alpha, smoothness or gloss, as a map or a constant")
        if second and second != [f"{first[0]}_b"]:
            raise ValueError(f"{first[0]} goes with {first[0]}_b, not with {second[0]}")
        if self.flow and not second + by_strength:
            raise ValueError(f"flow needs {first[0]}_b or strength, or the lobes are round")
        packed = [v for v in (getattr(self, key) for key in first) if isinstance(v, str)]
        if self.target == "gltf" and self.metallic is None and packed and split_channel(*packed)[1]:
            raise ValueError(
                "the gltf target replaces your packed map, and would lose any metalness in it: give "
                "metallic, as FILE:b or a constant"
            )
        if self.gloss is not None and not self.gloss_alphas:
            raise ValueError(
                "engines differ on what gloss means: give gloss_alphas (such as 1 0.001), or use "
                "smoothness if it is 1 - roughness"
            )
        return self
