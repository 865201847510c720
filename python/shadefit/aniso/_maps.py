"""Reads a material's files into the maps that the filter takes."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .. import _images
from .._core import _image
from .._core import aniso as _aniso
from .._images import Image, channel
from ..io.files import reading
from ..io.gltf import placement
from ..io.gltf_materials import GltfMaterials
from ..io.images import normal_channels, one_channel, read_image, split_channel, without_dxt5nm
from ._settings import SCALES, Material


@dataclass
class Maps:
    #: By the fields of the core's Material.
    channels: dict[str, _image.Channel] = field(default_factory=dict)
    is_alpha: bool = False
    wrap: list[_images.Wrap] = field(default_factory=lambda: ["repeat", "repeat"])
    metallic: _image.Channel = field(default_factory=lambda: channel(1.0))
    warnings: list[str] = field(default_factory=list)

    def material(self, resample: bool) -> _aniso.Material:
        """At the size of the largest map."""
        sizes = [each.size for each in (*self.channels.values(), self.metallic)]
        shape = [max(size.height for size in sizes), max(size.width for size in sizes)]
        material = _aniso.Material()
        material.size = _images.size([side + resample * (-side % 4) for side in shape])
        material.wraps, material.is_alpha = _images.wraps(self.wrap), self.is_alpha
        for name, each in self.channels.items():
            setattr(material, name, each)
        return material

    def set_normal(self, image: Image, scale_xy: float, green_is_down: bool) -> None:
        vectors, scale, offset = normal_channels(without_dxt5nm(image))
        factors = (scale_xy, -scale_xy if green_is_down else scale_xy, 1.0)
        for index, factor in enumerate(factors[: vectors.shape[2]]):
            decoded = channel(vectors[..., index], scale * factor, offset * factor)
            self.channels[f"normal_{'xyz'[index]}"] = decoded
        if green_up_evidence(vectors) * (-1 if green_is_down else 1) < -0.25:
            seen, said = ("opengl", "directx") if green_is_down else ("directx", "opengl")
            self.warnings.append(
                f"the normal map was read as {said}, but the curl of its slopes says that it is "
                f"{seen}: check its convention"
            )

    def set_direction(self, image: Image, green_is_down: bool) -> None:
        vectors, scale, offset = normal_channels(image)
        for index, factor in enumerate((1, -1 if green_is_down else 1)):
            # Opposite directions would cancel if they were blended.
            decoded = channel(vectors[..., index], scale * factor, offset * factor, blends=False)
            self.channels[f"direction_{'xy'[index]}"] = decoded


def green_up_evidence(vectors: Image) -> float:
    """The correlation of dx/dy and dy/dx: 1 for a height field with green up, and -1 for down."""
    rows = np.arange(0, len(vectors) - 1, max(1, len(vectors) // 128))
    upper, lower = (np.nan_to_num(vectors[y, :, :2].astype(np.float64)) for y in (rows, rows + 1))
    rise, pair = (upper - lower)[..., 0], (upper + lower)[..., 1]
    x_by_y, y_by_x = rise[:, 1:] + rise[:, :-1], pair[:, 1:] - pair[:, :-1]
    norm = math.sqrt(np.sum(x_by_y**2) * np.sum(y_by_x**2))
    # Chance alone correlates a few samples.
    return float(np.sum(x_by_y * y_by_x) / norm) if norm > 0 and x_by_y.size >= 200 else 0.0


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

    maps, green_is_down = Maps(), settings.convention == "directx"
    for key, source in zip(scalars, sources, strict=True):
        values = _scalar_map(source, images)
        scale = key.removesuffix("_b")
        if scale == "gloss":
            values = _alpha_of_gloss(values, settings.gloss_alphas or [])
        maps.is_alpha |= scale in ("alpha", "gloss")
        name = key.replace(scale, "roughness") if scale in SCALES else key
        maps.channels[name] = channel(values, -1, 1) if scale == "smoothness" else channel(values)
    maps.metallic = maps.channels.pop("metallic", maps.metallic)
    maps.channels["angle"] = channel(math.radians(settings.angle_degrees))
    if settings.normal:
        with reading(settings.normal) as path:
            maps.set_normal(images[path], settings.normal_scale, green_is_down)
    if settings.flow:
        with reading(settings.flow) as path:
            maps.set_direction(images[path], green_is_down)
    if settings.anisotropy:
        with reading(settings.anisotropy) as path:
            if isinstance(settings.strength, str):
                raise ValueError("its blue is the strength map, so strength must be a constant")
            maps.set_direction(images[path], green_is_down=False)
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

    def factored(role: str, name: str, factor: float) -> _image.Channel:
        return channel(one_channel(images[role], name) if role in images else 1.0, factor)

    maps = Maps(metallic=factored("packed", "b", pbr.get("metallicFactor", 1.0)))
    angle = anisotropy.get("anisotropyRotation", 0.0) + math.radians(settings.angle_degrees)
    maps.channels = {
        "roughness": factored("packed", "g", pbr.get("roughnessFactor", 1.0)),
        "strength": factored("anisotropy", "b", anisotropy.get("anisotropyStrength", 0.0)),
        "angle": channel(angle),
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
        maps.set_normal(images["normal"], scale, green_is_down=False)
    if "anisotropy" in used:
        maps.set_direction(images["anisotropy"], green_is_down=False)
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
