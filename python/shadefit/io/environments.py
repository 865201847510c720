"""Reads environment maps as linear RGB: a latitude-longitude image, or a cube's six faces."""

import io
import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._images import Image, srgb_to_linear
from .dds_reader import check_size
from .files import PathLike, reading
from .images import decode_image

#: By a layout's rows and columns: the cell of the faces +x, -x, +y, -y, +z and -z.
_LAYOUTS = {
    (1, 6): [(0, face) for face in range(6)],
    (6, 1): [(face, 0) for face in range(6)],
    (3, 4): [(1, 2), (1, 0), (0, 1), (2, 1), (1, 1), (1, 3)],
    (4, 3): [(1, 2), (1, 0), (0, 1), (2, 1), (1, 1), (3, 1)],
}
_FACE_NAMES = [
    rf"(?<![a-z])({sign[0]}{axis}|{sign}[a-z]*_?{axis}|{axis}_?{sign[0]}|{axis}_?{sign}[a-z]*)(?![a-z])"
    for axis in "xyz"
    for sign in ("pos", "neg")
]


def _radiance_file(content: bytes) -> Image:
    import imagecodecs

    header, _, rest = content[:65536].partition(b"\n\n")
    if b"xyze" in header:
        raise ValueError("its colours are XYZ: save it as RGB")
    if not (sides := re.match(rb"-Y (\d+) \+X (\d+)\n", rest)):
        raise ValueError("its rows do not run from the top left: save it in the usual order")
    check_size(int(sides[2]), int(sides[1]))
    try:
        image: Image = imagecodecs.rgbe_decode(content)
    except RuntimeError as error:
        raise ValueError(f"it is cut short or corrupt ({error})") from None
    # The format stores radiance times each of its exposures.
    return image / np.float32(math.prod(map(float, re.findall(rb"(?m)^EXPOSURE=(.+)", header))))


def _from_exr_convention(content: bytes, image: Image) -> Image:
    """A file that calls itself an environment map has OpenEXR's own orientations."""
    import OpenEXR

    kind = OpenEXR.File(io.BytesIO(content), header_only=True).header().get("envmap")
    if kind is None:
        return image
    if kind == OpenEXR.ENVMAP_LATLONG:
        return np.roll(image, image.shape[1] // 4, axis=1)
    faces = np.split(image, 6)
    return np.concatenate([f[::-1] if i in (2, 3) else f[:, ::-1] for i, f in enumerate(faces)])


def _linear_rgb(path: PathLike) -> Image:
    with reading(path) as file:
        content = file.read_bytes()
        if content.startswith(b"#?"):
            return _radiance_file(content)
        image = decode_image(content, file.suffix.lower() == ".tga")
        if content.startswith(b"v/1\x01"):
            image = _from_exr_convention(content, image)
        if image.shape[2] == 2:
            raise ValueError("it has two channels, but needs RGB or grey")
        rgb = np.broadcast_to(image[..., :3], (*image.shape[:2], 3))
        if rgb.dtype.kind == "u":
            return np.asarray(srgb_to_linear(rgb / np.float32(np.iinfo(rgb.dtype).max)))
        return rgb


def unfolded(texels: ArrayLike) -> Image:
    """As (height, width, 3) for latitude and longitude, or (6, side, side, 3) for a cube."""
    image = np.asarray(texels, np.float32)
    if image.shape[-1:] == (4,):
        image = image[..., :3]
    if image.ndim == 4 and image.shape == (6, image.shape[1], image.shape[1], 3):
        return image
    if image.ndim == 3 and image.shape[2] == 3 and image.size:
        height, width, _ = image.shape
        for (rows, columns), cells in _LAYOUTS.items():
            if height * columns == width * rows:
                faces = image.reshape(rows, height // rows, columns, -1, 3).swapaxes(1, 2)
                cube = np.stack([faces[cell] for cell in cells])
                # At the foot of an upright cross, the last face hangs upside down.
                cube[5] = cube[5, ::-1, ::-1] if rows == 4 else cube[5]
                return cube
        if abs(width - 2 * height) <= 1:
            return image
    raise ValueError(
        f"the environment is shaped {image.shape}, but must be RGB, and either twice as wide as it "
        "is high, or a cube as a cross, a strip or six faces"
    )


def _in_face_order(paths: Sequence[PathLike]) -> list[PathLike]:
    """Names such as px or negz decide, since a shell sorts them into another order."""
    stems = [re.split(r"[/\\]", str(path))[-1].lower() for path in paths]
    found = [[p for p, s in zip(paths, stems, strict=True) if re.search(n, s)] for n in _FACE_NAMES]
    if all(len(matches) == 1 for matches in found):
        return [matches[0] for matches in found]
    if any(
        re.search("left|right|top|bottom|front|back", stem) for stem in stems
    ) and stems == sorted(stems):
        raise ValueError(
            "give the faces in the order +x, -x, +y, -y, +z, -z, or name them px, nx and so on"
        )
    return list(paths)


def read_environment(paths: Sequence[PathLike]) -> Image:
    """From one file, or a cube's six. 8-bit and 16-bit images are taken as sRGB."""
    if len(paths) == 1:
        image = _linear_rgb(paths[0])
        with reading(paths[0]):
            return unfolded(image)
    faces = [_linear_rgb(path) for path in _in_face_order(paths)] if len(paths) == 6 else []
    if len({face.shape for face in faces}) != 1:
        raise ValueError("give one file, or the six faces of a cube, which have one size")
    return unfolded(faces)
