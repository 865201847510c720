"""Normal and direction maps. A file does not say how it packs them, so its texels have to."""

import math
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .._core import _texture
from .._images import Image, channel, resize
from .images import is_grey

Convention = Literal["opengl", "directx"]

_CONVENTION_IN_NAME = re.compile(
    r"(?:normals?|norm?|nrm|(?<![a-z])n?)[_ .-]?(dx|directx|o?gl|opengl)(?![a-z0-9])"
)


def named_convention(stem: str) -> Convention | None:
    """From a file's name, such as brick_NormalDX or brick_nor_gl_1k."""
    found = _CONVENTION_IN_NAME.findall(stem.lower())
    return ("opengl" if found[-1].endswith("gl") else "directx") if found else None


def _some_texels(image: Image) -> Image:
    """From all over the image, as rows of finite floats. Integers come out in [0, 1]."""
    rows, columns = (side // 128 | 1 for side in image.shape[:2])
    texels = image[::rows, ::columns].reshape(-1, image.shape[2]).astype(np.float64)
    texels = np.nan_to_num(texels, nan=0.5, posinf=0.5, neginf=0.5)
    return np.asarray(texels / (np.iinfo(image.dtype).max if image.dtype.kind == "u" else 1))


def _excess_length(vectors: Image) -> Image:
    """How far each vector is from unit length. One of two channels may be shorter."""
    excess = np.linalg.norm(vectors, axis=1) - 1
    return np.asarray(np.abs(excess) if vectors.shape[1] == 3 else excess.clip(0))


@dataclass(frozen=True)
class VectorMap:
    #: Two or three channels.
    stored: Image

    @property
    def is_signed(self) -> bool:
        """Floats are vectors already if they make better ones as they are than from [0, 1]."""
        if self.stored.dtype.kind != "f":
            return False
        texels = _some_texels(self.stored)
        return bool(_excess_length(texels).mean() + 0.01 < _excess_length(2 * texels - 1).mean())

    def channels(
        self, flips_green: bool, scale_xy: float = 1.0, blends: bool = True
    ) -> list[_texture.Channel]:
        """Of the vectors themselves."""
        scale, offset = (1.0, 0.0) if self.is_signed else (2.0, -1.0)
        factors = (scale_xy, -scale_xy if flips_green else scale_xy, 1.0)
        return [
            channel(self.stored[..., index], scale * factor, offset * factor, blends)
            for index, factor in enumerate(factors[: self.stored.shape[2]])
        ]

    def green_up_evidence(self) -> tuple[float, float]:
        """The correlation of dx/dy and dy/dx: 1 for a height field with green up, -1 for down.

        With it comes its size in standard errors, from how far 64 patches of the map agree on it.
        """
        image = self.stored
        rows = np.arange(0, len(image) - 1, max(1, len(image) // 128))
        upper, lower = (
            np.nan_to_num(image[y, :, :2].astype(np.float64), posinf=0, neginf=0)
            for y in (rows, rows + 1)
        )
        rise, pair = (upper - lower)[..., 0], (upper + lower)[..., 1]
        x_by_y, y_by_x = rise[:, 1:] + rise[:, :-1], pair[:, 1:] - pair[:, :-1]
        norm = math.sqrt(np.sum(x_by_y**2) * np.sum(y_by_x**2))
        products = x_by_y * y_by_x
        # Chance alone correlates a few samples.
        if products.size < 200 or not products.any():
            return 0.0, 0.0
        patches = resize(products[..., None] / norm, (min(8, len(rows)), min(8, rise.shape[1] - 1)))
        spread = max(float(np.linalg.norm(patches)), 1e-30)
        return float(products.sum() / norm), float(patches.sum()) / spread

    def convention(self, declared: Convention | None, stem: str) -> tuple[Convention, list[str]]:
        """Of a normal map, with any warning. Only a declared one may contradict the slopes."""
        named = named_convention(stem)
        taken = declared or named or "opengl"
        against, errors = (v if taken == "directx" else -v for v in self.green_up_evidence())
        is_contradicted = against > 0.6 or (against > 0.2 and errors > 4)
        seen = "opengl" if taken == "directx" else "directx"
        if is_contradicted and not declared:
            raise ValueError(
                f"{'its name says' if named else 'the default is'} {taken}, but its slopes say "
                f"{seen}: give --convention {seen}, or --convention {taken} to insist"
            )
        doubt = (
            f"the normal map was read as {taken}, but the curl of its slopes says that it is "
            f"{seen}: if so, give --convention {seen}"
        )
        return taken, [doubt] * (is_contradicted or against > 0.25)


def has_x_in_alpha(image: Image) -> bool:
    """DXT5nm keeps x in alpha and y in green. Red is a constant, or a copy of y as blue is."""
    if image.shape[2] < 4:
        return False
    texels = _some_texels(image)
    red, _, blue, alpha = texels.T
    has_filler = np.ptp(red) < 0.05
    holds_normals = np.median(blue) > 0.6 and np.median(_excess_length(2 * texels[:, :3] - 1)) < 0.1
    if holds_normals or abs(np.median(alpha) - 0.5) > 0.45:
        return False
    if has_filler and abs(red[0] - 0.5) < 0.1 and np.ptp(alpha) > 0.05 and blue.max() < 0.05:
        raise ValueError("x could be its constant red or its alpha: save it with x in red, as RGB")
    return bool(has_filler or is_grey(texels[None]))


def direction_map(image: Image) -> VectorMap:
    if image.shape[2] < 2:
        raise ValueError("it is grey, and a normal or direction map needs red and green")
    return VectorMap(image[..., :2])


def normal_map(image: Image) -> VectorMap:
    """A blue that is 0 throughout is a two-channel map's filler."""
    if has_x_in_alpha(image):
        return VectorMap(image[..., [3, 1]])
    texels = _some_texels(image)
    if image.shape[2] > 2 and np.ptp(texels[:, 1]) > 0.1 and is_grey(texels[None]):
        raise ValueError("it is grey, like a height map, and a normal map needs red and green")
    has_z = image.shape[2] > 2 and (texels[:, 2].any() or image[..., 2].any())
    return VectorMap(image[..., :3]) if has_z else direction_map(image)
