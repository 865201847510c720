"""Runs the compiler on a material's files, and reports on what ships."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import _core
from .._core import detail as _detail
from .._images import Image
from ..io.blocks import block_encoder, block_kind, direct3d_notes
from ..io.containers import CONTAINERS, Texture
from ..io.engines import engine_named
from ..io.files import PathLike, writing_in
from ..io.image_writers import encode_png
from ..io.images import split_channel
from ..io.outputs import check_source, encode_record, listing_of, publish, read_record, record_of
from ..io.sources import named_files
from ._maps import read_maps
from ._settings import Material

_LANGUAGES = ("hlsl", "glsl", "wgsl", "msl", "cpp")


@dataclass(frozen=True)
class Compiled:
    """`textures` has "synthesised" and "tile0" onwards. `errors` has a picture for each level."""

    name: str
    textures: dict[str, Texture]
    report: dict[str, Any]
    errors: list[Image]
    material: Material

    def _header(self) -> _core.Header:
        # Spelling out other letters keeps two materials' include guards apart.
        spelt = "".join(c if c.isascii() else f" u{ord(c):x} " for c in self.name)
        name = "_".join(["detail", *(re.findall("[A-Za-z0-9]+", spelt) or ["map"])])
        settings = self.material.core(self.report["space"] == "linear", self.report["convention"])
        layers = [layer.core() for layer in self.material.layers]
        return _detail.material_header(
            name, settings, layers, engine_named(self.material.engine).v_is_up
        )

    @property
    def formulas(self) -> list[_core.Formula]:
        return self._header().formulas

    def emit(self, language: str, prefix: str = "sf_") -> str:
        """The header that blends this material as the compiler assumed."""
        return self._header().emit(language, prefix)

    def files(self) -> dict[str, bytes]:
        engine = engine_named(self.material.engine)
        container = self.material.container or engine.container
        files = {
            f"{role}.{container}": b"".join(CONTAINERS[container](t))
            for role, t in self.textures.items()
        }
        files |= {
            f"detail.{engine.header_suffix or _core.SUFFIXES[language]}": self.emit(
                language
            ).encode()
            for language in engine.languages[:1] or _LANGUAGES
        }
        files |= {f"error{level}.png": encode_png(each) for level, each in enumerate(self.errors)}
        files["report.json"] = encode_record(self.report)
        return {f"{self.name}_{name}": content for name, content in files.items()}

    def save(self, folder: PathLike) -> None:
        """It replaces only what an earlier run wrote for this material."""
        folder, files, report = Path(folder).expanduser(), self.files(), f"{self.name}_report.json"
        del files[report]
        target = self.material.target
        with writing_in(folder):
            earlier = read_record(folder / report, _as_report) or {}
            # A report without hashes is the first release's, which wrote files of these names.
            unhashed = list(files) if earlier else []
            source = split_channel(target)[0] if isinstance(target, str) else None
            record = record_of(folder, files, source, earlier, unhashed)
            if not self.material.name:
                check_source(folder, self.name, earlier, self.report | record)
            files[report] = encode_record(self.report | record)
            listed = listing_of(earlier, unhashed) | {report: None}
            publish(folder, files, listed, named_files(self.material))


def _as_report(data: Any) -> dict[str, Any]:
    if data["version"] != 1 or "synthesised" not in data["formats"]:
        raise ValueError
    return dict(data)


def _name_of(material: Material) -> str:
    """A target's channel is part of it, so that its alpha and its colour can share a folder."""
    if material.name or not isinstance(material.target, str):
        return material.name or "map"
    path, channel = split_channel(material.target)
    return f"{path.stem}_{channel}" if channel else path.stem


def compile_map(material: Material | None = None, **settings: Any) -> Compiled:
    """Takes a `Material`, or its keys. The target, tiles and masks may be files or arrays."""
    material = material or Material.parse(settings)
    maps = read_maps(material)
    options = material.core(maps.is_linear, maps.convention)
    core = _detail.compile(options, maps.target, maps.layers, maps.size, block_encoder())
    top, tiles = Texture(*core.take_synthesised()), {}
    for index, shipped in enumerate(maps.shipped):
        fields: Any = core.take_tile(index)
        tiles[f"tile{index}"] = shipped or Texture(*fields)
    compiled, engine = {"synthesised": top, **tiles}, engine_named(material.engine)
    textures = {
        role: engine.loadable(engine.oriented(texture), material.kind == "normal")
        for role, texture in compiled.items()
    }
    report = {
        "version": 1,
        "kind": material.kind,
        "space": "linear" if maps.is_linear else "encoded",
        "convention": maps.convention,
        "formats": {role: texture.format for role, texture in textures.items()},
        "size": [top.width, top.height],
        "wrap": material.wrap,
        "direct_bytes": core.direct_bytes,
        "bytes_saved": core.direct_bytes - sum(map(len, top.levels)),
        "tile_bytes": sum(len(level) for tile in tiles.values() for level in tile.levels),
        "notes": [
            f"{role}: {line}"
            for role, texture in compiled.items()
            for line in direct3d_notes(texture, "choose other sides")
        ]
        + [
            f"{role}: {material.engine} gets its blocks decoded, so it is larger than the report says"
            for role, texture in compiled.items()
            if texture.format != textures[role].format and block_kind(texture.format)
        ],
        "warnings": maps.warnings,
        "levels": [
            {"width": level.size.width, "height": level.size.height}
            | {key: getattr(level, key) for key in ("rmse", "direct_rmse", "unreachable")}
            for level in core.levels
        ],
    }
    pictures: list[Image] = [level.picture for level in core.levels]
    return Compiled(_name_of(material), textures, report, pictures, material)
