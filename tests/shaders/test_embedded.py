"""A table that is embedded in its header gives what its texture would."""

import numpy as np
import pytest

import shadefit
from shadefit import skin
from support import gpu
from support.shader_checks import LANGUAGES
from support.shader_programs import program, run_cpp

COUNT = 256


def tables():
    box = {"x": (-1, 2), "y": (0, 1), "z": (3, 4)}
    yield (
        shadefit.tabulate(lambda x: 5 * np.sin(x), {"x": (0, 6)}, size=9, name="line").normalised(),
        1,
    )
    yield shadefit.tabulate(lambda x, y, z: (x * y, z + x * x), box, size=(3, 4, 5), name="box"), 2
    # This one is warped, and takes its width's input first.
    yield skin.diffuse_lut(skin.Profile.deon_luebke(), 8), 3


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_embedded_table_runs(language):
    for lut, channels in tables():
        inputs = np.array(lut.lookup.sample_domain(COUNT, seed=2), np.float32)
        arguments = ", ".join(f"source[{k * COUNT}u + i]" for k in range(len(inputs)))
        lanes = [""] if channels == 1 else [f".{lane}" for lane in "xyz"[:channels]]
        body = "\n".join(
            f"results[{k * COUNT}u + i] = sf_{lut.name}_embedded({arguments}){lane};"
            for k, lane in enumerate(lanes)
        )
        text, buffers = lut.emit(language, embedded=True), (COUNT, inputs, COUNT * channels)
        if language == "cpp":
            results = run_cpp(text, body, *buffers)
        else:
            results = gpu.run(gpu.module_code(language, program(language, text, body)), *buffers)
        expected = lut.with_texel("float32")(*inputs).reshape(COUNT, channels)
        np.testing.assert_allclose(np.reshape(results, (channels, -1)).T, expected, atol=1e-5)


def test_a_large_table_is_refused():
    lut = shadefit.tabulate(lambda x, y: x * y, {"x": (0, 1), "y": (0, 1)}, size=(65, 64))
    with pytest.raises(ValueError, match="texels to embed is 4160"):
        lut.emit("hlsl", embedded=True)
