"""Reads an OpenEXR file as the picture that its display window shows."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._images import Image
from .dds_reader import check_size

#: The x and y of red, green, blue and white, where a file gives none.
_REC_709 = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329)


def _sides(window: Any) -> list[int]:
    """The width and the height."""
    return [int(high) - int(low) + 1 for low, high in zip(*window, strict=True)]


def _full_size(plane: Image, like: Image) -> Image:
    """Each sample lies on the first texel of those that it stands for."""
    values = plane.astype(np.float32)
    for axis, side in enumerate(like.shape):
        last = plane.shape[axis] - 1
        before, share = np.divmod(np.arange(side) * (last + 1) / side, 1)
        low, high = (values.take(np.minimum(before + k, last).astype(int), axis) for k in (0, 1))
        values = low + (high - low) * np.expand_dims(share.astype(np.float32), 1 - axis)
    return values


def _from_luminance(planes: Mapping[str, Image], chromaticities: Any) -> dict[str, Image]:
    """RY and BY are (R - Y) / Y and (B - Y) / Y, usually at half the size of Y."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.array([x / y, np.ones(4), (1 - x - y) / y])
    weights = np.linalg.solve(xyz[:, :3], xyz[:, 3]).astype(np.float32)
    luminance = planes["Y"].astype(np.float32)
    red, blue = (luminance * (1 + _full_size(planes[name], luminance)) for name in ("RY", "BY"))
    green = (luminance - weights[0] * red - weights[2] * blue) / weights[1]
    return {**planes, "R": red, "G": green, "B": blue}


def _displayed(image: Image, header: Mapping[str, Any]) -> Image:
    """Overscan is cut off, and what lies outside the data window is 0."""
    width, height = _sides(header["displayWindow"])
    x, y = np.int64(header["dataWindow"][0]) - header["displayWindow"][0]
    if (x, y, height, width) == (0, 0, *image.shape[:2]):
        return image
    shown = np.zeros((height, width, image.shape[2]), image.dtype)
    part = image[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
    shown[max(y, 0) :, max(x, 0) :][: part.shape[0], : part.shape[1]] = part
    return shown


def decode_exr(content: bytes) -> Image:
    import OpenEXR

    heads = OpenEXR.File(io.BytesIO(content), header_only=True)
    header = heads.header()
    for window in ("dataWindow", "displayWindow"):
        check_size(*_sides(header[window]))
    if len(heads.parts) > 1:
        raise ValueError(f"it has {len(heads.parts)} parts: save the one to read by itself")
    if header.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile):
        raise ValueError("it is a deep image: flatten it")
    file = OpenEXR.File(io.BytesIO(content), separate_channels=True)
    if not file.parts:
        raise ValueError("it is cut short or corrupt")
    found = {name: channel.pixels for name, channel in file.channels().items()}
    # A single named layer, as Blender writes, is as good as none.
    if len({name.rpartition(".")[0] for name in found}) == 1:
        found = {name.rpartition(".")[2].upper(): pixels for name, pixels in found.items()}
    if {"Y", "RY", "BY"} <= set(found):
        found = _from_luminance(found, header.get("chromaticities", _REC_709))
    for names in ("RGBA", "RGB", "XYZ", "RG", "XY", "YYYA", "Y", list(found) * (len(found) == 1)):
        if names and all(name in found for name in names):
            for name in names:
                if found[name].dtype.kind != "f":
                    raise ValueError(f"its channel {name} is UINT: save it as half or float")
                if list(found[name].shape[::-1]) != _sides(header["dataWindow"]):
                    raise ValueError(f"its channel {name} is subsampled: save it at full size")
            return _displayed(np.stack([found[name] for name in names], axis=-1), header)
    raise ValueError(f"its channels are {', '.join(found)}, not R, G and B, or one alone")
