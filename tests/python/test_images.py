"""Reading images, and writing textures."""

import io
import struct
import zlib

import imagecodecs
import numpy as np
import OpenEXR
import PIL.Image
import PIL.ImageOps
import pytest
import tifffile

from shadefit import _images
from shadefit.io.blocks import decode_level, encode_level
from shadefit.io.containers import Texture, encode_dds, encode_ktx2
from shadefit.io.dds_reader import decode_dds
from shadefit.io.image_writers import encode_exr, encode_png
from shadefit.io.images import decode_image, one_channel, read_image, split_channel

RGBA = np.random.default_rng(0).integers(0, 256, (12, 20, 4), np.uint8)
RGB = np.ascontiguousarray(RGBA[..., :3])
RGB16 = np.random.default_rng(1).integers(0, 65536, (12, 20, 3), np.uint16)


def by_pillow(image, format, **options):
    stream = io.BytesIO()
    image = PIL.Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(stream, format, **options)
    return stream.getvalue()


def by_tifffile(image, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, image, **options)
    return stream.getvalue()


def chunk(name, content):
    checked = name + content
    return struct.pack(">I", len(content)) + checked + struct.pack(">I", zlib.crc32(checked))


def with_chunk(png, name, content):
    return png[:33] + chunk(name, content) + png[33:]


PALETTED = PIL.Image.fromarray(RGB).quantize(16)
FILES = {
    "sRGB chunk.png": (with_chunk(encode_png(RGB), b"sRGB", b"\0"), RGB),
    "gAMA chunk.png": (with_chunk(encode_png(RGB), b"gAMA", struct.pack(">I", 45455)), RGB),
    "linear gAMA.png": (with_chunk(encode_png(RGB16), b"gAMA", struct.pack(">I", 100000)), RGB16),
    "alpha.png": (by_pillow(RGBA, "png"), RGBA),
    "16 bits.png": (encode_png(RGB16), RGB16),
    "grey.png": (by_pillow(RGB[..., 0], "png"), RGB[..., :1]),
    "grey and alpha.png": (by_pillow(RGBA[..., :2], "png"), RGBA[..., [0, 0, 0, 1]]),
    "one bit.png": (by_pillow(RGB[..., 0] > 99, "png"), np.uint8(255) * (RGB[..., :1] > 99)),
    "palette.png": (by_pillow(PALETTED, "png"), np.asarray(PALETTED.convert("RGB"))),
    "named wrongly.jpg": (by_pillow(RGB, "png"), RGB),
    "bottom up.tga": (by_pillow(RGBA, "tga"), RGBA),
    "top down, packed.TGA": (by_pillow(RGB, "tga", rle=True, orientation=1), RGB),
    "lzw.tif": (by_tifffile(RGB16, compression="lzw", predictor=True), RGB16),
    "tiled.tif": (by_tifffile(RGB16, compression="packbits", tile=(16, 16)), RGB16),
    "big-endian.tif": (by_tifffile(RGB16, byteorder=">"), RGB16),
    "planar.tif": (by_tifffile(RGB.transpose(2, 0, 1), photometric="rgb", planarconfig=2), RGB),
    "white is zero.tif": (by_tifffile(~RGB[..., 0], photometric="miniswhite"), RGB[..., :1]),
    "float.tif": (by_tifffile(np.float32(RGB / 99), photometric="rgb"), np.float32(RGB / 99)),
    "half.exr": (encode_exr(np.float16(RGBA / 99)), np.float16(RGBA / 99)),
    "grey.exr": (encode_exr(np.float32(RGB[..., :1] / 99)), np.float32(RGB[..., :1] / 99)),
    "legacy bgra.dds": (by_pillow(RGBA, "dds"), RGBA),
    "legacy bgr.dds": (by_pillow(RGB, "dds"), np.insert(RGB, 3, 255, axis=2)),
    "16 bits.dds": (encode_dds(Texture.from_arrays([RGB16[..., :2]])), RGB16[..., :2]),
}


@pytest.mark.parametrize("name", FILES)
def test_data_is_read_as_stored(name, tmp_path):
    content, expected = FILES[name]
    (tmp_path / name).write_bytes(content)
    image = read_image(tmp_path / name)
    assert image.dtype == expected.dtype
    np.testing.assert_array_equal(image, expected)


@pytest.mark.parametrize("kind", ["DXT1", "DXT5", "BC5"])
def test_another_writers_blocks_decode_as_it_decodes_them(kind):
    content = by_pillow(RGB if kind == "BC5" else RGBA, "dds", pixel_format=kind)
    ours, theirs = decode_image(content), np.asarray(PIL.Image.open(io.BytesIO(content)))
    ours = ours * (255 / np.iinfo(ours.dtype).max)
    # Decoders may round the thirds between two endpoints differently.
    np.testing.assert_allclose(ours, theirs[..., : ours.shape[2]].astype(int), atol=1)


@pytest.mark.parametrize("name", [*FILES, "a.jpg"])
def test_a_truncated_file_gives_one_line_that_names_it(name, tmp_path):
    content = FILES[name][0] if name in FILES else by_pillow(RGB, "jpeg", quality=100)
    for length in (0, 10, len(content) * 2 // 3):
        (tmp_path / name).write_bytes(content[:length])
        with pytest.raises(ValueError, match=name) as raised:
            read_image(tmp_path / name)
        assert "\n" not in str(raised.value)


def test_an_oversized_image_is_refused_from_its_header():
    png, dds, tga = encode_png(RGB), by_pillow(RGB, "dds"), by_pillow(RGB, "tga")
    for content in (
        png[:16] + struct.pack(">2I", 16385, 60000) + png[24:],
        dds[:12] + struct.pack("<2I", 60000, 16385) + dds[20:],
        tga[:12] + struct.pack("<2H", 16385, 60000) + tga[16:],
    ):
        with pytest.raises(ValueError, match="16385x60000"):
            decode_image(content, is_tga=True)


def test_channels_are_named_after_a_colon_and_drives_are_not():
    assert split_channel("C:\\maps\\orm.png:G")[1] == "g"
    assert split_channel("C:\\maps\\orm.png")[1] is None
    np.testing.assert_array_equal(one_channel(RGBA, "a"), RGBA[..., 3])
    np.testing.assert_array_equal(one_channel(RGBA[..., [1, 1, 1, 3]], None), RGBA[..., 1])
    with pytest.raises(ValueError, match="name the channel"):
        one_channel(RGB, None)
    with pytest.raises(ValueError, match="no channel a"):
        one_channel(RGB, "a")


@pytest.mark.parametrize(
    ("format", "length", "channels"),
    [("bc7-rgba-unorm", 64, 3), ("bc5-rg-unorm", 64, 2), ("bc4-r-unorm", 32, 1), ("bc1-rgba-unorm", 32, 3)],
)  # fmt: skip
def test_an_8x6_level_is_four_blocks(format, length, channels):
    y, x = np.mgrid[:6, :8]
    ramp = np.stack([4 * x + 3 * y, 200 - 4 * x - 3 * y, 0 * x + 77], axis=-1).astype(np.uint8)
    content = encode_level(ramp[..., :channels], format)
    assert len(content) == length
    # BC1 has four colours for a range of 21, with endpoints 8 apart.
    decoded = 255 * _images.resize(decode_level(content, format, (6, 8))[..., :channels], (6, 8))
    np.testing.assert_allclose(decoded, ramp[..., :channels].astype(int), atol=8)


def test_dds_round_trips_and_opens_in_other_readers():
    levels = [encode_level(RGB[: 12 >> i, : 20 >> i], "bc7-rgba-unorm") for i in range(4)]
    texture = Texture("bc7-rgba-unorm", 20, 12, levels)
    content = encode_dds(texture)
    assert decode_dds(content) == texture
    top = decode_level(levels[0], texture.format, (12, 20))
    np.testing.assert_array_equal(imagecodecs.dds_decode(content), top)
    np.testing.assert_array_equal(PIL.Image.open(io.BytesIO(content)), top)


# Descriptors word by word, from the Khronos Data Format Specification 1.3.
BC7_DESCRIPTOR = [44, 0, 0x00280002, 0x00010186, 0x0303, 16, 0, 0x007F0000, 0, 0, 0xFFFFFFFF]
HALF_DESCRIPTOR = [92, 0, 0x00580002, 0x00010101, 0, 8, 0] + [
    word
    for first in (0xC00F0000, 0xC10F0010, 0xC20F0020, 0xCF0F0030)
    for word in (first, 0, 0xBF800000, 0x3F800000)
]


@pytest.mark.parametrize(
    ("texture", "alignment", "descriptor"),
    [
        (Texture("bc7-rgba-unorm", 8, 8, [b"a" * 64, b"b" * 16, b"c" * 16, b"d" * 16]), 16, BC7_DESCRIPTOR),
        (Texture("rgba16float", 1, 1, [b"e" * 8]), 8, HALF_DESCRIPTOR),
    ],
)  # fmt: skip
def test_ktx2_has_the_smallest_level_first_and_a_whole_descriptor(texture, alignment, descriptor):
    content = encode_ktx2(texture)
    at, length = struct.unpack_from("<2I", content, 48)
    assert at == 80 + 24 * len(texture.levels)
    assert np.frombuffer(content[at : at + length], "<u4").tolist() == descriptor
    index = [struct.unpack_from("<3Q", content, 80 + 24 * i) for i in range(len(texture.levels))]
    assert [content[at : at + length] for at, length, _ in index] == texture.levels
    assert all(at % alignment == 0 for at, _, _ in index)
    assert index == sorted(index, reverse=True)
    assert index[0][0] + index[0][1] == len(content)


def test_resizing_shrinks_by_area_and_magnifies_as_a_gpu_does():
    row = np.array([[[0.0], [3.0], [6.0]]])
    np.testing.assert_allclose(_images.resize(row, (1, 2)).ravel(), [1, 5])
    clamped = [0, 0.75, 2.25, 3.75, 5.25, 6]
    np.testing.assert_allclose(_images.resize(row, (1, 6), "clamp").ravel(), clamped)
    np.testing.assert_allclose(_images.resize(row, (1, 6)).ravel(), [1.5, *clamped[1:5], 4.5])


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "tiff"])
def test_an_image_is_turned_as_a_viewer_shows_it(format, orientation):
    tags = PIL.Image.Exif()
    tags[274] = orientation
    content = by_pillow(RGB, format, exif=tags, **{"lossless": True} if format == "webp" else {})
    shown = PIL.ImageOps.exif_transpose(PIL.Image.open(io.BytesIO(content)))
    np.testing.assert_array_equal(decode_image(content), shown)


def by_openexr(channels, **header):
    stream = io.BytesIO()
    OpenEXR.File({"type": OpenEXR.scanlineimage, **header}, channels).write(stream)
    return stream.getvalue()


def subsampled_exr(planes, side):
    """Uncompressed, from the specification: OpenEXR's Python writer cannot subsample."""
    steps = {name: side // len(plane) for name, plane in sorted(planes.items())}
    window = struct.pack("<4i", 0, 0, side - 1, side - 1)
    listed = b"".join(
        b"%s\0" % k.encode() + struct.pack("<i4x2i", 1, n, n) for k, n in steps.items()
    )
    attributes = {
        b"channels\0chlist": listed + b"\0",
        b"compression\0compression": b"\0",
        b"dataWindow\0box2i": window,
        b"displayWindow\0box2i": window,
        b"lineOrder\0lineOrder": b"\0",
        b"pixelAspectRatio\0float": struct.pack("<f", 1),
        b"screenWindowCenter\0v2f": bytes(8),
        b"screenWindowWidth\0float": struct.pack("<f", 1),
    }
    head = b"v/1\x01\x02\0\0\0"
    head += (
        b"".join(k + b"\0" + struct.pack("<i", len(v)) + v for k, v in attributes.items()) + b"\0"
    )
    lines = []
    for y in range(side):
        row = b"".join(
            planes[k][y // n].astype("<f2").tobytes() for k, n in steps.items() if y % n == 0
        )
        lines.append(struct.pack("<2i", y, len(row)) + row)
    starts = len(head) + 8 * side + np.cumsum([0, *map(len, lines[:-1])])
    return head + starts.astype("<u8").tobytes() + b"".join(lines)


@pytest.mark.parametrize("step", [1, 2])
def test_luminance_and_chroma_become_rgb(step):
    colours = np.random.default_rng(0).uniform(0.2, 0.8, (8 // step, 8 // step, 3))
    luminance = colours @ [0.2126, 0.7152, 0.0722]
    chroma = {name: colours[..., i] / luminance - 1 for name, i in (("RY", 0), ("BY", 2))}
    content = subsampled_exr({"Y": luminance.repeat(step, 0).repeat(step, 1), **chroma}, 8)
    # Half precision has 11 bits.
    np.testing.assert_allclose(decode_image(content)[::step, ::step], colours, atol=2e-3)


@pytest.mark.parametrize(("x", "y"), [(2, 1), (-3, -2), (6, -1), (-30, 0), (0, 9)])
def test_an_exr_is_its_display_window(x, y):
    data, canvas = np.float32(RGB[:4, :5] / 99), np.zeros((80, 80, 3), np.float32)
    canvas[40 + y : 44 + y, 40 + x : 45 + x] = data
    windows = {
        "dataWindow": (np.int32([x + 1, y]), np.int32([x + 5, y + 3])),
        "displayWindow": (np.int32([1, 0]), np.int32([8, 5])),
    }
    content = by_openexr({"RGB": data}, **windows)
    np.testing.assert_array_equal(decode_image(content), canvas[40:46, 40:48])


def dds_of(body, flags=0x4, four_cc=b"DX10", bits=0, masks=(0, 0, 0, 0), dxgi=None, side=1):
    header = struct.pack(
        "<4s7I44x2I4s5I20x",
        b"DDS ",
        124,
        0x1007,
        side,
        side,
        0,
        0,
        1,
        32,
        flags,
        four_cc,
        bits,
        *masks,
    )
    return header + (b"" if dxgi is None else struct.pack("<5I", dxgi, 3, 0, 1, 0)) + body


@pytest.mark.parametrize(
    ("content", "texel"),
    [
        (dds_of(b"\x41\xf8", 0x40, b"", 16, (0xF800, 0x7E0, 0x1F, 0)), [1, 2 / 63, 1 / 31, 1]),
        (dds_of(b"\x21\x43", dxgi=115), [3 / 15, 2 / 15, 1 / 15, 4 / 15]),
        (dds_of(struct.pack("<I", 5 | 6 << 10 | 7 << 20), dxgi=24), [5 / 1023, 6 / 1023, 7 / 1023, 0]),
        (dds_of(b"\x33\xff", 0x20001, b"", 16, (0xFF, 0, 0, 0xFF00)), [0.2, 0.2, 0.2, 1]),
        (dds_of(b"\x33\xff", 0x40, b"", 16, (0xFF, 0xFF00, 0, 0)), [0.2, 1]),
        (by_pillow(np.uint8([[51]]), "dds"), [0.2]),
        (dds_of(b"\x88" * 8 + b"\0\xf8" + bytes(6), four_cc=b"DXT3"), [1, 0, 0, 8 / 15]),
        # Index 2 is a seventh of the way to the second end, or a fifth if that is the larger.
        (dds_of(bytes([9, 8, 2, 0, 0, 0, 0, 0]), dxgi=80), [(9 - 1 / 7) / 255]),
        (dds_of(bytes([8, 9, 2, 0, 0, 0, 0, 0]), dxgi=80), [(8 + 1 / 5) / 255]),
        (dds_of(bytes([127, 129, 2, 0, 0, 0, 0, 0, 128, 0, *[0] * 6]), four_cc=b"BC5S"), [6 / 7, 0]),
    ],
)  # fmt: skip
def test_each_dds_format_has_the_values_that_it_defines(content, texel):
    image = decode_image(content)
    np.testing.assert_allclose(image[0, 0] / np.iinfo(image.dtype).max, texel, atol=1 / 65535)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (dds_of(bytes(16), dxgi=95), "BC6H"),
        (dds_of(bytes(4), dxgi=30), "DXGI 30, of the R8G8B8A8 family"),
        (dds_of(bytes(16), four_cc=b"DXT4"), "DXT4"),
        (dds_of(bytes(2), 0x80000, b"", 16, (0xFF, 0xFF00, 0, 0)), "signed bump"),
        (dds_of(bytes(4), 0x40, b"", 32, (0x3FF, 0xFFC00, 0x3FF00000, 0)), "10 bits"),
        (by_tifffile(np.int32(RGB[..., 0])), "samples are INT"),
        (by_tifffile(RGB, photometric="ycbcr", subsampling=(1, 1)), "YCBCR"),
        (by_openexr({"Y": np.ones((2, 2), np.uint32)}), "UINT"),
        (
            by_pillow(RGB, "webp", save_all=True, append_images=[PIL.Image.fromarray(~RGB)]),
            "animation",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_any_other_pixel_format_is_refused_by_name(content, name):
    with pytest.raises(ValueError, match=name):
        decode_image(content)
