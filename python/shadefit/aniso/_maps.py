"""Reads a material's files into the maps that the filter takes."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .. import _images
from .._core import _texture
from .._core import aniso as _aniso
from .._images import Image, channel
from ..io.files import reading
from ..io.gltf import placement
from ..io.gltf_materials import GltfMaterials
from ..io.images import one_channel, read_image, split_channel
from ..io.vector_maps import Convention, direction_map, named_convention, normal_map
from ._settings import SCALES, Material


@dataclass
class Maps:
    #: By the fields of the core's Material.
    channels: dict[str, _texture.Channel] = field(default_factory=dict)
    is_alpha: bool = False
    wrap: list[_images.Wrap] = field(default_factory=lambda: ["repeat", "repeat"])
    #: What the normal map was read as.
    convention: Convention = "opengl"
    warnings: list[str] = field(default_factory=list)

    def material(self, resample: bool) -> _aniso.Material:
        """At the size of the largest map."""
        sizes = [each.size for each in self.channels.values()]
        shape = [max(size.height for size in sizes), max(size.width for size in sizes)]
        material = _aniso.Material()
        material.size = _images.size([side + resample * (-side % 4) for side in shape])
        material.wraps, material.is_alpha = _images.wraps(self.wrap), self.is_alpha
        for name, each in self.channels.items():
            setattr(material, name, each)
        return material

    def set_normal(
        self, image: Image, scale: float, declared: Convention | None, name: str
    ) -> None:
        normals = normal_map(image)
        self.convention, warnings = normals.convention(declared, name)
        self.warnings += warnings
        parts = normals.channels(self.convention == "directx", scale)
        self.channels |= {f"normal_{'xyz'[index]}": part for index, part in enumerate(parts)}

    def set_direction(self, image: Image, convention: Convention) -> None:
        # Opposite directions would cancel if they were blended.
        x, y = direction_map(image).channels(convention == "directx", blends=False)
        self.channels |= {"direction_x": x, "direction_y": y}


def _alpha_of_gloss(gloss: Image, alphas: list[float]) -> Image:
    if gloss.dtype.kind == "u":
        codes = np.linspace(0, 1, np.iinfo(gloss.dtype).max + 1)
        return np.asarray(_alpha_of_gloss(codes, alphas).astype(np.float32)[gloss])
    return np.asarray(np.exp(np.interp(gloss, np.linspace(0, 1, len(alphas)), np.log(alphas))))


def _from_files(settings: Material) -> Maps:
    scalars = settings.given(*SCALES, *(f"{s}_b" for s in SCALES), "strength", "metallic")
    sources = [getattr(settings, key) for key in scalars]
    paths = {split_channel(source)[0] for source in sources if isinstance(source, str)}
    paths |= {Path(getattr(settings, k)) for k in settings.given("normal", "flow", "anisotropy")}
    images = dict(zip(sorted(paths), _images.in_parallel(read_image, sorted(paths)), strict=True))

    maps = Maps()
    for key, source in zip(scalars, sources, strict=True):
        values = _scalar_map(source, images)
        scale = key.removesuffix("_b")
        if scale == "gloss":
            values = _alpha_of_gloss(values, settings.gloss_alphas or [])
        maps.is_alpha |= scale in ("alpha", "gloss")
        name = key.replace(scale, "roughness") if scale in SCALES else key
        maps.channels[name] = channel(values, -1, 1) if scale == "smoothness" else channel(values)
    maps.channels["angle"] = channel(math.radians(settings.angle_degrees))
    if settings.normal:
        with reading(settings.normal) as path:
            maps.set_normal(images[path], settings.normal_scale, settings.convention, path.stem)
    if settings.flow:
        with reading(settings.flow) as path:
            convention = settings.convention or named_convention(path.stem) or maps.convention
            maps.set_direction(images[path], convention)
    if settings.anisotropy:
        with reading(settings.anisotropy) as path:
            if isinstance(settings.strength, str):
                raise ValueError("its blue is the strength map, so strength must be a constant")
            maps.set_direction(images[path], "opengl")
            factor = 1.0 if settings.strength is None else settings.strength
            maps.channels["strength"] = channel(one_channel(images[path], "b"), factor)
    return maps


def _scalar_map(source: str | float, images: dict[Path, Image]) -> Image:
    if not isinstance(source, str):
        return np.array([[source]], np.float64)
    path, name = split_channel(source)
    image = images[path] if path in images else read_image(path)
    with reading(path):
        return one_channel(image, name)


def _from_gltf(gltf: GltfMaterials, index: int, settings: Material) -> Maps:
    material = gltf.document["materials"][index]
    pbr, extensions = material.get("pbrMetallicRoughness", {}), material.get("extensions", {})
    anisotropy = extensions.get("KHR_materials_anisotropy", {})
    # Where it is given, it replaces the metallic and roughness model.
    glossy = extensions.get("KHR_materials_pbrSpecularGlossiness")
    if glossy is not None:
        pbr = {"metallicRoughnessTexture": glossy.get("specularGlossinessTexture")}
    found: dict[str, Any] = {
        "normal": material.get("normalTexture"),
        "packed": pbr.get("metallicRoughnessTexture"),
        "anisotropy": anisotropy.get("anisotropyTexture"),
    }
    used = {role: reference for role, reference in found.items() if reference}
    if len({placement(reference) for reference in used.values()}) > 1:
        raise ValueError(
            f"in material {gltf.material_names[index]!r}, the normal, roughness and anisotropy "
            "textures differ in texCoord or transform, so their texels do not line up"
        )
    images = dict(zip(used, _images.in_parallel(gltf.image, list(used.values())), strict=True))

    def factored(role: str, name: str, factor: float) -> _texture.Channel:
        return channel(one_channel(images[role], name) if role in images else 1.0, factor)

    maps = Maps()
    angle = anisotropy.get("anisotropyRotation", 0.0) + math.radians(settings.angle_degrees)
    maps.channels = {
        "roughness": factored("packed", "g", pbr.get("roughnessFactor", 1.0)),
        "strength": factored("anisotropy", "b", anisotropy.get("anisotropyStrength", 0.0)),
        "angle": channel(angle),
        "metallic": factored("packed", "b", pbr.get("metallicFactor", 1.0)),
    }
    if glossy is not None:
        if settings.target == "gltf":
            raise ValueError(
                f"material {gltf.material_names[index]!r} is specular-glossiness, and has no "
                "metalness for the gltf target: convert it, or choose another target"
            )
        has_alpha = "packed" in images and images["packed"].shape[2] == 4
        gloss = images["packed"][..., 3] if has_alpha else 1.0
        maps.channels["roughness"] = channel(gloss, -glossy.get("glossinessFactor", 1.0), 1)
    if used:
        maps.wrap = gltf.wrap(next(iter(used.values())))
    if "normal" in used:
        scale = used["normal"].get("scale", 1.0) * settings.normal_scale
        # glTF itself declares that green points up, and its viewers draw the map so.
        maps.set_normal(images["normal"], scale, settings.convention or "opengl", "")
    if "anisotropy" in used:
        maps.set_direction(images["anisotropy"], "opengl")
    return maps


def read_maps(settings: Material) -> Maps:
    if settings.gltf:
        with reading(settings.gltf) as path:
            try:
                gltf = GltfMaterials.load(path)
                maps = _from_gltf(gltf, gltf.material_index(settings.gltf_material), settings)
            except (LookupError, TypeError, AttributeError) as error:
                raise ValueError(f"its material is not valid glTF ({error!r})") from None
    else:
        maps = _from_files(settings)
    if settings.wrap:
        maps.wrap = [settings.wrap[0], settings.wrap[-1]]
    if settings.coverage is not None:
        maps.channels["coverage"] = channel(_scalar_map(settings.coverage, {}))
    return maps
