"""Texels to and from the bytes of a mip level. ispc-texcomp encodes blocks; imagecodecs decodes."""

import re
from typing import Literal

import numpy as np

from .._core import aniso as _aniso
from .._images import Image, Shape, resize
from .containers import FORMATS, Texture
from .files import Bytes

#: Of BC7, from quickest to best.
Quality = Literal["ultrafast", "veryfast", "fast", "basic", "slow"]

_BLOCK_CHANNELS = {1: 4, 3: 4, 4: 1, 5: 2, 7: 4}


def block_kind(format: str) -> int:
    """The n of BCn, or 0."""
    return int(format[2]) if format.startswith("bc") else 0


def pad_to_blocks(image: Image) -> Image:
    """Repeats the last row and column up to multiples of 4."""
    rows, columns = -image.shape[0] % 4, -image.shape[1] % 4
    return np.pad(image, ((0, rows), (0, columns), (0, 0)), "edge") if rows or columns else image


def _with_channels(texels: Image, count: int) -> Image:
    if texels.shape[2] >= count:
        return np.ascontiguousarray(texels[..., :count])
    full = np.full((*texels.shape[:2], count), 255, np.uint8)
    for index in range(3):
        full[..., index] = texels[..., min(index, texels.shape[2] - 1)]
    return full


def encode_level(
    texels: Image, format: str, quality: Quality = "ultrafast", matrices: Image | None = None
) -> bytes:
    """From (height, width, channels) uint8, on the calling thread. A missing alpha is opaque.

    BC7 is always opaque. Its blocks are refitted to the texels, or to the `matrices` they encode.
    """
    import ispc_texcomp

    kind = block_kind(format)
    if not kind:
        return _with_channels(texels, FORMATS[format].samples).tobytes()
    padded = _with_channels(pad_to_blocks(texels), _BLOCK_CHANNELS[kind])
    height, width, count = padded.shape
    surface = ispc_texcomp.RGBASurface(padded.data, width, height, width * count)
    settings = [ispc_texcomp.BC7EncSettings.from_profile(quality)] if kind == 7 else []
    blocks: bytes = getattr(ispc_texcomp, f"compress_blocks_bc{kind}")(surface, *settings)
    if kind == 7:
        goal = _aniso.BlockGoal.texels if matrices is None else _aniso.BlockGoal.lobes
        values = (
            resize(padded[..., :3], (height, width))
            if matrices is None
            else pad_to_blocks(matrices)
        )
        return _aniso.refine_bc7(
            goal, values, decode_level(blocks, format, (height, width)), blocks
        )
    # Its BC1 and BC4 buffers are longer than their blocks.
    return blocks[: FORMATS[format].level_bytes(width, height)]


def decode_level(content: Bytes, format: str, shape: Shape) -> Image:
    """The stored values, as (height, width, channels)."""
    import imagecodecs

    kind = block_kind(format)
    if not kind:
        bits, number = re.findall(r"(\d+)(unorm|float)", format)[0]
        return np.frombuffer(content, f"<{number[0]}{int(bits) // 8}").reshape(*shape, -1)
    padded = tuple(side + -side % 4 for side in shape)
    count = _BLOCK_CHANNELS[kind]
    texels = np.asarray(
        imagecodecs.bcn_decode(content, kind, shape=padded + (count,) * (count > 1))
    )
    return texels.reshape(*padded, count)[: shape[0], : shape[1]]


def decode_texture(texture: Texture, level: int = 0) -> Image:
    return decode_level(texture.levels[level], texture.format, texture.level_size(level))


def direct3d_warning(shape: Shape, format: str, remedy: str) -> list[str]:
    """A line if Direct3D would not load the texture."""
    if not block_kind(format) or shape[0] % 4 == shape[1] % 4 == 0:
        return []
    return [
        f"Direct3D and WebGPU reject a block-compressed top level of {shape[1]}x{shape[0]}, whose "
        f"sides are not multiples of 4: {remedy}"
    ]
