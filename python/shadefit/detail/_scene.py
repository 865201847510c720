"""The target and the layers, as a GPU will see them at any size."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import _images, aniso
from .._arrays import unmasked
from .._core import Formula
from .._core import detail as _detail
from .._images import Image, Shape, resize, to_unorm8
from ..io.blocks import block_kind, decode_texture, encode_level
from ..io.containers import FORMATS, Texture
from ..io.dds_reader import decode_dds
from ..io.files import reading
from ..io.images import normal_channels, one_channel, read_image, split_channel, without_dxt5nm
from ._settings import Material

FORMULAS = {formula.name: formula for formula in _detail.shader_formulas()}
#: Of the kinds that have fewer than three.
CHANNELS = {"gloss": 1, "normal": 2}
IN_PLACE = _detail.Placement([1, 1], 0, [0, 0])
_COLOURS = ("colour", "specular")
_VECTORS = ("normal", "anisotropy")
_FORMATS = {"gloss": "bc4-r-unorm", "normal": "bc5-rg-unorm", "anisotropy": "bc7-rgba-unorm"}


def _read(source: Any, kind: str) -> Image:
    """With three channels, in [0, 1] unless it is a float image."""
    if isinstance(source, str):
        path, name = split_channel(source)
        image = read_image(path)
    else:
        path, name, image = Path("the array"), None, np.atleast_3d(unmasked("the array", source))
    with reading(path):
        if image.ndim > 3 or image.shape[2] > 4:
            raise ValueError(f"its shape is {image.shape}, not (height, width, up to 4 channels)")
        if image.dtype.kind not in "fb" and image.dtype.name not in ("uint8", "uint16"):
            raise ValueError(f"it holds {image.dtype}: use uint8, uint16, or floats in [0, 1]")
        image = image.astype(image.dtype.newbyteorder("="), copy=False)
        _images.mip_shapes(image.shape)
        if image.dtype.kind == "f" and not np.isfinite(image).all():
            raise ValueError("it has texels that are NaN or infinite")
        if image.dtype.kind == "f" and image[::8, ::8, :3].mean(dtype=float) > 2:
            raise ValueError("its floats are far above 1: scale them to [0, 1]")
        if kind == "gloss" or name:
            image = one_channel(image, name)[..., None]
        if kind == "normal":
            vectors, scale, offset = normal_channels(without_dxt5nm(image))
            xyz = resize(vectors, (image.shape[0], image.shape[1])) * scale + offset
            if xyz.shape[2] == 2:
                return np.asarray(0.5 + 0.5 * aniso.decode_normal(np.clip(0.5 + 0.5 * xyz, 0, 1)))
            xyz[..., 2] = np.maximum(xyz[..., 2], 1e-3)
            xyz *= 0.5 / np.sqrt(np.einsum("...i,...i", xyz, xyz))[..., None]
            return np.asarray(np.add(xyz, 0.5, out=xyz))
        if image.shape[2] == 2:
            raise ValueError(f"it has two channels, and a {kind} map needs three")
        if kind in _COLOURS and path.suffix.lower() == ".exr":
            # EXR holds linear light, and every other format's colours are encoded.
            image = FORMULAS["linear_to_srgb"](image[..., :3].clip(0, 1))
        return np.broadcast_to(image[..., :3], (*image.shape[:2], 3))


def _shipped(source: Any, kind: str) -> Texture | None:
    """A tile that the user has already compressed."""
    if not isinstance(source, str) or not source.lower().endswith(".dds"):
        return None
    with reading(source) as path:
        texture = decode_dds(path.read_bytes())
        # A GPU reads 0 from the channels that these lack.
        if {4: 1, 5: 2}.get(block_kind(texture.format), 3) < CHANNELS.get(kind, 3):
            raise ValueError(f"it is {texture.format}, which has too few channels for a {kind} map")
    # The header reads x from red, so DXT5nm has to be encoded again.
    is_bc3_normal = kind == "normal" and block_kind(texture.format) == 3
    if is_bc3_normal and without_dxt5nm(decode_texture(texture)).shape[2] == 2:
        return None
    return texture if FORMATS[texture.format].block_side > 1 else None


def _centred(tile: Image) -> Image:
    """A power lifts a dark channel and a gain lowers a bright one. Neither adds contrast."""
    values = resize(tile, (tile.shape[0], tile.shape[1])).clip(0, 1)
    median = np.median(values, (0, 1)).clip(0.02)
    return np.asarray(
        values ** (np.log(0.5) / np.log(median.clip(max=0.5))) * 0.5 / median.clip(0.5)
    )


def _operator(material: Material) -> _detail.Operator:
    return _detail.Operator.__members__["none" if material.kind in _VECTORS else material.operator]


def formulas_of(material: Material, is_linear: bool) -> list[Formula]:
    """The functions of its header. The first two mix the layers, and blend over them."""
    return _detail.material_formulas(
        _detail.Kind.__members__[material.kind if material.kind in _VECTORS else "colour"],
        _operator(material),
        material.beta,
        material.kind in _COLOURS and not is_linear,
        material.convention == "directx",
        [layer.core() for layer in material.layers],
    )


@dataclass(frozen=True)
class Sampler:
    """RGBA8 mips."""

    levels: list[Image]
    is_srgb: bool

    @staticmethod
    def of(levels: list[Image], is_srgb: bool) -> "Sampler":
        def rgba(level: Image) -> Image:
            count = level.shape[2]
            order = [0, min(1, count - 1), count - 1, 0]
            return np.ascontiguousarray(level if count == 4 else level[..., order])

        return Sampler([rgba(level) for level in levels], is_srgb)

    @staticmethod
    def of_texture(texture: Texture) -> "Sampler":
        levels = [decode_texture(texture, level) for level in range(len(texture.levels))]
        return Sampler.of(levels, FORMATS[texture.format].is_srgb)

    def rows(
        self, placement: _detail.Placement, shape: Shape, rows: range, wrap: _images.Wrap = "repeat"
    ) -> Image:
        wraps, size = _images.wraps(wrap), _images.size(shape)
        return _detail.sample_rows(
            self.levels, self.is_srgb, wraps, placement, size, rows.start, rows.stop
        )


class Scene:
    """Texels are as textures store them, but linear if the blend is. Values are decoded texels."""

    def __init__(self, material: Material) -> None:
        self.material, kind = material, material.kind
        self.is_overlay = kind not in _VECTORS
        is_colour = kind in _COLOURS
        shipped = [_shipped(layer.detail, kind) for layer in material.layers]
        srgb = {FORMATS[texture.format].is_srgb for texture in shipped if texture}
        self.is_linear = is_colour and (
            material.space == "linear" if material.space else True in srgb
        )
        if srgb - {self.is_linear}:
            raise ValueError(
                "a GPU decodes an sRGB DDS tile to linear, and leaves any other as it is: use sRGB "
                "tiles for colours that blend in linear space, and UNORM tiles for all else"
            )
        if material.centre and (srgb or not self.is_overlay):
            raise ValueError("centre needs colour, gloss or specular tiles that are not compressed")
        self.format = _FORMATS.get(kind, "bc1-rgba-unorm") + "-srgb" * self.is_linear
        self.operator = _operator(material)
        self.formulas = formulas_of(material, self.is_linear)
        self.target = self._texels(_read(material.target, kind))
        self.shape: Shape = (self.target.shape[0], self.target.shape[1])
        self.masks = [
            _read(x.mask, "gloss")[..., :1]
            if not isinstance(x.mask, float)
            else np.full((1, 1, 1), x.mask)
            for x in material.layers
        ]
        self.tiles: list[Texture] = []
        self.shipping: list[Sampler] = []
        #: What the compiler inverts against.
        self.assumed: list[Sampler] = []
        for layer, texture in zip(material.layers, shipped, strict=True):
            source = None
            if texture is None:
                tile = _read(layer.detail, kind)
                tile = self._texels(_centred(tile) if material.centre else tile)
                shapes = _images.mip_shapes(tile.shape)
                codes = [self.codes(resize(tile, shape)) for shape in shapes]
                texture = Texture(
                    self.format, shapes[0][1], shapes[0][0], list(map(self.encode, codes))
                )
                source = None if material.compensate else Sampler.of(codes, self.is_linear)
            self.tiles.append(texture)
            self.shipping.append(Sampler.of_texture(texture))
            self.assumed.append(source or self.shipping[-1])

    def _texels(self, image: Image) -> Image:
        if not self.is_linear:
            return image
        values = resize(image, (image.shape[0], image.shape[1]))
        return np.asarray(FORMULAS["srgb_to_linear"](values.clip(0, 1, out=values)))

    def stored(self, texels: Image) -> Image:
        return FORMULAS["linear_to_srgb"](texels.clip(0, 1)) if self.is_linear else texels

    def codes(self, texels: Image) -> Image:
        return to_unorm8(self.stored(texels))

    def encode(self, codes: Image) -> bytes:
        def strip(rows: range) -> bytes:
            return encode_level(codes[rows.start : rows.stop], self.format)

        return b"".join(_images.in_strips(strip, codes.shape))

    def values(self, texels: Image) -> Image:
        if self.is_overlay:
            return texels
        if self.material.kind == "normal":
            return np.asarray(aniso.decode_normal(texels[..., :2].clip(0, 1)))
        return np.asarray(aniso.decode_matrix(texels.clip(0, 1)))

    def texels(self, values: Image) -> Image:
        if self.is_overlay:
            return values
        if self.material.kind == "normal":
            return 0.5 + 0.5 * values
        return np.asarray(aniso.encode_matrix(values.clip(-1, 1)))

    def detail(self, samplers: list[Sampler], shape: Shape, rows: range) -> Image:
        layers = self.material.layers
        samples = [
            s.rows(x.placement(), shape, rows) for s, x in zip(samplers, layers, strict=True)
        ]
        plain = (layers[0].hue_degrees, layers[0].saturation, layers[0].value) == (0, 1, 1)
        if (
            self.is_overlay
            and plain
            and len(layers) == 1
            and self.masks[0].size == self.masks[0].flat[0] == 1
        ):
            return samples[0]
        masks = np.zeros_like(samples[0])
        for index, mask in enumerate(self.masks):
            masks[..., index : index + 1] = resize(mask, shape, self.material.wrap, rows)
        mixed = self.formulas[0](*(samples * 3)[:3], masks.clip(0, 1, out=masks))
        return np.asarray(mixed.clip(0, 1, out=mixed) if self.is_overlay else mixed)

    def blend(self, s: Image, detail: Image) -> Image:
        """From texels to texels."""
        return self.texels(self.formulas[1](s, detail))

    def invert(self, target: Image, detail: Image) -> Image:
        """From texels to the nearest texels that can be stored."""
        if self.is_overlay:
            name = (
                "invert_smooth_overlay" if self.material.operator == "smooth" else "invert_overlay"
            )
            return np.asarray(FORMULAS[name](target.clip(0, 1), detail).clip(0, 1))
        if self.material.kind == "anisotropy":
            return self.texels(
                FORMULAS["invert_matrices"](self.values(target), detail, self.material.beta)
            )
        s = FORMULAS["invert_normals"](self.values(target), detail)
        s[..., 2] = np.maximum(s[..., 2], 1e-6)
        return self.texels(s / np.sqrt(np.einsum("...i,...i", s, s))[..., None]).clip(0, 1)
