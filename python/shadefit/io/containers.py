"""DDS, KTX and KTX2 writers. No Python package covers mips, float16 and 3D together."""

import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import choose
from .files import Bytes, Pieces
from .image_writers import encode_png


@dataclass(frozen=True)
class Format:
    dxgi: int
    vulkan: int
    #: Of a texel, or of a 4x4 block.
    block_bytes: int
    #: Separately coded parts of a block: channels, or BC5's two halves.
    samples: int
    is_float: bool = False
    #: The Khronos data format's colour model; 1 is uncompressed.
    model: int = 1
    is_srgb: bool = False

    @property
    def block_side(self) -> int:
        return 1 if self.model == 1 else 4

    def level_bytes(self, width: int, height: int, depth: int = 1) -> int:
        side = self.block_side
        return -(-width // side) * -(-height // side) * depth * self.block_bytes


# Named as in WebGPU. BC2 and the signed formats are only read.
FORMATS = {
    "r8unorm": Format(61, 9, 1, 1),
    "rg8unorm": Format(49, 16, 2, 2),
    "rgba8unorm": Format(28, 37, 4, 4),
    "rgba8unorm-srgb": Format(29, 43, 4, 4, is_srgb=True),
    "r16unorm": Format(56, 70, 2, 1),
    "rg16unorm": Format(35, 77, 4, 2),
    "rgba16unorm": Format(11, 91, 8, 4),
    "r16float": Format(54, 76, 2, 1, is_float=True),
    "rg16float": Format(34, 83, 4, 2, is_float=True),
    "rgba16float": Format(10, 97, 8, 4, is_float=True),
    "r32float": Format(41, 100, 4, 1, is_float=True),
    "rg32float": Format(16, 103, 8, 2, is_float=True),
    "rgba32float": Format(2, 109, 16, 4, is_float=True),
    "bc1-rgba-unorm": Format(71, 131, 8, 1, model=128),
    "bc1-rgba-unorm-srgb": Format(72, 132, 8, 1, model=128, is_srgb=True),
    "bc2-rgba-unorm": Format(74, 135, 16, 2, model=129),
    "bc2-rgba-unorm-srgb": Format(75, 136, 16, 2, model=129, is_srgb=True),
    "bc3-rgba-unorm": Format(77, 137, 16, 2, model=130),
    "bc3-rgba-unorm-srgb": Format(78, 138, 16, 2, model=130, is_srgb=True),
    "bc4-r-unorm": Format(80, 139, 8, 1, model=131),
    "bc4-r-snorm": Format(81, 140, 8, 1, model=131),
    "bc5-rg-snorm": Format(84, 142, 16, 2, model=132),
    "bc5-rg-unorm": Format(83, 141, 16, 2, model=132),
    "bc7-rgba-unorm": Format(98, 145, 16, 1, model=134),
    "bc7-rgba-unorm-srgb": Format(99, 146, 16, 1, model=134, is_srgb=True),
}


@dataclass(frozen=True)
class Texture:
    """Encoded mip levels, top first. A depth of 0 means a 2D texture."""

    format: str
    width: int
    height: int
    levels: Sequence[Bytes]
    depth: int = 0
    #: 6 for a cube, each of whose levels holds its faces in order.
    faces: int = 1

    def __post_init__(self) -> None:
        for index, level in enumerate(self.levels):
            sides = (max(1, side >> index) for side in (self.width, self.height, self.depth))
            expected = FORMATS[self.format].level_bytes(*sides) * self.faces
            if len(level) != expected:
                raise ValueError(f"level {index} has {len(level)} bytes, but needs {expected}")

    def level_size(self, level: int) -> tuple[int, int]:
        """Height and width."""
        return max(1, self.height >> level), max(1, self.width >> level)

    @staticmethod
    def from_arrays(levels: Sequence[NDArray[Any]]) -> "Texture":
        """From ([depth,] height, width, channels) arrays of uint8, uint16, float16 or float32.

        GPUs lack most three-channel formats, so RGB gets an opaque alpha.
        """
        top = levels[0]
        one = np.iinfo(top.dtype).max if top.dtype.kind == "u" else 1
        if top.shape[-1] == 3:
            levels = [np.insert(level, 3, one, axis=-1) for level in levels]
        kind = "unorm" if top.dtype.kind == "u" else "float"
        name = f"{'rgba'[: levels[0].shape[-1]]}{8 * top.itemsize}{kind}"
        depth = top.shape[0] if top.ndim == 4 else 0
        return Texture(name, top.shape[-2], top.shape[-3], [v.tobytes() for v in levels], depth)

    @staticmethod
    def from_cubes(levels: Sequence[NDArray[Any]]) -> "Texture":
        """From (6, side, side, channels) arrays."""
        top = Texture.from_arrays([levels[0]])
        encoded = [top.levels[0], *(Texture.from_arrays([level]).levels[0] for level in levels[1:])]
        return Texture(top.format, top.width, top.height, encoded, faces=6)


def _dds_pieces(texture: Texture) -> Pieces:
    """With the DX10 header."""
    layout = FORMATS[texture.format]
    compressed, mipped, volume = layout.block_side > 1, len(texture.levels) > 1, texture.depth > 0
    required, pitch, linear_size, mip_count, depth = 0x1007, 0x8, 0x80000, 0x20000, 0x800000
    flags = required | (linear_size if compressed else pitch) | mip_count | depth * volume
    size = len(texture.levels[0]) if compressed else texture.width * layout.block_bytes
    is_texture, is_complex, has_mips, is_volume = 0x1000, 0x8, 0x400000, 0x200000
    cube, has_all_faces, is_cube = texture.faces > 1, 0xFE00, 0x4
    caps = is_texture | is_complex * (mipped or volume or cube) | has_mips * mipped
    header = struct.pack(
        "<4s7I44x2I4s20x2I12x5I",
        *(b"DDS ", 124, flags, texture.height, texture.width, size, texture.depth),
        len(texture.levels),
        *(32, 0x4, b"DX10", caps, is_volume * volume | has_all_faces * cube),
        *(layout.dxgi, 4 if volume else 3, is_cube * cube, 1, 0),
    )
    if not cube:
        return [header, *texture.levels]
    # Each face comes with all of its levels.
    parts = [(level, len(level) // 6) for level in texture.levels]
    return [header, *(level[k * n : (k + 1) * n] for k in range(6) for level, n in parts)]


def _data_format_descriptor(layout: Format) -> bytes:
    bits = 8 * layout.block_bytes // layout.samples
    alpha, linear, signed_float = 15, 0x10, 0xC0
    samples = b""
    bc3 = 130
    channels = [alpha, 0] if layout.model == bc3 else [0, 1, 2, alpha][: layout.samples]
    for index, channel in enumerate(channels):
        flags = signed_float if layout.is_float else linear * (layout.is_srgb and channel == alpha)
        samples += struct.pack("<HBB4x", index * bits, bits - 1, channel | flags)
        if layout.is_float:
            samples += struct.pack("<2f", -1.0, 1.0)
        else:
            samples += struct.pack("<2I", 0, (1 << min(bits, 32)) - 1)
    size, bt709, side = 24 + len(samples), 1, layout.block_side - 1
    head = struct.pack(
        "<2I2H4B2B2xB7x",
        *(4 + size, 0, 2, size, layout.model, bt709, 2 if layout.is_srgb else 1, 0),
        *(side, side, layout.block_bytes),
    )
    return head + samples


def _ktx2_pieces(texture: Texture) -> Pieces:
    layout = FORMATS[texture.format]
    descriptor = _data_format_descriptor(layout)
    writer = b"KTXwriter\0shadefit\0"
    metadata = struct.pack("<I", len(writer)) + writer + bytes(-len(writer) % 4)
    descriptor_at = 80 + 24 * len(texture.levels)
    end = descriptor_at + len(descriptor) + len(metadata)

    # The smallest level comes first in the file, and last in the index.
    body, index = [], b""
    for level in reversed(texture.levels):
        padding = -end % math.lcm(layout.block_bytes, 4)
        body += [bytes(padding), level]
        index = struct.pack("<3Q", end + padding, len(level), len(level)) + index
        end += padding + len(level)
    type_size = layout.block_bytes // layout.samples if layout.block_side == 1 else 1
    header = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack(
        "<13I16x",
        *(layout.vulkan, type_size, texture.width, texture.height, texture.depth),
        *(0, texture.faces, len(texture.levels), 0),
        *(descriptor_at, len(descriptor), descriptor_at + len(descriptor), len(metadata)),
    )
    return [header, index, descriptor, metadata, *body]


# The OpenGL type, its size in bytes, and the internal format.
_GL_FORMATS = {
    "rgba8unorm": (0x1401, 1, 0x8058),
    "rgba8unorm-srgb": (0x1401, 1, 0x8C43),
    "rgba16unorm": (0x1403, 2, 0x805B),
    "rgba16float": (0x140B, 2, 0x881A),
    "rgba32float": (0x1406, 4, 0x8814),
}


def _ktx_pieces(texture: Texture) -> Pieces:
    """The first version of KTX, which Filament reads. It takes only uncompressed RGBA."""
    kind, size, internal = choose("a KTX file's format", texture.format, _GL_FORMATS)
    little_endian, rgba = 0x04030201, 0x1908
    header = b"\xabKTX 11\xbb\r\n\x1a\n" + struct.pack(
        "<13I",
        *(little_endian, kind, size, rgba, internal, rgba),
        *(texture.width, texture.height, texture.depth, 0, 1, len(texture.levels), 0),
    )
    return [header, *(piece for v in texture.levels for piece in (struct.pack("<I", len(v)), v))]


def _png_pieces(texture: Texture) -> Pieces:
    """The top level alone, for programs that make their own mips or use none."""
    kinds = {"rgba8unorm": "u1", "rgba8unorm-srgb": "u1", "rgba16unorm": "<u2"}
    texels = np.frombuffer(texture.levels[0], choose("a PNG's format", texture.format, kinds))
    return [encode_png(texels.reshape(texture.height, texture.width, 4)[..., :3])]


def encode_dds(texture: Texture) -> bytes:
    return b"".join(_dds_pieces(texture))


def encode_ktx2(texture: Texture) -> bytes:
    return b"".join(_ktx2_pieces(texture))


CONTAINERS: dict[str, Callable[[Texture], Pieces]] = {
    "dds": _dds_pieces,
    "ktx2": _ktx2_pieces,
    "ktx": _ktx_pieces,
    "png": _png_pieces,
}
