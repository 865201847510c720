"""The real maps, decoded by another route than the product's, and anisotropic materials on them."""

import numpy as np

from shadefit.io.images import read_image

from .data import real_data

# Colour, normals, roughness, and the roughness's channel.
SETS = {
    "brick": ("brick_bricks102/Bricks102_1K-JPG_", "Color.jpg", "NormalGL.jpg", "Roughness.jpg", 0),
    "fabric": (
        "fabric_technical/technicalFabricSmall_",
        *("basecolor_256.png", "normal_256.png", "orm_256.png", 1),
    ),
    "metal": ("metal_plate02/metal_plate_02_", "diff_1k.jpg", "nor_gl_1k.jpg", "rough_1k.jpg", 0),
    "rosewood": (
        "wood_rosewood_16bit/rosewood_veneer1_",
        *("diff_1k.jpg", "nor_gl_1k.png", "rough_1k.png", 1),
    ),
    "chair": ("fabric_chair/chair_fabric_", "albedo.png", "normal.png", None, 0),
    "sails": (
        "unique_ship_sails/dutch_ship_medium_sails_",
        *("diff_1k.jpg", "nor_gl_1k.jpg", "arm_1k.jpg", 1),
    ),
}


def path_of(name, role):
    stem, *files = SETS[name]
    return real_data(f"textures/{stem}{files[('colour', 'normal', 'roughness').index(role)]}")


def unit_image(path):
    image = read_image(path)
    return (image[..., :3] / np.iinfo(image.dtype).max).astype(np.float32)


def real_maps(name):
    """Normals and alpha."""
    normal = 2 * unit_image(path_of(name, "normal")) - 1
    if SETS[name][3] is None:
        return normal, np.float32(0.3)
    return normal, unit_image(path_of(name, "roughness"))[..., SETS[name][4]] ** 2


def swirl(shape, turns=1.0):
    """The angles of circular brushing."""
    y, x = np.mgrid[: shape[0], : shape[1]]
    return turns * np.arctan2(x - 0.5 * shape[1] + 0.5, y - 0.5 * shape[0] + 0.5)


def isotropic_materials():
    for name in SETS:
        normal, alpha = real_maps(name)
        yield f"{name}, own roughness", (normal, alpha)
        yield f"{name}, alpha 0.1", (normal, 0.1)


def anisotropic_materials():
    stem = "textures/aniso_barnlamp/AnisotropyBarnLamp_"
    normal, packed, aniso = (
        unit_image(real_data(f"{stem}{name}.png"))[512:1536, 512:1536]
        for name in ("normalbump", "occlusionroughnessmetal", "anisotropy")
    )
    alpha_b = packed[..., 1] ** 2
    alpha_t = alpha_b + (1 - alpha_b) * (0.75 * aniso[..., 2]) ** 2
    angle = np.arctan2(aniso[..., 1] - 0.5, aniso[..., 0] - 0.5) + np.pi / 4
    yield "barn lamp", (2 * normal - 1, alpha_t, alpha_b, angle)
    normal, alpha = real_maps("metal")
    yield "brushed plate", (normal, alpha, alpha / 4, swirl(alpha.shape))
    normal, alpha = real_maps("rosewood")
    yield "figured wood", (normal, alpha, alpha / 3, 12 * normal[..., 0])
    normal, alpha = real_maps("fabric")
    y, x = np.mgrid[:256, :256] // 6
    yield "satin weave", (normal, 0.5, 0.12, np.pi / 2 * ((x + 2 * y) % 5 == 0))
    normal, alpha = real_maps("brick")
    yield "brushed brick", (normal, 0.3, 0.06, 0.5)
