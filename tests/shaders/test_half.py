"""Errors that are stated for half precision hold when the emitted code runs in half types."""

import numpy as np
import pytest

import shadefit
from support.baked import default_headers
from support.shader_checks import POINTS, batches_of, execute

# glslang computes HLSL's halves as floats, so only the other two show their rounding.
LANGUAGES = ["hlsl", "glsl", "wgsl"]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("topic", ["aniso", "fuzz", "skin", "wet"])
def test_the_drop_ins_are_within_half_a_percent(topic, language):
    floats = default_headers(topic)[0]
    header = floats.half_forms
    assert sum(formula.half_steps for formula in header.formulas) > 0
    for batch in batches_of([formula for formula in header.formulas if not formula.textures]):
        rows = iter(
            execute(language, header.emit(language), header.name, batch).reshape(-1, POINTS)
        )
        for formula, inputs, exact in zip(batch.formulas, batch.inputs, batch.exact, strict=True):
            # The promise is of what halves add, and float32 itself suffers at a sharp highlight.
            (original,) = (f for f in floats.formulas if f.name == formula.name)
            of_float32 = np.array(original.reference(inputs, [])[1]) / np.maximum(1, np.abs(exact))
            error = np.abs([next(rows) for _ in exact] - exact) / np.maximum(1, np.abs(exact))
            assert (error - of_float32).max() <= 0.005, formula.name


def dome(x, y=0.0):
    return np.exp(-x * x / 9 - y) * (1 + 0.2 * x)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("domain", [{"x": (-2, 3)}, {"x": (0, 4), "y": (0, 1)}])
def test_a_half_fit_and_a_half_search_keep_their_stated_errors(domain, language):
    fitted = shadefit.fit(shadefit.polynomial(4), dome, domain, precision="half")
    found = shadefit.search(dome, domain, max_ops=6, steps=1500, precision="half")
    for fit in (fitted, found):
        (batch,) = batches_of([fit.formula])
        results = execute(language, fit.emit(language), fit.name, batch)
        # The function's parameters are halves, so its error counts from their values.
        given = np.float16(batch.inputs[0]).astype(float)
        assert np.abs(results - dome(*given)).max() <= fit.max_error <= fit.proven_error


def test_the_hlsl_compiles_unchanged_in_slang():
    import slangpy

    device = slangpy.Device(type=slangpy.DeviceType.cpu)
    assert device.load_module_from_source("half", default_headers("wet")[0].half_forms.emit("hlsl"))
