"""Solves for the synthesised map, and measures what ships."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core, _images
from .._core import detail as _detail
from .._images import Image, Shape, in_strips, resize
from ..io.blocks import decode_level, direct3d_warning, encode_level, pad_to_blocks
from ..io.containers import CONTAINERS, FORMATS, Texture
from ..io.files import PathLike, write_files
from ..io.image_writers import encode_png
from ..io.images import split_channel
from ..io.sources import named_files
from ._scene import CHANNELS, IN_PLACE, Sampler, Scene, formulas_of
from ._settings import Material

_SUFFIXES = {"hlsl": "hlsl", "glsl": "glsl", "wgsl": "wgsl", "msl": "metal", "cpp": "h"}
#: An error of this many 8-bit steps is white in the pictures.
_WHITE_STEPS = 32
_PICTURE_SIDE = 1024


@dataclass(frozen=True)
class Compiled:
    """`textures` has "synthesised" and "tile0" onwards. `errors` has a picture for each level."""

    name: str
    textures: dict[str, Texture]
    report: dict[str, Any]
    errors: list[Image]
    material: Material

    @property
    def formulas(self) -> list[_core.Formula]:
        return formulas_of(self.material, self.report["space"] == "linear")

    def emit(self, language: str, prefix: str = "sf_") -> str:
        """The header that blends this material as the compiler assumed."""
        # Spelling out other letters keeps two materials' include guards apart.
        spelt = "".join(c if c.isascii() else f" u{ord(c):x} " for c in self.name)
        name = "_".join(["detail", *(re.findall("[A-Za-z0-9]+", spelt) or ["map"])])
        summary = (
            f"A {self.report['kind']} map over tiling detail, blended on {self.report['space']} "
            "values. Load each texture in its file's own format, sample it trilinearly, and pass "
            "the samples to shade."
        )
        return _core.emit(name, summary, self.formulas, [], language, prefix)

    def files(self) -> dict[str, bytes]:
        container = self.material.container
        files = {
            f"{role}.{container}": b"".join(CONTAINERS[container](t))
            for role, t in self.textures.items()
        }
        files |= {
            f"detail.{end}": self.emit(language).encode() for language, end in _SUFFIXES.items()
        }
        files |= {f"error{level}.png": encode_png(each) for level, each in enumerate(self.errors)}
        files["report.json"] = (json.dumps(self.report, indent=1) + "\n").encode()
        return {f"{self.name}_{name}": content for name, content in files.items()}

    def save(self, folder: PathLike) -> None:
        files = {Path(folder, name): content for name, content in self.files().items()}
        write_files(files, named_files(self.material))


def _synthesised_shape(material: Material, full: Shape) -> Shape:
    if material.size is None:
        height, width = (min(side, max(4, side // 16 * 4)) for side in full)
        return height, width
    width = material.size[0]
    height = (
        material.size[1] if len(material.size) > 1 else max(1, round(width * full[0] / full[1]))
    )
    if width > full[1] or height > full[0]:
        raise ValueError(f"size is {width}x{height}, but the target is only {full[1]}x{full[0]}")
    return height, width


def _magnified_top(scene: Scene, shape: Shape) -> Image:
    """The texels that best give the target once they are magnified."""
    material = scene.material
    solves_blend = scene.is_overlay and material.least_squares
    # The detail, or else each texel's own inverse. 16 bits halve the largest array.
    full = np.empty((3, *scene.shape), np.uint16)

    def fill(rows: range) -> None:
        values = scene.detail(scene.assumed, scene.shape, rows)
        if not solves_blend:
            values = scene.invert(resize(scene.target, scene.shape, rows=rows), values)
        full[:, rows.start : rows.stop] = np.moveaxis(values * 65535 + 0.5, 2, 0)

    in_strips(fill, scene.shape)
    s = resize(np.moveaxis(full, 0, 2), shape)
    if solves_blend:
        s = scene.invert(resize(scene.target, shape), s.clip(0, 1))
    count = CHANNELS.get(material.kind, 3)
    for index in range(count if material.least_squares else 0):
        t = _images.channel(scene.target[..., index] if solves_blend else full[index])
        plane, wraps = s[..., index : index + 1].copy(), _images.wraps(material.wrap)
        solved = _detail.solve_magnified(
            scene.operator, t, _images.channel(full[index]), wraps, plane
        )
        s[..., index : index + 1] = solved
    return s.clip(0, 1)


def _synthesise_level(scene: Scene, shape: Shape, target: Image, solved: Image | None) -> bytes:
    def encode(rows: range) -> bytes:
        detail = scene.detail(scene.assumed, shape, rows)
        if solved is None:
            t = resize(target, shape, rows=rows)
            s = scene.invert(t, detail)
        else:
            s = solved[rows.start : rows.stop]
            t = scene.blend(s, detail)
        blocks = encode_level(scene.codes(s), scene.format)
        if not (scene.material.refine and scene.format.startswith("bc1")):
            return blocks
        padded = pad_to_blocks(t), pad_to_blocks(detail)
        return _detail.refine_bc1(scene.operator, scene.is_linear, *padded, blocks)

    return b"".join(in_strips(encode, shape))


def _measure(
    scene: Scene, synthesised: Sampler, shape: Shape, target: Image
) -> tuple[dict[str, Any], Image]:
    """A level's errors in 8-bit steps, and a picture of the worst channel's."""
    count = CHANNELS.get(scene.material.kind, 3)
    picture = np.empty((*shape, 1), np.uint8)
    reaches_all = scene.is_overlay and scene.target.dtype.kind == "u"

    def measure(rows: range) -> tuple[float, float, int]:
        t, detail = resize(target, shape, rows=rows), scene.detail(scene.shipping, shape, rows)
        s = synthesised.rows(IN_PLACE, shape, rows, scene.material.wrap)
        stored = scene.stored(t)
        error = np.abs(scene.stored(scene.blend(s, detail)) - stored)[..., :count]
        worst = np.maximum(np.maximum(error[..., 0], error[..., count // 2]), error[..., -1])
        picture[rows.start : rows.stop, :, 0] = _images.to_unorm8(worst * (255 / _WHITE_STEPS))
        content = encode_level(_images.to_unorm8(stored), scene.format)
        strip = (len(rows), shape[1])
        direct = resize(decode_level(content, scene.format, strip)[..., :count], strip)
        direct -= stored[..., :count]
        missed = 0
        if not reaches_all:
            best = scene.blend(scene.invert(t, detail), detail)
            missed = int((np.abs(best - t)[..., :count] > 1 / 255).any(axis=2).sum())
        return float(np.square(error).sum()), float(np.square(direct).sum()), missed

    ours, direct, missed = np.sum(in_strips(measure, shape), axis=0)
    samples = count * math.prod(shape)
    facts = {
        "width": shape[1],
        "height": shape[0],
        "rmse": 255 * math.sqrt(ours / samples),
        "direct_rmse": 255 * math.sqrt(direct / samples),
        "unreachable": int(missed),
    }
    shown = next(each for each in _images.mip_shapes(shape) if max(each) <= _PICTURE_SIDE)
    return facts, _images.to_unorm8(resize(picture, shown))


def compile_map(material: Material | None = None, **settings: Any) -> Compiled:
    """Takes a `Material`, or its keys. The target, tiles and masks may be files or arrays."""
    material = material or Material.parse(settings)
    scene = Scene(material)
    top = _synthesised_shape(material, scene.shape)
    shapes, full_shapes = _images.mip_shapes(top), _images.mip_shapes(scene.shape)
    solved = None if top == scene.shape else _magnified_top(scene, top)
    targets = {scene.shape: scene.target}
    for above, shape in zip(full_shapes, full_shapes[1:], strict=False):  # noqa: RUF007
        targets[shape] = resize(targets[above], shape)
    levels = [
        _synthesise_level(scene, shape, targets.get(shape, scene.target), None if i else solved)
        for i, shape in enumerate(shapes)
    ]
    textures = {"synthesised": Texture(scene.format, top[1], top[0], levels)}
    textures |= {f"tile{index}": tile for index, tile in enumerate(scene.tiles)}
    sampler = Sampler.of_texture(textures["synthesised"])
    facts, pictures = zip(
        *(_measure(scene, sampler, *each) for each in targets.items()), strict=True
    )

    named = split_channel(material.target)[0].stem if isinstance(material.target, str) else "map"
    direct_bytes = sum(FORMATS[scene.format].level_bytes(*shape) for shape in full_shapes)
    remedy = "choose other sides"
    report = {
        "version": 1,
        "kind": material.kind,
        "space": "linear" if scene.is_linear else "encoded",
        "formats": {role: texture.format for role, texture in textures.items()},
        "size": [top[1], top[0]],
        "wrap": material.wrap,
        "direct_bytes": direct_bytes,
        "bytes_saved": direct_bytes - sum(map(len, levels)),
        "tile_bytes": sum(len(level) for tile in scene.tiles for level in tile.levels),
        "warnings": [
            f"{role}: {line}"
            for role, texture in textures.items()
            for line in direct3d_warning(texture.level_size(0), texture.format, remedy)
        ],
        "levels": list(facts),
    }
    name = material.name or named
    return Compiled(name, textures, report, list(pictures), material)
