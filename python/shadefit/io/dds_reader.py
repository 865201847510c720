"""Reads a DDS file's own blocks and mips, which image libraries keep to themselves."""

import struct

import numpy as np

from .._images import MAX_SIDE
from .containers import FORMATS, Texture

_FOUR_CC = {
    b"DXT1": "bc1-rgba-unorm",
    b"DXT5": "bc3-rgba-unorm",
    **dict.fromkeys((b"ATI1", b"BC4U"), "bc4-r-unorm"),
    **dict.fromkeys((b"ATI2", b"BC5U"), "bc5-rg-unorm"),
    # Direct3D 9's format numbers.
    struct.pack("<I", 36): "rgba16unorm",
    **{
        struct.pack("<I", 111 + index): f"{'rgba'[:count]}{bits}float"
        for index, (bits, count) in enumerate((b, c) for b in (16, 32) for c in (1, 2, 4))
    },
}
_DXGI = {layout.dxgi: name for name, layout in FORMATS.items()}
# Each typeless format comes just before its UNORM one.
_DXGI |= {code - 1: _DXGI[code] for code in (28, 71, 77, 80, 83, 98)}
_BGR_MASKS = (0xFF0000, 0xFF00, 0xFF)
_DXGI_BGRA = {87: "rgba8unorm", 88: "rgba8unorm", 91: "rgba8unorm-srgb", 93: "rgba8unorm-srgb"}


def check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise ValueError(f"it is {width}x{height}, and each side must be from 1 to {MAX_SIDE}")


def _masked_format(bits: int, masks: list[int]) -> tuple[str | None, list[int]]:
    """The format of an uncompressed legacy file, and the byte that each channel comes from."""
    plain = {(8, 0xFF): "r8unorm", (16, 0xFFFF): "r16unorm", (32, 0xFFFF): "rg16unorm"}
    if bits in (24, 32) and sorted(masks[:3]) == sorted(_BGR_MASKS):
        return "rgba8unorm", [mask.bit_length() // 8 - 1 for mask in masks if mask]
    return plain.get((bits, masks[0])), []


def _as_rgba(content: bytes, texel_bytes: int, order: list[int]) -> bytes:
    stored = np.frombuffer(content, np.uint8).reshape(-1, texel_bytes)
    texels = np.full((len(stored), 4), 255, np.uint8)
    texels[:, : len(order)] = stored[:, order]
    return texels.tobytes()


def decode_dds(content: bytes) -> Texture:
    """A 2D texture with a legacy or a DX10 header."""
    if len(content) < 128 or content[:4] != b"DDS ":
        raise ValueError("it has no whole DDS header")
    height, width, _, _, count = struct.unpack_from("<5I", content, 12)
    flags, four_cc, bits, *masks = struct.unpack_from("<I4s5I", content, 80)
    check_size(width, height)
    has_four_cc, cube_or_volume = 0x4, 0x200200
    at, layers = 128, 1
    order: list[int] = []
    if not flags & has_four_cc:
        name, order = _masked_format(bits, masks)
    elif four_cc == b"DX10":
        dxgi, _, _, layers = struct.unpack_from("<4I", content.ljust(148, b"\0"), 128)
        at, name, four_cc = 148, (_DXGI | _DXGI_BGRA).get(dxgi), b"DXGI %d" % dxgi
        if dxgi in _DXGI_BGRA:
            bits, order = 32, [2, 1, 0, 3][: 4 if dxgi in (87, 91) else 3]
    else:
        name = _FOUR_CC.get(four_cc)
    if layers > 1 or struct.unpack_from("<I", content, 112)[0] & cube_or_volume:
        raise ValueError("it is an array, a cube map or a volume, not one 2D image")
    if name is None:
        label = repr(four_cc)[2:-1] if flags & has_four_cc else f"{bits} bits"
        raise ValueError(
            f"its format ({label}) is not one of unsigned BC1, BC3, BC4, BC5, BC7, and 8-bit, "
            "16-bit or float channels"
        )
    levels = []
    for level in range(min(max(count, 1), max(width, height).bit_length())):
        sides = max(1, width >> level), max(1, height >> level)
        length = sides[0] * sides[1] * bits // 8 if order else FORMATS[name].level_bytes(*sides)
        if at + length > len(content):
            raise ValueError(f"it is cut short in mip level {level}")
        stored = content[at : at + length]
        levels.append(_as_rgba(stored, bits // 8, order) if order else stored)
        at += length
    return Texture(name, width, height, levels)
