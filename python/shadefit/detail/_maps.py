"""Reads a material's files into the maps that the compiler takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import _images
from .._arrays import unmasked
from .._core import _texture
from .._core import detail as _detail
from .._images import Image
from ..io.blocks import block_kind, decode_texture, is_whole_blocks
from ..io.containers import FORMATS, Texture
from ..io.dds_reader import decode_dds
from ..io.engines import ENGINES
from ..io.files import reading
from ..io.images import one_channel, read_image, split_channel
from ..io.vector_maps import Convention, has_x_in_alpha, normal_map
from ._settings import Material

_COLOURS = ("colour", "specular")


@dataclass
class Maps:
    target: list[_texture.Channel]
    layers: list[_detail.Layer]
    #: Of the synthesised map, unless it is left to the compiler.
    size: _texture.Size | None
    is_linear: bool
    convention: Convention
    #: For each layer, its tile if the user has compressed it already.
    shipped: list[Texture | None]
    warnings: list[str]


def _image_of(source: Any, kind: str) -> tuple[Path, Image]:
    """With a name for messages. A gloss map, or one whose channel is named, has one channel."""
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
        if image.shape[2] == 2 and kind != "normal":
            raise ValueError(f"it has two channels, and a {kind} map needs three")
    # EXR holds linear light, and every other format's colours are encoded. Alpha never is.
    if kind in _COLOURS and path.suffix.lower() == ".exr" and name != "a":
        image = _images.linear_to_srgb(image[..., :3].clip(0, 1))
    return path, image


def _read(
    source: Any, material: Material, warnings: list[str], output: Convention | None = None
) -> tuple[list[_texture.Channel], Convention]:
    """A target or a tile, and its own convention. Directions are turned to that of the `output`."""
    path, image = _image_of(source, material.kind)
    if material.kind != "normal":
        channels, own = _images.channels(image[..., :3]), material.convention or "opengl"
        if material.kind == "anisotropy" and own != (output or own) and len(channels) == 3:
            channels[1] = _images.channel(image[..., 1], -1, 1)
        return channels, own
    with reading(path):
        normals = normal_map(image)
        convention, doubts = normals.convention(material.convention, path.stem)
    warnings += [f"{path}: {doubt}" for doubt in doubts]
    return normals.channels(flips_green=convention != (output or convention)), convention


def _compressed(source: Any, kind: str) -> Texture | None:
    """A tile's own blocks, if a GPU would read from them what the header expects."""
    if not isinstance(source, str) or not source.lower().endswith(".dds"):
        return None
    with reading(source) as path:
        texture = decode_dds(path.read_bytes())
        blocks = block_kind(texture.format)
        # A GPU reads 0 from the channels that these lack.
        if {4: 1, 5: 2}.get(blocks, 3) < {"gloss": 1, "normal": 2}.get(kind, 3):
            raise ValueError(f"it is {texture.format}, which has too few channels for a {kind} map")
        is_swizzled = kind == "normal" and has_x_in_alpha(decode_texture(texture))
    is_usable = blocks not in (0, 2) and "snorm" not in texture.format and not is_swizzled
    return texture if is_usable and is_whole_blocks(texture) else None


def _is_linear(material: Material, shipped: list[Texture | None]) -> bool:
    srgb = {FORMATS[texture.format].is_srgb for texture in shipped if texture}
    is_linear = material.kind in _COLOURS and (
        material.space == "linear" if material.space else True in srgb
    )
    if srgb - {is_linear}:
        raise ValueError(
            "a GPU decodes an sRGB DDS tile to linear, and leaves any other as it is: use sRGB "
            "tiles for colours that blend in linear space, and UNORM tiles for all else"
        )
    return is_linear


def _size(material: Material, target: _texture.Size) -> _texture.Size | None:
    if material.size is None:
        return None
    width = material.size[0]
    in_proportion = max(1, round(width * target.height / target.width))
    return _texture.Size(width, [*material.size, in_proportion][1])


def read_maps(material: Material) -> Maps:
    warnings: list[str] = []
    shipped = [_compressed(layer.detail, material.kind) for layer in material.layers]
    is_directed = material.kind in ("normal", "anisotropy")
    output = ENGINES[material.engine].convention if material.engine and is_directed else None
    target, convention = _read(material.target, material, warnings, output)
    convention = output or convention
    layers = [layer.core() for layer in material.layers]
    for index, (layer, settings) in enumerate(zip(layers, material.layers, strict=True)):
        if shipped[index] is None or is_directed:
            layer.tile, own = _read(settings.detail, material, warnings, convention)
            # Blocks whose green points the other way have to be encoded again.
            shipped[index] = shipped[index] if own == convention else None
        if texture := shipped[index]:
            levels = (decode_texture(texture, level) for level in range(len(texture.levels)))
            layer.shipped = [_images.channels(level[..., :3]) for level in levels]
        mask: Any = settings.mask
        is_constant = isinstance(mask, float)
        layer.mask = _images.channel(mask if is_constant else _image_of(mask, "gloss")[1][..., 0])
    size, is_linear = _size(material, target[0].size), _is_linear(material, shipped)
    return Maps(target, layers, size, is_linear, convention, shipped, warnings)
