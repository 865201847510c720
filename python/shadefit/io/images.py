"""Reads images as they are stored: at full depth, with no colour management or premultiplying.

An image is (height, width, channels): grey, red and green, RGB, or RGBA. It is uint8, uint16 or
floating point, and is turned and framed as a viewer shows it.
"""

import contextlib
import io
import re
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np

from .._images import Image
from .blocks import decode_texture
from .dds_reader import check_size, decode_dds
from .exr_reader import decode_exr
from .files import PathLike, reading

#: The most that a grey image's channels differ by, in 8-bit steps, after JPEG or BC1.
_GREY_TOLERANCE = 8
_ORIENTATION_TAG = 274


def _grey_and_alpha_as_rgba(image: Image) -> Image:
    return image[..., [0, 0, 0, 1]] if image.shape[2:] == (2,) else image


def _upright(image: Image, orientation: int) -> Image:
    """By the orientation tag of TIFF and Exif. From 5 to 8, the stored rows are shown as columns."""
    image = image.swapaxes(0, 1) if 5 <= orientation <= 8 else image
    return image[
        :: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1
    ]


def _by_exif(image: Image, exif: bytes | None) -> Image:
    if not exif:
        return image
    from PIL.Image import Exif

    tags = Exif()
    # Viewers show a picture whose Exif block is broken as it is stored.
    with contextlib.suppress(SyntaxError, struct.error):
        tags.load(exif)
    return _upright(image, tags.get(_ORIENTATION_TAG, 1))


def _png(content: bytes) -> Image:
    import imagecodecs

    check_size(*struct.unpack_from(">2I", content, 16))
    chunks, at = {}, 8
    while at + 12 <= len(content) and b"IEND" not in chunks:
        length, name = struct.unpack_from(">I4s", content, at)
        chunks[name], at = slice(at + 8, at + 8 + length), at + 12 + length
    # libpng would print its own complaint too.
    if b"IEND" not in chunks:
        raise ValueError("it is cut short")
    image = _grey_and_alpha_as_rgba(imagecodecs.png_decode(content))
    return _by_exif(image, content[chunks.get(b"eXIf", slice(0))])


def _webp(content: bytes) -> Image:
    from PIL import WebPImagePlugin

    # The format's own limit on size is within ours.
    image = WebPImagePlugin.WebPImageFile(io.BytesIO(content))
    if image.n_frames > 1:
        raise ValueError("it is an animation, not one image")
    return _by_exif(np.asarray(image), image.info.get("exif"))


def _jpeg_or_tga(content: bytes) -> Image:
    from PIL import JpegImagePlugin, TgaImagePlugin

    # Image.open refuses sizes that are within our own limit.
    is_jpeg = content.startswith(b"\xff\xd8")
    opener = JpegImagePlugin.JpegImageFile if is_jpeg else TgaImagePlugin.TgaImageFile
    image = opener(io.BytesIO(content))
    check_size(*image.size)
    if image.mode == "CMYK":
        raise ValueError("it is CMYK: save it as RGB")
    texels = np.asarray(image if image.mode in ("L", "RGB", "RGBA") else image.convert("RGBA"))
    return _by_exif(texels, image.info.get("exif"))


def _tiff(content: bytes) -> Image:
    import tifffile

    with tifffile.TiffFile(io.BytesIO(content)) as file:
        page = file.pages.first
        check_size(page.imagewidth, page.imagelength)
        kind = tifffile.PHOTOMETRIC(page.photometric).name
        # Only a JPEG decoder turns luma and chroma back into RGB.
        is_jpeg = kind == "YCBCR" and "JPEG" in tifffile.COMPRESSION(page.compression).name
        if kind not in ("MINISBLACK", "MINISWHITE", "RGB", "PALETTE") and not is_jpeg:
            raise ValueError(f"its colours are {kind}: save it as RGB")
        if (number := tifffile.SAMPLEFORMAT(page.sampleformat).name) not in ("UINT", "IEEEFP"):
            raise ValueError(f"its samples are {number}: save them unsigned, or as floats")
        if page.imagedepth > 1:
            raise ValueError("it is a volume, not one 2D image")
        # tifffile would fill in what is missing with black.
        parts = zip(page.dataoffsets, page.databytecounts, strict=True)
        if not all(0 < size <= len(content) - start for start, size in parts):
            raise ValueError("it is cut short")
        image: Image = page.asarray(squeeze=False)
        image = np.moveaxis(image[:, 0], 0, -1).reshape(*image.shape[2:4], -1)[..., :4]
        if kind == "PALETTE" and page.colormap is not None:
            image = page.colormap.T[image[..., 0]]
        elif image.dtype.kind != "f" and page.bitspersample not in (8, 16):
            image = (image / (2.0 ** np.array(page.bitspersample) - 1)).astype(np.float32)
        if kind == "MINISWHITE":
            grey = image[..., :1]
            image = np.dstack([1 - grey if image.dtype.kind == "f" else ~grey, image[..., 1:]])
        orientation = int(page.tags.valueof(_ORIENTATION_TAG, 1))
    return _upright(_grey_and_alpha_as_rgba(image), orientation)


_BY_SIGNATURE: dict[tuple[bytes, ...], Callable[[bytes], Image]] = {
    (b"\x89PNG",): _png,
    (b"\xff\xd8",): _jpeg_or_tga,
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): _tiff,
    (b"RIFF",): _webp,
    (b"v/1\x01",): decode_exr,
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
