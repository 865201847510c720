"""Texels to and from the bytes of a mip level.

The core encodes and decodes BC4 and BC5. ispc-texcomp gives it BC1 and BC7 blocks to improve on,
and imagecodecs decodes the colour formats.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from .._core import _texture
from .._images import Image, Shape, resize, size
from .containers import FORMATS, Texture
from .files import Bytes

#: Of BC7, from quickest to best.
Quality = Literal["ultrafast", "veryfast", "fast", "basic", "slow"]


def block_kind(format: str) -> int:
    """The n of BCn, or 0."""
    return int(format[2]) if format.startswith("bc") else 0


def block_encoder(quality: Quality = "ultrafast") -> Callable[[int, Image], bytes]:
    """ispc-texcomp, as the core's BlockEncoder."""
    import imagecodecs
    import ispc_texcomp

    def encode(kind: int, texels: Image) -> bytes:
        height, width, _ = texels.shape
        surface = ispc_texcomp.RGBASurface(texels.data, width, height, 4 * width)
        if kind == 1:
            return bytes(ispc_texcomp.compress_blocks_bc1(surface))
        profile = ispc_texcomp.BC7EncSettings.from_profile(quality)
        blocks: bytes = ispc_texcomp.compress_blocks_bc7(surface, profile)
        texels[...] = imagecodecs.bcn_decode(blocks, kind, shape=texels.shape)
        return blocks

    return encode


def encode_level(texels: Image, format: str, quality: Quality = "ultrafast") -> bytes:
    """Opaque BC1, BC4, BC5 or BC7 blocks, from (height, width, channels)."""
    count = {4: 1, 5: 2}.get(block_kind(format), 3)
    values = resize(texels[..., :count], (texels.shape[0], texels.shape[1]))
    packing = _texture.Packing.__members__[format[:3]]
    return _texture.encode_blocks(values, packing, block_encoder(quality))


def decode_level(content: Bytes, format: str, shape: Shape) -> Image:
    """The stored values, as (height, width, channels).

    BC4 and BC5 interpolate more finely than 8 bits, so they come out as uint16.
    """
    kind = block_kind(format)
    if not kind:
        bits, number = re.findall(r"(\d+)(unorm|float)", format)[0]
        return np.frombuffer(content, f"<{number[0]}{int(bits) // 8}").reshape(*shape, -1)
    if kind in (4, 5):
        blocks, packing = np.frombuffer(content, np.uint8), _texture.Packing.__members__[format[:3]]
        return _texture.decode_blocks(blocks, packing, size(shape), format.endswith("snorm"))
    import imagecodecs

    padded = tuple(side + -side % 4 for side in shape)
    texels = np.asarray(imagecodecs.bcn_decode(content, kind, shape=(*padded, 4)))
    return texels[: shape[0], : shape[1]]


def decode_texture(texture: Texture, level: int = 0) -> Image:
    return decode_level(texture.levels[level], texture.format, texture.level_size(level))


def _blocks_upside_down(content: Bytes, kind: int, shape: Shape) -> bytes:
    """BC1, BC4 and BC5 keep each row's indices together, after 32 or 16 bits of endpoints."""
    halves = np.frombuffer(content, "<u8").reshape(-(-shape[0] // 4), -1)[::-1]
    start, width, rows = (32, 8, min(shape[0], 4)) if kind == 1 else (16, 12, min(shape[0], 4))
    flipped = halves & (1 << start) - 1
    for row in range(rows):
        indices = (halves >> (start + width * row)) & (1 << width) - 1
        flipped |= indices << (start + width * (rows - 1 - row))
    return bytes(flipped.tobytes())


def upside_down(texture: Texture) -> Texture:
    """With the same texels. Blocks that cannot be turned over exactly are decoded."""
    kind, levels = block_kind(texture.format), range(len(texture.levels))
    sizes = [texture.level_size(level) for level in levels]
    if kind in (1, 4, 5) and all(height < 4 or height % 4 == 0 for height, _ in sizes):
        flipped = [_blocks_upside_down(texture.levels[i], kind, sizes[i]) for i in levels]
        return replace(texture, levels=flipped)
    result = Texture.from_arrays([decode_texture(texture, level)[::-1] for level in levels])
    return replace(result, format=result.format + "-srgb" * FORMATS[texture.format].is_srgb)


def is_whole_blocks(texture: Texture) -> bool:
    """Direct3D and WebGPU reject any other texture that is block-compressed."""
    return texture.width % 4 == texture.height % 4 == 0


def _odd_sides(texture: Texture) -> str:
    return (
        "Direct3D and WebGPU reject a block-compressed top level of "
        f"{texture.width}x{texture.height}, whose sides are not multiples of 4"
    )


def direct3d_notes(texture: Texture, remedy: str) -> list[str]:
    """A line if the texture's size kept it from being compressed."""
    if block_kind(texture.format) or is_whole_blocks(texture) or texture.level_size(2) == (1, 1):
        return []
    return [f"it is not compressed, since {_odd_sides(texture)}: {remedy}"]


def direct3d_warning(texture: Texture, remedy: str) -> list[str]:
    """A line if the texture was compressed in spite of its size."""
    if not block_kind(texture.format) or is_whole_blocks(texture):
        return []
    return [f"{_odd_sides(texture)}: {remedy}"]
