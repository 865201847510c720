"""DDS, KTX and KTX2 readers, written from the formats' specifications and not from our writers."""

import struct
from dataclasses import dataclass

# WebGPU name: DXGI_FORMAT, VkFormat, bytes per texel or block.
_FORMATS = {
    "r8unorm": (61, 9, 1),
    "rg8unorm": (49, 16, 2),
    "rgba8unorm": (28, 37, 4),
    "rgba8unorm-srgb": (29, 43, 4),
    "r16unorm": (56, 70, 2),
    "rg16unorm": (35, 77, 4),
    "rgba16unorm": (11, 91, 8),
    "r16float": (54, 76, 2),
    "rg16float": (34, 83, 4),
    "rgba16float": (10, 97, 8),
    "r32float": (41, 100, 4),
    "rg32float": (16, 103, 8),
    "rgba32float": (2, 109, 16),
    "bc1-rgba-unorm": (71, 131, 8),
    "bc1-rgba-unorm-srgb": (72, 132, 8),
    "bc4-r-unorm": (80, 139, 8),
    "bc5-rg-unorm": (83, 141, 16),
    "bc7-rgba-unorm": (98, 145, 16),
    "bc7-rgba-unorm-srgb": (99, 146, 16),
}


@dataclass
class Image:
    format: str
    #: Width, height and depth.
    size: tuple
    is_volume: bool
    levels: list

    def level_size(self, level):
        return tuple(max(1, side >> level) for side in self.size)

    def row_bytes(self, level):
        side = 4 if self.format.startswith("bc") else 1
        return -(-self.level_size(level)[0] // side) * _FORMATS[self.format][2]

    def rows(self, level):
        side = 4 if self.format.startswith("bc") else 1
        return -(-self.level_size(level)[1] // side)


def _format_with(column, code):
    return next(name for name, codes in _FORMATS.items() if codes[column] == code)


def read_dds(content):
    assert content[:4] == b"DDS " and content[84:88] == b"DX10"
    height, width, _, depth, count = struct.unpack_from("<5I", content, 12)
    dxgi, dimension = struct.unpack_from("<2I", content, 128)
    image = Image(_format_with(0, dxgi), (width, height, max(depth, 1)), dimension == 4, [])
    at = 148
    for level in range(max(count, 1)):
        length = image.row_bytes(level) * image.rows(level) * image.level_size(level)[2]
        image.levels.append(content[at : at + length])
        at += length
    assert at == len(content)
    return image


def read_ktx(content):
    assert content[:16] == bytes.fromhex("AB4B5458203131BB0D0A1A0A01020304")
    internal, _, width, height, depth, _, _, count, at = struct.unpack_from("<9I", content, 28)
    name = {0x8058: "8unorm", 0x8C43: "8unorm-srgb", 0x881A: "16float", 0x8814: "32float"}[internal]
    image, at = Image(f"rgba{name}", (width, height, max(depth, 1)), depth > 0, []), at + 64
    for _ in range(count):
        (length,) = struct.unpack_from("<I", content, at)
        image.levels.append(content[at + 4 : at + 4 + length])
        at += 4 + length
    assert at == len(content)
    return image


def read_ktx2(content):
    assert content[:12] == bytes.fromhex("AB4B5458203230BB0D0A1A0A")
    vulkan, _, width, height, depth, _, _, count = struct.unpack_from("<8I", content, 12)
    image = Image(_format_with(1, vulkan), (width, height, max(depth, 1)), depth > 0, [])
    for level in range(count):
        at, length, _ = struct.unpack_from("<3Q", content, 80 + 24 * level)
        image.levels.append(content[at : at + length])
    return image
