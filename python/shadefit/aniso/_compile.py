"""From maps to textures, with the error that encoding left in each level."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import _images
from .._core import _image
from .._core import aniso as _aniso
from .._images import Image
from .._progress import progress
from ..io.blocks import direct3d_warning
from ..io.containers import CONTAINERS, Texture
from ..io.files import PathLike, Pieces, reading, write_files
from ..io.gltf_materials import GltfMaterials
from ..io.images import split_channel
from ..io.sources import named_files
from ._filter import FORMULAS, Level, run_filter
from ._maps import read_maps
from ._rows import Rows
from ._settings import SCALES, Encoding, Material
from ._targets import StoredLevel, Strip

#: Directions get their signs in the largest level with at most this many texels.
_ORIENTED_TEXELS = 128 * 128
_ERRORS = ("normal_degrees", "alpha_t", "alpha_b")
_REPAIRS = ("not_finite", "normals", "roughness", "directions", "clamped")


@dataclass(frozen=True)
class Compiled:
    """A material's textures, by their roles, and the report on them."""

    name: str
    textures: dict[str, Texture]
    report: dict[str, Any]
    container: str = "dds"
    #: The files that it was made from, which `save` never replaces.
    inputs: Sequence[Path] = ()

    def pieces(self) -> dict[str, Pieces]:
        encode = CONTAINERS[self.container]
        return {f"{self.name}_{k}.{self.container}": encode(v) for k, v in self.textures.items()}

    def files(self) -> dict[str, bytes]:
        return {name: b"".join(pieces) for name, pieces in self.pieces().items()}

    def save(self, folder: PathLike) -> None:
        files = {Path(folder, name): pieces for name, pieces in self.pieces().items()}
        write_files(files, self.inputs)


def _alphas(matrix: Image) -> tuple[Image, Image]:
    axes = FORMULAS["principal_axes"](matrix)
    return np.sqrt(axes.alpha_t_sq), np.sqrt(axes.alpha_b_sq)


def _parameters(matrix: Image, encoding: Encoding) -> Any:
    return FORMULAS["gltf_parameters" if encoding.target == "gltf" else "kulla_parameters"](matrix)


def _nearest_rows(image: Image, shape: _images.Shape, rows: range) -> Image:
    parts = [_images.channel(image[..., i], blends=False) for i in range(image.shape[2])]
    return _image.resize(parts, _images.size(shape), _images.wraps("clamp"), rows.start, rows.stop)


def _encode_level(
    level: Rows,
    encoding: Encoding,
    metallic: _image.Channel,
    guide: Image,
    directions: Image | None,
) -> tuple[dict[str, tuple[str, bytearray]], dict[str, Any]]:
    """Directions take their signs from `guide`, and are copied to `directions`."""

    stored = StoredLevel(level.shape)

    def encode(rows: range) -> list[tuple[float, float]]:
        lobes, strip = level.read(rows), Strip(encoding, stored, rows.start)
        matrix = lobes.matrix
        if encoding.isotropic:
            roughness = FORMULAS["isotropic_roughness"](matrix)[..., None]
            matrix = roughness**4 * np.array([1, 0, 1], np.float32)
        moved = strip.store_normal(lobes.normal) - lobes.normal
        if encoding.target == "matrix":
            got = _alphas(strip.store_matrix(matrix))
        else:
            found = _parameters(matrix, encoding)
            anisotropy = found.anisotropy[..., None]
            axes = found.direction * (anisotropy > 1e-3)
            axes = _aniso.follow_guides(axes, _nearest_rows(guide, level.shape, rows))
            if directions is not None:
                directions[rows.start : rows.stop] = axes
            size, wraps = _images.size(level.shape), _images.wraps("clamp")
            got = strip.store_parameters(
                found.roughness[..., None],
                None if encoding.isotropic else anisotropy,
                axes,
                _image.resize([metallic], size, wraps, rows.start, rows.stop),
            )
        moved *= moved
        chords = moved[..., 0] + moved[..., 1] + moved[..., 2]
        squares = [chords * math.degrees(1) ** 2]
        squares += [np.square(a - b) for a, b in zip(got, _alphas(matrix), strict=True)]
        return [(float(each.sum()), float(each.max())) for each in squares]

    sums = _images.in_strips(encode, level.shape)
    totals, peaks = np.sum(sums, axis=0)[:, 0], np.max(sums, axis=0)[:, 1]
    errors = {
        name: {"rms": math.sqrt(total / math.prod(level.shape)), "max": math.sqrt(peak)}
        for name, total, peak in zip(_ERRORS, totals, peaks, strict=True)
    }
    return stored.textures, {"width": level.shape[1], "height": level.shape[0], "error": errors}


def _encode_chain(
    levels: Sequence[Rows], encoding: Encoding, metallic: _image.Channel
) -> tuple[dict[str, Texture], list[dict[str, Any]]]:
    if encoding.flips_green:
        levels = [level.with_green_down() for level in levels]
    small = [i for i, level in enumerate(levels) if math.prod(level.shape) <= _ORIENTED_TEXELS]
    anchor, guides = (small or [len(levels) - 1])[0], {}
    if encoding.target != "matrix":
        matrix = levels[anchor].read(range(levels[anchor].shape[0])).matrix
        found = _parameters(matrix, encoding)
        axes = _aniso.orient_axes(found.direction * (found.anisotropy[..., None] + 1e-3))
        guides[anchor] = axes / np.linalg.norm(axes, axis=2, keepdims=True)

    results = {}
    for index in progress([*range(anchor, len(levels)), *reversed(range(anchor))], "encoding"):
        guide = guides.get(index - int(np.sign(index - anchor)), np.empty(0))
        keeps = encoding.target != "matrix" and (index > 0 or anchor == 0)
        directions = np.empty((*levels[index].shape, 2), np.float32) if keeps else None
        results[index] = _encode_level(levels[index], encoding, metallic, guide, directions)
        if directions is not None:
            guides[index] = directions
    stored, reports = zip(*(results[index] for index in range(len(levels))), strict=True)
    height, width = levels[0].shape
    textures = {
        name: Texture(format, width, height, [level[name][1] for level in stored])
        for name, (format, _) in stored[0].items()
    }
    return textures, list(reports)


def _warnings(textures: dict[str, Texture], remedy: str) -> list[str]:
    return direct3d_warning(textures["normal"].level_size(0), textures["normal"].format, remedy)


def encode_mips(levels: Sequence[Level], name: str = "material", **options: Any) -> Compiled:
    """The textures of a chain from `filter_mips`. The options are the keys of `Encoding`."""
    rows, encoding = [Rows.of(level) for level in levels], Encoding.parse(options | {"name": name})
    if not rows or [row.shape for row in rows] != _images.mip_shapes(rows[0].shape)[: len(rows)]:
        raise ValueError("levels must be a mip chain, each half the size of the one before")
    textures, reports = _encode_chain(rows, encoding, _images.channel(1.0))
    warnings = _warnings(textures, "resample the maps, or pass compress=False")
    facts = {"name": name, "warnings": warnings, "levels": reports}
    return Compiled(name, textures, facts, encoding.container)


def name_of(material: Material) -> str:
    """Its own, or else its first file's, less a suffix that names the normal map."""
    sources = (getattr(material, key) for key in ("gltf", "normal", "anisotropy", *SCALES))
    stems = [split_channel(source)[0].stem for source in sources if isinstance(source, str)]
    stem = re.sub(r"(?i)[_ -](normal(gl|dx)?|nrm|n)$", "", [*stems, "material"][0])
    return material.name or stem or "material"


def separate_materials(material: Material) -> list[Material]:
    """Itself, or each material of its glTF file if it names none."""
    if not material.gltf or material.gltf_material is not None:
        return [material]
    with reading(material.gltf) as path:
        names = [
            re.sub(r"[^\w-]+", "_", name)[:64] for name in GltfMaterials.load(path).material_names
        ]
    if len(names) == 1:
        return [material]
    lowered = [name.lower() for name in names]
    return [
        material.model_copy(
            update={
                "gltf_material": str(index),
                "name": f"{name_of(material)}_{name}" + f"_{index}" * (lowered.count(low) > 1),
            }
        )
        for index, (name, low) in enumerate(zip(names, lowered, strict=True))
    ]


def compile_material(material: Material | None = None, **settings: Any) -> Compiled:
    """Reads, filters and encodes. Takes a `Material`, or its keys."""
    material = material or Material.parse(settings)
    maps = read_maps(material)
    source = maps.material(material.resample)
    lower, repairs = run_filter(source, material.method, material.kernel, with_top=False)
    levels = [Rows.top(source), *map(Rows.of, lower)]
    if material.coverage is not None:
        levels = [level.dilated(maps.channels["coverage"], maps.wrap) for level in levels]
    textures, reports = _encode_chain(levels, material, maps.metallic)
    for report, counts in zip(reports, repairs, strict=True):
        report["repaired"] = {name: getattr(counts, name) for name in _REPAIRS}
    name = name_of(material)
    facts = {
        "name": name,
        **material.model_dump(include={"method", "kernel", "target", "isotropic"}),
        "convention": "directx" if material.flips_green else "opengl",
        "files": {f"{name}_{k}.{material.container}": v.format for k, v in textures.items()},
        "warnings": maps.warnings + _warnings(textures, "use --resample, or --no-compress"),
        "levels": reports,
    }
    return Compiled(name, textures, facts, material.container, named_files(material))
