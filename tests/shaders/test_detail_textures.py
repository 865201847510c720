"""The written DDS files, sampled by a GPU and blended by the material's header, give the target."""

import numpy as np
import pytest

from shadefit import aniso, detail
from shadefit._images import resize, to_unorm8
from support import gpu
from support.readers import read_dds
from support.shader_programs import program

_READS = {
    "wgsl": "textureSampleLevel(image{}, linear_sampler, {}, {}).xyz",
    "hlsl": "image{}.SampleLevel(linear_sampler, {}, {}).xyz",
    "glsl": "textureLod(image{}, {}, {}).xyz",
}
_VECTORS = {"wgsl": "vec{}f", "hlsl": "float{}", "glsl": "vec{}"}
TILINGS = (2.7, 1.0)


def image(seed, side):
    return to_unorm8(
        0.25 + 0.5 * resize(np.random.default_rng(seed).random((6, 6, 3)), (side, side))
    )


def shaded_on_gpu(language, compiled, side, mask):
    images = [read_dds(compiled.files()[f"map_{role}.dds"]) for role in compiled.textures]
    two, three = (_VECTORS[language].format(lanes) for lanes in (2, 3))
    uv = f"{two}(source[3u * i], source[3u * i + 1u])"
    places = [uv, f"sf_detail_map_uv0({uv})", f"sf_detail_map_uv1({uv})"]
    # A compute shader has no derivatives, so it is given the level that they would pick.
    lods = [
        max(0.0, np.log2(i.size[0] * k / side)) for i, k in zip(images, (1, *TILINGS), strict=True)
    ]
    reads = [_READS[language].format(i, places[i], f"{lods[i]:.6f}") for i in (0, 1, 2, 2)]
    body = f"{'let' if language == 'wgsl' else three} c = sf_detail_map_shade({', '.join(reads)}, "
    body += f"{three}(0.75, source[3u * i + 2u], 0.0));"
    body += "".join(f"results[3u * i + {k}u] = c.{lane};" for k, lane in enumerate("xyz"))
    v, u = (np.mgrid[:side, :side].reshape(2, -1) + 0.5) / side
    points = np.column_stack([u, v, resize(mask, (side, side)).ravel()])
    code = gpu.module_code(language, program(language, compiled.emit(language), body, images))
    return gpu.run(code, len(points), points, points.size, images).reshape(side, side, 3)


@pytest.mark.parametrize(
    ("language", "kind", "space"),
    [
        *((language, "colour", "encoded") for language in _READS),
        ("hlsl", "specular", "linear"),
        ("glsl", "gloss", None),
        ("wgsl", "normal", None),
        ("hlsl", "anisotropy", None),
    ],
)
def test_a_gpu_gets_the_target_with_the_reported_error(language, kind, space):
    target, first, second, mask = image(0, 64), image(1, 32), image(2, 32), image(3, 64)[..., :1]
    count = {"gloss": 1, "normal": 2}.get(kind, 3)
    target, first, second = (each[..., :count] for each in (target, first, second))
    layers = [
        {
            "detail": first,
            "tiling": TILINGS[0],
            "rotation_degrees": 25,
            "offset": [0.3, 0.1],
            "mask": 0.75,
        },
        {"detail": second, "mask": mask, **({"hue_degrees": 40, "value": 0.8} if space else {})},
    ]
    compiled = detail.compile_map(
        target=target, layers=layers, kind=kind, space=space, size=[32], beta=0.2
    )
    for level, side in enumerate((64, 32, 16)):
        got, wanted = shaded_on_gpu(language, compiled, side, mask), resize(target, (side, side))
        if space == "linear":
            wanted = detail.linear_to_srgb(
                resize(detail.srgb_to_linear(target / 255), (side, side))
            )
        if space:
            got = detail.linear_to_srgb(got.clip(0, 1))
        elif kind != "gloss":
            got = 0.5 + 0.5 * got if kind == "normal" else aniso.encode_matrix(got)
        measured = 255 * np.sqrt(np.mean((got[..., :count] - wanted) ** 2))
        # GPUs filter with 8-bit weights, and may round a block's palette either way.
        assert measured == pytest.approx(compiled.report["levels"][level]["rmse"], abs=0.4)
        assert measured < 0.5 * 255 * np.std(wanted)
