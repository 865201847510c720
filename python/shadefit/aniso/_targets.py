"""A strip of lobes as the textures of each shader, and the lobes that this shader gets back."""

from dataclasses import dataclass, field

import numpy as np

from .._core import aniso as _aniso
from .._images import Image, to_unorm8
from ..io.blocks import decode_level, encode_level, pad_to_blocks
from ._filter import FORMULAS
from ._settings import Encoding

_BLOCKS = {1: "bc4-r-unorm", 2: "bc5-rg-unorm", 3: "bc7-rgba-unorm"}
_UNCOMPRESSED = {1: "r16unorm", 2: "rg16unorm", 3: "rgba16unorm"}


@dataclass
class Strip:
    """Each `store` keeps a texture's bytes, and returns the values that a GPU reads from them."""

    encoding: Encoding
    #: By the texture's name: its format and bytes.
    stored: dict[str, tuple[str, bytes]] = field(default_factory=dict)

    def store(self, name: str, values: Image) -> Image:
        count = values.shape[2]
        if self.encoding.compress:
            content = encode_level(to_unorm8(values), _BLOCKS[count], self.encoding.quality)
            return self._keep(name, _BLOCKS[count], content, values)
        codes = np.rint(np.clip(values, 0, 1) * 65535).astype("<u2")
        texels = np.insert(codes, 3, 65535, axis=2) if count == 3 else codes
        return self._keep(name, _UNCOMPRESSED[count], texels.tobytes(), values)

    def _keep(self, name: str, format: str, content: bytes, values: Image) -> Image:
        self.stored[name] = (format, content)
        codes = decode_level(content, format, (values.shape[0], values.shape[1]))
        scaled = np.multiply(codes, 1 / np.iinfo(codes.dtype).max, dtype=np.float32)
        return scaled[..., : values.shape[2]]

    def store_normal(self, normal: Image) -> Image:
        encoded = 0.5 * normal + 0.5
        if self.encoding.target != "gltf":
            return np.asarray(FORMULAS["decode_normal"](self.store("normal", encoded[..., :2])))
        # glTF's shader reads z from blue.
        vectors = 2 * self.store("normal", encoded) - 1
        return np.asarray(vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None])

    def store_matrix(self, matrix: Image) -> Image:
        if not self.encoding.compress:
            texels = self.store("matrix", FORMULAS["encode_matrix"](matrix))
        else:
            format, by_error = _BLOCKS[3], self.encoding.codes == "error"
            padded = pad_to_blocks(matrix)
            codes = _aniso.choose_codes(padded, by_error)
            content = encode_level(codes, format, self.encoding.quality)
            if by_error:
                decoded = decode_level(content, format, (padded.shape[0], padded.shape[1]))
                content = _aniso.refine_bc7(padded, decoded, content)
            texels = self._keep("matrix", format, content, matrix)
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
