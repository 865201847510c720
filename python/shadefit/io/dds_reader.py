"""Reads a DDS file's own blocks and mips, which image libraries keep to themselves."""

import struct
from typing import Any, NoReturn

import numpy as np

from .._images import MAX_SIDE
from .containers import FORMATS, Texture

_FOUR_CC = {
    b"DXT1": "bc1-rgba-unorm",
    b"DXT3": "bc2-rgba-unorm",
    **dict.fromkeys((b"DXT5", b"RXGB"), "bc3-rgba-unorm"),
    **dict.fromkeys((b"ATI1", b"BC4U"), "bc4-r-unorm"),
    **dict.fromkeys((b"ATI2", b"BC5U"), "bc5-rg-unorm"),
    b"BC4S": "bc4-r-snorm",
    b"BC5S": "bc5-rg-snorm",
    # Direct3D 9's format numbers.
    struct.pack("<I", 36): "rgba16unorm",
    **{
        struct.pack("<I", 111 + index): f"{'rgba'[:count]}{bits}float"
        for index, (bits, count) in enumerate((b, c) for b in (16, 32) for c in (1, 2, 4))
    },
}
_DXGI = {layout.dxgi: name for name, layout in FORMATS.items()}
# Each typeless format comes just before its UNORM one.
_DXGI |= {code - 1: _DXGI[code] for code in (28, 49, 61, 71, 74, 77, 80, 83, 98)}
_BGRA = [0xFF0000, 0xFF00, 0xFF, 0xFF000000]
#: Packed formats, as their bits a texel and the mask of each channel.
_DXGI_MASKS = {
    24: (32, [0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000]),
    85: (16, [0xF800, 0x7E0, 0x1F]),
    86: (16, [0x7C00, 0x3E0, 0x1F, 0x8000]),
    115: (16, [0xF00, 0xF0, 0xF, 0xF000]),
    **dict.fromkeys((87, 90, 91), (32, _BGRA)),
    **dict.fromkeys((88, 92, 93), (32, _BGRA[:3])),
}
_DXGI_SRGB = (91, 93)
#: For refusals: each family of formats, by its first number.
_DXGI_FAMILIES = {
    0: "unknown", 1: "R32G32B32A32", 5: "R32G32B32", 9: "R16G16B16A16", 15: "R32G32", 19: "depth",
    23: "R10G10B10A2", 26: "R11G11B10", 27: "R8G8B8A8", 33: "R16G16", 39: "R32", 44: "depth",
    48: "R8G8", 53: "R16", 60: "R8", 65: "A8", 66: "R1", 67: "R9G9B9E5", 68: "video",
    94: "BC6H", 100: "video", 116: "unknown",
}  # fmt: skip
_HAS_FOUR_CC, _IS_RGB, _IS_LUMINANCE = 0x4, 0x40, 0x20000
_OTHER_FLAGS = {0x80000: "signed bump values", 0x200: "YUV", 0x20: "a palette", 0x2: "alpha alone"}


def check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise ValueError(f"it is {width}x{height}, and each side must be from 1 to {MAX_SIDE}")


def _refuse(label: str) -> NoReturn:
    raise ValueError(
        f"its format ({label}) is not read: save it as BC1 to BC5, BC7, or unsigned or float channels"
    )


def _legacy_masks(flags: int, bits: int, masks: list[int]) -> list[int]:
    """Of grey, red and green, RGB or RGBA."""
    if not flags & (_IS_RGB | _IS_LUMINANCE) or bits not in (8, 16, 24, 32):
        _refuse(next((name for flag, name in _OTHER_FLAGS.items() if flags & flag), f"{bits} bits"))
    if masks[1] == 0xFFC00:
        _refuse("10 bits with a legacy header, whose writers disagree on which end is red")
    if flags & _IS_LUMINANCE:
        # Some writers put a grey file's masks outside its texels.
        masks = [mask & ((1 << bits) - 1) for mask in masks]
        grey = masks[0] or 0xFF
        return [grey] * 3 + masks[3:] if masks[3] and not masks[3] & grey else [grey]
    used = [mask for mask in masks if mask]
    if not used or masks[: len(used)] != used or max(used) >> bits:
        _refuse(f"{bits} bits with the masks {', '.join(map(hex, masks))}")
    return used


def _unpacked(content: bytes, bits: int, masks: list[int], dtype: type[np.integer[Any]]) -> bytes:
    """Each channel is stretched to the type's whole range, and RGB gets an opaque alpha."""
    stored = np.frombuffer(content, np.uint8).reshape(-1, bits // 8)
    words = np.pad(stored, ((0, 0), (0, 4 - bits // 8))).view("<u4")[:, 0]
    top = np.iinfo(dtype).max
    texels = np.full((len(words), 4 if len(masks) > 2 else len(masks)), top, dtype)
    for index, mask in enumerate(masks):
        codes = words & mask
        texels[:, index] = (
            codes // (mask // top) if mask % top == 0 else np.rint(codes * (top / mask))
        )
    return texels.tobytes()


def decode_dds(content: bytes) -> Texture:
    """A 2D texture with a legacy or a DX10 header."""
    if len(content) < 128 or content[:4] != b"DDS ":
        raise ValueError("it has no whole DDS header")
    height, width, _, _, count = struct.unpack_from("<5I", content, 12)
    flags, four_cc, bits, *masks = struct.unpack_from("<I4s5I", content, 80)
    check_size(width, height)
    at, dxgi, is_2d = 128, 0, not struct.unpack_from("<I", content, 112)[0] & 0x200200
    if not flags & _HAS_FOUR_CC:
        name, masks = "", _legacy_masks(flags, bits, masks)
    elif four_cc == b"DX10":
        dxgi, dimension, more, layers = struct.unpack_from(
            "<4I", content[:148].ljust(148, b"\0"), 128
        )
        at, is_2d = 148, is_2d and layers <= 1 and dimension != 4 and not more & 0x4
        name, (bits, masks) = _DXGI.get(dxgi, ""), _DXGI_MASKS.get(dxgi, (0, []))
        if not name and not masks:
            family = _DXGI_FAMILIES[max(first for first in _DXGI_FAMILIES if first <= dxgi)]
            _refuse(f"DXGI {dxgi}, of the {family} family")
    else:
        number = int.from_bytes(four_cc, "little")
        label = f"D3DFORMAT {number}" if number < 256 else repr(four_cc)[2:-1]
        name, masks = _FOUR_CC.get(four_cc) or _refuse(label), []
    if not is_2d:
        raise ValueError("it is an array, a cube map or a volume, not one 2D image")
    if content[32:40] == b"GIMP-DDS" and content[44:48] in (b"YCG1", b"YCG2", b"AEXP"):
        _refuse(f"GIMP's {content[44:48].decode()}")
    dtype = np.uint8 if all(mask.bit_count() == 8 for mask in masks) else np.uint16
    if masks:
        letters = "rgba" if len(masks) > 2 else "rg"[: len(masks)]
        name = f"{letters}{np.iinfo(dtype).bits}unorm" + "-srgb" * (dxgi in _DXGI_SRGB)
    levels = []
    for level in range(min(max(count, 1), max(width, height).bit_length())):
        sides = max(1, width >> level), max(1, height >> level)
        length = sides[0] * sides[1] * bits // 8 if masks else FORMATS[name].level_bytes(*sides)
        if at + length > len(content):
            raise ValueError(f"it is cut short in mip level {level}")
        stored = content[at : at + length]
        levels.append(_unpacked(stored, bits, masks, dtype) if masks else stored)
        at += length
    return Texture(name, width, height, levels)
