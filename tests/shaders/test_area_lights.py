"""The lights header, with its baked textures, against the BRDF's integral over each light."""

import numpy as np
import pytest

from shadefit import lights
from support import gpu
from support.baked import default_headers
from support.lobe_references import ggx_samples, unit, view_at
from support.ltc_rivals import baked_table, covered, rectangles_on
from support.readers import read_dds, read_ktx2
from support.shader_programs import program, vector_type

VIEWS, LIGHTS = 64, 8
F0 = 0.3


def scene(is_anisotropic):
    """Rows of (n, tangent, bitangent, v, the light, the parameters), and the exact answers."""
    random, rows, exact = np.random.default_rng(0), [], []
    for mu, azimuth, *roughness in random.uniform([0.06, 0, 0.2, 0.2], [1, 7, 1, 1], (VIEWS, 4)):
        view, alphas = (
            view_at(mu, azimuth),
            np.square(roughness if is_anisotropic else roughness[:1] * 2),
        )
        light, weights = ggx_samples(view, *alphas, power=13)
        shapes = rectangles_on(random.choice(light, LIGHTS, p=weights / weights.sum()), random)
        weights = weights * (F0 + (1 - F0) * (1 - unit(light + view) @ view) ** 5)
        exact.append(
            [weights @ covered(light, *shapes, is_disc) for is_disc in (False, False, True)]
        )
        # The shader works in a world space, which is mirrored half of the time.
        axes = np.linalg.qr(random.normal(size=(3, 3)))[0] * random.choice([-1, 1])
        numbers = [*(alphas if is_anisotropic else roughness), 0]
        rows += [
            [axes[2], axes[0], axes[1], view @ axes, *(np.array(shape) @ axes), numbers]
            for shape in zip(*shapes, strict=True)
        ]
    return np.array(rows), np.concatenate(exact, axis=1)


@pytest.mark.parametrize("language", ["hlsl", "glsl", "wgsl"])
@pytest.mark.parametrize("name", ["ggx", "ggx_analytic", "anisotropic_ggx"])
def test_lights_match_the_integral_of_the_brdf(name, language):
    (header,), is_anisotropic = default_headers("lights"), name.startswith("anisotropic")
    rows, exact = scene(is_anisotropic)
    suffix, read = ("dds", read_dds) if language == "hlsl" else ("ktx2", read_ktx2)
    textures = next(f for f in header.formulas if f.name == f"{name}_lobe").textures
    images = [read(baked_table(each.name, suffix)) for each in textures]
    vector = vector_type(language, 3)
    n, tangent, bitangent, v, *shape, numbers = (
        f"{vector}({', '.join(f'source[24u * i + {3 * k + lane}u]' for lane in range(3))})"
        for k in range(8)
    )
    arguments = [
        f"image{k}" + ", linear_sampler" * (language != "glsl") for k in range(len(images))
    ]
    arguments += (
        [n, tangent, bitangent, v, f"{numbers}.x", f"{numbers}.y"]
        if is_anisotropic
        else [n, v, f"{numbers}.x"]
    )
    declared = "let" if language == "wgsl" else "sf_lights_LtcLobe"
    body = f"{declared} lobe = sf_lights_{name}_lobe({', '.join(arguments)});" + "".join(
        f"""results[{k * len(rows)}u + i] = sf_lights_{kind}(lobe, {n}, {", ".join(shape)}, 1.0)
            * sf_lights_reflectance(lobe, {vector}({F0}, {F0}, {F0})).x;"""
        for k, kind in enumerate(("rectangle_light", "rectangle_light_fast", "disc_light"))
    )
    code = gpu.module_code(language, program(language, header.emit(language), body, images))
    found = gpu.run(code, len(rows), rows, exact.size, images).reshape(exact.shape)
    # Total variation bounds the error in any light's share. Averaging Fresnel adds about 2%.
    limit = lights.shipped_ltc(name).mean_variation + 0.02
    assert np.all(np.abs(found - exact).sum(axis=1) < limit * exact.sum(axis=1))
