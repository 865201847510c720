"""From maps to textures, with the error that encoding left in each level."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._core import aniso as _aniso
from ..io.blocks import block_encoder, direct3d_notes, direct3d_warning
from ..io.containers import CONTAINERS, Texture
from ..io.files import PathLike, Pieces, reading, write_files
from ..io.gltf_materials import GltfMaterials
from ..io.images import split_channel
from ..io.sources import named_files
from ._filter import Level
from ._maps import read_maps
from ._settings import SCALES, Encoding, Material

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


def _level_facts(level: _aniso.LevelReport) -> dict[str, Any]:
    errors = {name: getattr(level, name) for name in _ERRORS}
    return {
        "width": level.size.width,
        "height": level.size.height,
        "error": {name: {"rms": error.rms, "max": error.max} for name, error in errors.items()},
        "repaired": {name: getattr(level.repaired, name) for name in _REPAIRS},
    }


def _results(
    core: _aniso.Compiled, name: str, encoding: Encoding, resampling: str
) -> tuple[dict[str, Texture], dict[str, Any]]:
    """The textures and their report. `resampling` says how to get sides that are multiples of 4."""
    textures = {role: Texture(*fields) for role, fields in core.take_textures()}
    notes = (
        direct3d_notes(textures["normal"], resampling)
        if encoding.core()["compress"] is None
        else []
    )
    textures = {k: encoding.loader().loadable(v, k == "normal") for k, v in textures.items()}
    if core.isotropic and encoding.isotropic is None:
        notes.append(
            "its lobes are round, since anisotropy would lose the normal map in this shader's "
            "highlight: leave anisotropy off in the material, or give --no-isotropic"
        )
    if core.widened_for_alpha:
        smaller = "target compact holds most lobes in 8, and " * (encoding.target == "matrix")
        notes.append(
            "its lobes are too smooth or too thin for 8 bits, so they are stored in 16: "
            f"{smaller}compress forces blocks"
        )
    score = core.score
    return textures, {
        "name": name,
        **encoding.model_dump(include={"method", "kernel", "target"}),
        "isotropic": core.isotropic,
        "convention": "directx" if core.green_is_down else "opengl",
        "files": {f"{name}_{k}.{encoding.suffix()}": v.format for k, v in textures.items()},
        "notes": notes,
        "warnings": direct3d_warning(textures["normal"], f"{resampling}, or do not compress"),
        "filter_error": score and {k: getattr(score, k) for k in ("level", "filtered", "stored")},
        "levels": list(map(_level_facts, core.levels)),
    }


def encode_mips(levels: Sequence[Level], name: str = "material", **options: Any) -> Compiled:
    """The textures of a chain from `filter_mips`. The options are the keys of `Encoding`."""
    encoding = Encoding.parse(options | {"name": name})
    step = -1 if encoding.loader().flips_maps else 1
    arrays = [(level.normal[::step], level.matrix[::step]) for level in levels]
    core = _aniso.encode_mips(arrays, encoding.core(), block_encoder(encoding.quality))
    return Compiled(name, *_results(core, name, encoding, "resample the maps"), encoding.suffix())


def first_file(material: Material) -> Path | None:
    sources = (getattr(material, key) for key in ("gltf", "normal", "anisotropy", *SCALES))
    return next((split_channel(source)[0] for source in sources if isinstance(source, str)), None)


def name_of(material: Material) -> str:
    """Its own, or else its first file's, less a suffix that names the normal map."""
    stem = (first_file(material) or Path()).stem
    return material.name or re.sub(r"(?i)[_ -](normal(gl|dx)?|nrm|n)$", "", stem) or "material"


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
    if material.loader().flips_maps:
        maps.channels = {key: each.upside_down() for key, each in maps.channels.items()}
    core = _aniso.compile(
        maps.material(material.resample),
        material.core(),
        material.model_dump(include={"method", "kernel"}),
        block_encoder(material.quality),
    )
    name = name_of(material)
    textures, report = _results(core, name, material, "use --resample")
    report |= {"read_as": maps.convention, "warnings": maps.warnings + report["warnings"]}
    return Compiled(name, textures, report, material.suffix(), named_files(material))
