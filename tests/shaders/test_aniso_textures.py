"""The written files, sampled by a GPU and decoded by the emitted header."""

import numpy as np
import pytest

from shadefit import aniso
from shadefit.io.containers import CONTAINERS, Texture
from support import gpu, materials
from support.baked import default_headers
from support.readers import read_dds, read_ktx2
from support.shader_programs import program

_READS = {
    "wgsl": "textureSampleLevel(image{}, linear_sampler, vec2f({}), {})",
    "hlsl": "image{}.SampleLevel(linear_sampler, float2({}), {})",
    "glsl": "textureLod(image{}, vec2({}), {})",
}
_FIELDS = [f"{v}.{lane}" for v in ("normal", "tangent", "bitangent") for lane in "xyz"]
_FIELDS += ["alpha_t_sq", "alpha_b_sq"]


def decoded_on_gpu(language, container, textures, points, function="decode"):
    """`points` are rows of (u, v, level). Returns the frame's rows, and the two alphas."""
    read = read_dds if container == "dds" else read_ktx2
    images = [read(b"".join(CONTAINERS[container](texture))) for texture in textures]
    at = "source[3u * i], source[3u * i + 1u]", "source[3u * i + 2u]"
    normal, matrix = (_READS[language].format(index, *at) for index in range(2))
    declared = "let" if language == "wgsl" else "sf_aniso_Surface"
    body = f"{declared} s = sf_aniso_{function}({normal}.xy, {matrix}.xyz);\n"
    body += "\n".join(f"results[11u * i + {k}u] = s.{name};" for k, name in enumerate(_FIELDS))
    header = default_headers("aniso")[0].emit(language)
    code = gpu.module_code(language, program(language, header, body, images))
    results = gpu.run(code, len(points), points, 11 * len(points), images).reshape(-1, 11)
    return results[:, :9].reshape(-1, 3, 3), *np.sqrt(results[:, 9:].T)


@pytest.mark.parametrize(
    ("language", "container", "compress"),
    [("hlsl", "dds", True), ("glsl", "ktx2", True), ("wgsl", "ktx2", False)],
)
def test_a_gpu_gets_each_level_with_the_reported_error(language, container, compress):
    y, x = np.mgrid[:64, :64] * (np.pi / 8)
    normal = np.dstack([0.3 * np.sin(x + y), 0.2 * np.cos(3 * y), np.ones_like(x)])
    levels = aniso.filter_mips(normal, 0.5, 0.15, materials.swirl((64, 64)))
    compiled = aniso.encode_mips(levels, compress=compress)
    for index, level in enumerate(levels[:4]):
        side = 64 >> index
        v, u = (np.mgrid[:side, :side].reshape(2, -1) + 0.5) / side
        points = np.column_stack([u, v, 0 * u + index])
        frames, _, alpha_b = decoded_on_gpu(language, container, compiled.textures.values(), points)
        reported = compiled.report["levels"][index]["error"]
        measured = np.sqrt(np.mean((alpha_b - level.alpha_b.ravel()) ** 2))
        assert measured == pytest.approx(reported["alpha_b"]["rms"], abs=1e-5)
        # BC5's interpolation may round either way: half a degree at most.
        off = np.degrees(np.linalg.norm(frames[:, 0] - level.normal.reshape(-1, 3), axis=1))
        assert off.max() <= reported["normal_degrees"]["max"] + 0.7
        if not compress:
            axes, angle = aniso.frame_of(level.normal), level.angle[..., None]
            tangent = np.cos(angle) * axes.tangent + np.sin(angle) * axes.bitangent
            assert np.abs(np.sum(frames[:, 1] * tangent.reshape(-1, 3), axis=1)).min() > 0.9999


@pytest.mark.parametrize("language", _READS)
def test_any_blend_of_any_texels_decodes_to_a_valid_lobe(language):
    rng = np.random.default_rng(0)
    codes = np.array([0, 0, 1, 127, 128, 254, 255, 255], np.uint8)
    chains = [[rng.choice(codes, (32 >> i, 32 >> i, n)) for i in range(6)] for n in (2, 4)]
    points = rng.random((16384, 3)) * [1, 1, 3]
    points[::2] = np.round(points[::2] * [64, 64, 1]) / [64, 64, 1]
    frames, alpha_t, alpha_b = decoded_on_gpu(
        language, "dds", map(Texture.from_arrays, chains), points
    )
    np.testing.assert_allclose(frames @ frames.mT - np.eye(3), 0, atol=1e-4)
    assert np.all((alpha_b > 0.000999) & (alpha_b <= alpha_t) & (alpha_t <= 1))


@pytest.mark.parametrize(
    ("target", "function"), [("matrix", "decode"), ("compact", "decode_compact")]
)
def test_a_gpu_gets_every_alpha_from_a_mirrors_to_one(target, function):
    alphas = np.geomspace(0.001, 1, 256)
    levels = aniso.filter_mips(np.float32([0, 0, 1]), np.tile(alphas.repeat(4), (4, 1)))
    points = np.column_stack([(np.arange(256) + 0.5) / 256, np.full(256, 0.5), np.zeros(256)])
    textures = aniso.encode_mips(levels[:1], target=target).textures.values()
    for got in decoded_on_gpu("hlsl", "dds", textures, points, function)[1:]:
        np.testing.assert_allclose(got, alphas, rtol=0.15)
