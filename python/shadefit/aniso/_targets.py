"""A strip of lobes as the textures of each shader, and the lobes that this shader gets back."""

import threading
from dataclasses import dataclass

import numpy as np

from .._core import aniso as _aniso
from .._images import Image, Shape, resize, to_unorm
from ..io.blocks import decode_level, encode_level
from ..io.containers import FORMATS
from ._filter import FORMULAS
from ._settings import Encoding

_BLOCKS = {1: "bc4-r-unorm", 2: "bc5-rg-unorm", 3: "bc7-rgba-unorm"}
_UNCOMPRESSED = {1: "r16unorm", 2: "rg16unorm", 3: "rgba16unorm"}


class StoredLevel:
    """One level of each texture, which threads fill in strips."""

    def __init__(self, shape: Shape) -> None:
        self._height, self._width = shape
        self._lock = threading.Lock()
        #: By the texture's name: its format and bytes.
        self.textures: dict[str, tuple[str, bytearray]] = {}

    def put(self, name: str, format: str, row: int, content: bytes) -> None:
        layout = FORMATS[format]
        with self._lock:
            if name not in self.textures:
                size = layout.level_bytes(self._width, self._height)
                self.textures[name] = format, bytearray(size)
        start = layout.level_bytes(self._width, row)
        memoryview(self.textures[name][1])[start : start + len(content)] = content


@dataclass
class Strip:
    """Each `store` keeps a texture's bytes, and returns the values that a GPU reads from them."""

    encoding: Encoding
    level: StoredLevel
    first_row: int

    def store(self, name: str, values: Image) -> Image:
        count = values.shape[2]
        dtype = np.uint8 if self.encoding.compress else np.uint16
        codes = to_unorm(values, dtype, count=4 if count == 3 else count)
        if not self.encoding.compress:
            return self._keep(name, _UNCOMPRESSED[count], codes.tobytes(), values)
        content = encode_level(codes, _BLOCKS[count], self.encoding.quality)
        return self._keep(name, _BLOCKS[count], content, values)

    def _keep(self, name: str, format: str, content: bytes, values: Image) -> Image:
        self.level.put(name, format, self.first_row, content)
        shape = (values.shape[0], values.shape[1])
        return resize(decode_level(content, format, shape)[..., : values.shape[2]], shape)

    def store_normal(self, normal: Image) -> Image:
        encoded = 0.5 * normal + 0.5
        if self.encoding.target != "gltf":
            return np.asarray(FORMULAS["decode_normal"](self.store("normal", encoded[..., :2])))
        # glTF's shader reads z from blue.
        vectors = 2 * self.store("normal", encoded) - 1
        return np.asarray(vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None])

    def store_matrix(self, matrix: Image) -> Image:
        if self.encoding.compress and self.encoding.codes == "error":
            content = encode_level(
                _aniso.choose_codes(matrix), _BLOCKS[3], self.encoding.quality, matrix
            )
            texels = self._keep("matrix", _BLOCKS[3], content, matrix)
        else:
            texels = self.store("matrix", FORMULAS["encode_matrix"](matrix))
        return np.asarray(FORMULAS["decode_matrix"](texels))

    def store_parameters(
        self, roughness: Image, anisotropy: Image | None, direction: Image, metallic: Image
    ) -> tuple[Image, Image]:
        """Each is (height, width, channels). Returns the stock shader's alpha_t and alpha_b."""
        target = self.encoding.target
        if target == "gltf":
            packed = np.concatenate([np.ones_like(roughness), roughness, metallic], axis=2)
            alpha = self.store("metallic_roughness", packed)[..., 1] ** 2
        elif target == "hdrp":
            alpha = (1 - self.store("smoothness", 1 - roughness)[..., 0]) ** 2
        else:
            alpha = self.store("roughness", roughness)[..., 0] ** 2
        if anisotropy is None:
            return alpha, alpha
        if target == "gltf":
            packed = np.concatenate([0.5 * direction + 0.5, anisotropy], axis=2)
            return alpha + (1 - alpha) * self.store("anisotropy", packed)[..., 2] ** 2, alpha
        self.store("tangent", 0.5 * direction + 0.5)
        stretch = alpha * self.store("anisotropy", anisotropy)[..., 0]
        return alpha + stretch, alpha - stretch
