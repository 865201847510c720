"""The materials of a .gltf or .glb file, and their textures."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .._images import Image, Wrap
from .gltf import _chunks, _resource
from .images import decode_image, read_image

_REPEAT = 10497
_IMAGE_EXTENSIONS = ("EXT_texture_webp", "MSFT_texture_dds")


@dataclass(frozen=True)
class GltfMaterials:
    folder: Path
    document: dict[str, Any]
    binary: bytes

    @staticmethod
    def load(path: Path) -> "GltfMaterials":
        text, binary = _chunks(path.read_bytes())
        document = json.loads(text)
        if not isinstance(document, dict) or not document.get("materials"):
            raise ValueError("it has no materials")
        return GltfMaterials(path.parent, document, binary)

    @functools.cached_property
    def material_names(self) -> list[str]:
        return [str(m.get("name") or i) for i, m in enumerate(self.document["materials"])]

    def material_index(self, chosen: str | int | None) -> int:
        """By number, or else by name. A file's only material need not be chosen."""
        if chosen is None and len(self.material_names) > 1:
            raise ValueError(f"give gltf_material, one of {', '.join(self.material_names)}")
        name = str(chosen or 0)
        for names in (list(map(str, range(len(self.material_names)))), self.material_names):
            if name in names:
                return names.index(name)
        raise ValueError(f"it has no material {name!r}, only {', '.join(self.material_names)}")

    def image(self, reference: dict[str, Any]) -> Image:
        """Of a material's textureInfo."""
        texture = self.document["textures"][reference["index"]]
        others = texture.get("extensions", {})
        sources = [texture, *(others.get(name, {}) for name in _IMAGE_EXTENSIONS)]
        sources = [each["source"] for each in sources if "source" in each]
        if not sources:
            raise ValueError(
                f"a texture has only {', '.join(others) or 'a sampler'}: export its images as PNG"
            )
        entry = self.document["images"][sources[0]]
        if "uri" not in entry:
            view = self.document["bufferViews"][entry["bufferView"]]
            uri = self.document["buffers"][view["buffer"]].get("uri")
            content = _resource(uri, self.folder) if uri else self.binary
            return decode_image(content[view.get("byteOffset", 0) :][: view["byteLength"]])
        if entry["uri"].startswith("data:"):
            return decode_image(_resource(entry["uri"], self.folder))
        return read_image(self.folder / unquote(entry["uri"]))

    def wrap(self, reference: dict[str, Any]) -> list[Wrap]:
        """At an edge, a mirrored texture filters as a clamped one does."""
        index = self.document["textures"][reference["index"]].get("sampler")
        sampler = {} if index is None else self.document["samplers"][index]
        modes = (sampler.get(axis, _REPEAT) for axis in ("wrapS", "wrapT"))
        return ["repeat" if mode == _REPEAT else "clamp" for mode in modes]
