"""Reads images as they are stored: at full depth, with no colour management or premultiplying.

An image is (height, width, channels): grey, red and green, RGB, or RGBA. It is uint8, uint16 or
floating point.
"""

import io
import re
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np

from .._images import Image
from .blocks import decode_texture
from .dds_reader import check_size, decode_dds
from .files import PathLike, reading

#: The most that a grey image's channels differ by, in 8-bit steps, after JPEG or BC1.
_GREY_TOLERANCE = 8


def _grey_and_alpha_as_rgba(image: Image) -> Image:
    return image[..., [0, 0, 0, 1]] if image.shape[2:] == (2,) else image


def _png(content: bytes) -> Image:
    import imagecodecs

    check_size(*struct.unpack_from(">2I", content, 16))
    # libpng would print its own complaint too.
    if b"IEND" not in content:
        raise ValueError("it is cut short")
    return _grey_and_alpha_as_rgba(imagecodecs.png_decode(content))


def _webp(content: bytes) -> Image:
    import imagecodecs

    # The format's own limit on size is within ours.
    return np.asarray(imagecodecs.webp_decode(content))


def _jpeg_or_tga(content: bytes) -> Image:
    from PIL import JpegImagePlugin, TgaImagePlugin

    # Image.open refuses sizes that are within our own limit.
    is_jpeg = content.startswith(b"\xff\xd8")
    opener = JpegImagePlugin.JpegImageFile if is_jpeg else TgaImagePlugin.TgaImageFile
    image = opener(io.BytesIO(content))
    check_size(*image.size)
    if image.mode == "CMYK":
        raise ValueError("it is CMYK: save it as RGB")
    return np.asarray(image if image.mode in ("L", "RGB", "RGBA") else image.convert("RGBA"))


def _tiff(content: bytes) -> Image:
    import tifffile

    with tifffile.TiffFile(io.BytesIO(content)) as file:
        page = file.pages.first
        check_size(page.imagewidth, page.imagelength)
        kind = tifffile.PHOTOMETRIC(page.photometric).name
        if kind not in ("MINISBLACK", "MINISWHITE", "RGB", "PALETTE", "YCBCR"):
            raise ValueError(f"its colours are {kind}: save it as RGB")
        # tifffile would fill in what is missing with black.
        parts = zip(page.dataoffsets, page.databytecounts, strict=True)
        if not all(0 < size <= len(content) - start for start, size in parts):
            raise ValueError("it is cut short")
        image: Image = page.asarray(squeeze=False)
        image = np.moveaxis(image[:, 0], 0, -1).reshape(*image.shape[2:4], -1)[..., :4]
        if kind == "PALETTE" and page.colormap is not None:
            return np.asarray(page.colormap.T[image[..., 0]])
        if image.dtype.kind != "f" and page.bitspersample not in (8, 16):
            image = (image / (2.0**page.bitspersample - 1)).astype(np.float32)
        if image.dtype.kind == "i":
            raise ValueError("its samples are signed integers: save them unsigned, or as floats")
        if kind == "MINISWHITE":
            image = 1 - image if image.dtype.kind == "f" else ~image
    return _grey_and_alpha_as_rgba(image)


def _exr(content: bytes) -> Image:
    import OpenEXR

    low, high = OpenEXR.File(io.BytesIO(content), header_only=True).header()["dataWindow"]
    check_size(*(int(b) - int(a) + 1 for a, b in zip(low, high, strict=True)))
    file = OpenEXR.File(io.BytesIO(content), separate_channels=True)
    if not file.parts:
        raise ValueError("it is cut short or corrupt")
    found = {name: channel.pixels for name, channel in file.channels().items()}
    # A single named layer, as Blender writes, is as good as none.
    if len({name.rpartition(".")[0] for name in found}) == 1:
        found = {name.rpartition(".")[2].upper(): pixels for name, pixels in found.items()}
    for names in ("RGBA", "RGB", "XYZ", "RG", "YYYA", "Y", list(found) * (len(found) == 1)):
        if names and all(name in found for name in names):
            return np.stack([found[name] for name in names], axis=-1)
    raise ValueError(f"its channels are {', '.join(found)}, not R, G and B, or one alone")


_BY_SIGNATURE: dict[tuple[bytes, ...], Callable[[bytes], Image]] = {
    (b"\x89PNG",): _png,
    (b"\xff\xd8",): _jpeg_or_tga,
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): _tiff,
    (b"RIFF",): _webp,
    (b"v/1\x01",): _exr,
    (b"DDS ",): lambda content: decode_texture(decode_dds(content)),
}


def decode_image(content: bytes, is_tga: bool = False) -> Image:
    """Every format but TGA is known by its first bytes."""
    decoders = [d for starts, d in _BY_SIGNATURE.items() if content.startswith(starts)]
    if not decoders and not is_tga:
        raise ValueError("it is not a PNG, JPEG, WebP, TGA, TIFF, EXR or DDS image")
    try:
        image = [*decoders, _jpeg_or_tga][0](content)
    except (RuntimeError, OSError, SyntaxError, LookupError, TypeError, struct.error) as error:
        raise ValueError(f"it is cut short or corrupt ({error})") from None
    return image if image.ndim == 3 else image[..., None]


def read_image(path: PathLike) -> Image:
    """PNG, JPEG, WebP, TGA, TIFF, EXR, or the top level of a DDS."""
    with reading(path) as file:
        return decode_image(file.read_bytes(), file.suffix.lower() == ".tga")


def split_channel(source: str) -> tuple[Path, str | None]:
    """From FILE or FILE:CHANNEL."""
    named = re.fullmatch(r"(.+):([rgba])", source, re.IGNORECASE)
    return (Path(named[1]), named[2].lower()) if named else (Path(source), None)


def is_grey(image: Image) -> bool:
    if image.shape[2] < 3:
        return bool(image.shape[2] == 1)
    step = (np.iinfo(image.dtype).max if image.dtype.kind == "u" else 1) / 255
    others = (image[..., 0], image[..., 2])
    apart = (np.maximum(c, image[..., 1]) - np.minimum(c, image[..., 1]) for c in others)
    return not any((difference > _GREY_TOLERANCE * step).any() for difference in apart)


def one_channel(image: Image, name: str | None) -> Image:
    """The named channel as (height, width). A colour image must have one named."""
    count = image.shape[2]
    if name is None and not is_grey(image):
        raise ValueError("it is in colour: name the channel to read, as in FILE:g")
    if name is None and count == 4 and np.ptp(image[..., 3]) and not np.ptp(image[..., 1]):
        raise ValueError("only its alpha varies: name the channel to read, as in FILE:a")
    index = "rgba".index(name or "g")
    if index >= count and (count > 1 or name == "a"):
        raise ValueError(f"it has no channel {name}")
    return image[..., min(index, count - 1)]


def without_dxt5nm(normals: Image) -> Image:
    """Unity's DXT5nm keeps x in alpha, and fills red. No other normal map has that red throughout."""
    is_packed = normals.shape[2] == 4 and normals.dtype == np.uint8 and normals[0, 0, 0] == 255
    return normals[..., [3, 1]] if is_packed and normals[..., 0].min() == 255 else normals


def normal_channels(image: Image) -> tuple[Image, float, float]:
    """A vector map's two or three channels, with the scale and offset that decode them.

    Floats with negative values are taken as already decoded. A blue that is 0 throughout is
    a two-channel map's filler.
    """
    if image.shape[2] < 2:
        raise ValueError("it is grey, and a normal or direction map needs red and green")
    signed = image.dtype.kind == "f" and bool((image[..., :2] < -0.01).any())
    has_z = image.shape[2] > 2 and bool(image[..., 2].any())
    return image[..., : 3 if has_z else 2], *((1.0, 0.0) if signed else (2.0, -1.0))
