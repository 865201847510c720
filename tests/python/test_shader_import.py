"""Importing GLSL and HLSL. The expected values are written again in NumPy."""

import pickle

import numpy as np
import pytest

import shadefit
from shadefit import shader
from shadefit.bake import topics
from shadefit.cli import main
from support.baked import default_headers

X, Y = np.random.default_rng(0).uniform(-2, 2, (2, 500))


def searched_for(x):
    return next((i for i in range(6) if i * 0.4 > x), -1)


GLSL_BODIES = {
    "if (x < 0.) return y; if (y > 1.) { if (x > 1.) return 7.; x *= 2.; } return x;": lambda x, y: (
        y if x < 0 else (7 if x > 1 else 2 * x) if y > 1 else x
    ),
    "return x > 0. && sqrt(x) < y || !(y > -1.) ? 1. : 2.;": lambda x, y: (
        1 if (x > 0 and x**0.5 < y) or y <= -1 else 2
    ),
    "for (int i = 0; i < 6; ++i) if (float(i) * .4 > x) return float(i); return -1.;": lambda x, _: (
        searched_for(x)
    ),
    "float s = 0.; for (int i = 0; i < 5; i++) { if (i == 1) continue; if (s > y) break; s += x; } "
    "return s;": lambda x, y: next((k * x for k in range(4) if k * x > y), 4 * x),
    "const float c[4] = float[](3., 1., 4., 1.5); return c[int(x + 2.)];": lambda x, _: [
        3,
        1,
        4,
        1.5,
    ][int(x + 2)],
    "vec3 v = vec3(1); v[int(abs(x))] = y; return dot(v.zyx, vec3(1, 2, 3));": lambda x, y: (
        3 + 3 * y if abs(x) < 1 else 4 + 2 * y
    ),
    "switch (int(x * 2.)) { case 0: y += 1.; case 1: return y; case -2: break; default: y = 5.; } "
    "return -y;": lambda x, y: {0: y + 1, 1: y, -2: -y}.get(int(x * 2), -5),
    "mat2 m = mat2(3, x, y, 4); return (inverse(m) * vec2(1, 2)).x + (vec2(1, 2) * m).y + "
    "determinant(m * transpose(m)) + outerProduct(vec2(x, 1), vec3(1, 2, y))[2].x;": lambda x, y: (
        np.linalg.solve([[3, y], [x, 4]], [1, 2])[0] + y + 8 + (12 - x * y) ** 2 + x * y
    ),
    "return mod(x, .7) + smoothstep(-1., 1., y) + step(x, y) + round(x) + atan(y, x) + asinh(x);": (
        lambda x, y: (
            x % 0.7
            + np.polyval([-2, 3, 0, 0], np.clip((y + 1) / 2, 0, 1))
            + (x <= y)
            + np.rint(x)
            + np.arctan2(y, x)
            + np.arcsinh(x)
        )
    ),
    "return refract(normalize(vec2(x, -1)), vec2(0, 1), 1.5).x + reflect(vec2(x, y), vec2(0, 1)).y;": (
        lambda x, y: (s if abs(s := 1.5 * x / np.hypot(x, 1)) <= 1 else 0) - y
    ),
    "float s = 0.; for (uint i = 1u; i < 4u; ++i) s += float(bitfieldReverse(i) >> 24u) * x; "
    "return s + float(int(y * 4.) / 3);": lambda x, y: 384 * x + int(int(y * 4) / 3),
}


@pytest.mark.parametrize("body", GLSL_BODIES)
def test_glsl_computes_what_its_source_says(body):
    formula = shader(f"float f(float x, float y) {{ {body} }}", "f")
    expected = [GLSL_BODIES[body](x, y) for x, y in zip(X, Y, strict=True)]
    np.testing.assert_allclose(formula(X, Y), expected, rtol=1e-12, atol=1e-12)


def test_hlsl_with_includes_structs_uniforms_and_out_parameters(tmp_path):
    (tmp_path / "common.hlsli").write_text("#define SQUARE(x) ((x) * (x))\n")
    path = tmp_path / "my brdf.hlsl"
    source = """// \xa9 Zo\xeb
        #include "common.hlsli"
        cbuffer Material { float3 tint; float unused; };
        static const float2x2 turn = float2x2(0, 1, 2, 3);
        struct Surface { float2 slope; half gloss; };
        void twice(inout float a) { a *= 2; }
        float shade(Surface s, inout float energy, out float3 colour) {
            twice(energy);
            colour = tint * SQUARE(s.gloss);
            return mul(turn, s.slope).y;
        }"""
    path.write_bytes(source.replace("\n", "\r\n").encode("cp1252"))
    formula = pickle.loads(pickle.dumps(shader(path, "shade")))
    assert [a.name for a in formula.arguments] == ["slope", "gloss", "energy", "tint"]
    out = formula(slope=[5.0, 7.0], gloss=3.0, energy=4.0, tint=[1.0, 2.0, 3.0])
    assert (out.result, out.energy, list(out.colour)) == (31, 8, [9, 18, 27])


def test_a_whole_fragment_shader_gives_one_of_its_functions():
    source = """#version 300 es
        precision highp float;
        uniform float gain; uniform sampler2D image; in vec2 uv; out vec4 colour;
        float half_pi = acos(0.0);
        float f(float x) { return gain * x * half_pi * SCALE; }
        vec3 f(vec3 x) { return -x; }
        void main() { colour = texture(image, uv); }"""
    options = {"defines": {"SCALE": 2.0}, "constants": {"gain": 3}}
    assert shader(source, "f(float)", **options)(1.0) == pytest.approx(3 * np.pi)
    with pytest.raises(ValueError, match=r"f\(float\).* or .*f\(float3\)"):
        shader(source, "f", **options)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("return texture(image, vec2(x)).x;", "texture"),
        ("return dFdx(x);", "derivative"),
        ("while (x > 1.) x *= .5; return x;", "loop"),
        ("return float(floatBitsToInt(x));", "bits"),
        ("if (x < 0.) discard; return x;", "discards"),
        ("return nothing;", "undeclared"),
    ],
)
def test_the_rest_is_refused_with_its_file_and_line(tmp_path, line, cause):
    (tmp_path / "inner.glsl").write_text(
        f"uniform sampler2D image;\nfloat g(float x) {{\n{line}\n}}"
    )
    (tmp_path / "a.glsl").write_text('#include "inner.glsl"\nfloat f(float x) { return g(x); }')
    with pytest.raises(ValueError, match=rf"inner\.glsl:3: .*{cause}"):
        shader(tmp_path / "a.glsl", "f")


@pytest.mark.parametrize("language", ["glsl", "hlsl"])
@pytest.mark.parametrize("topic", topics.NAMES)
def test_our_own_headers_go_round_the_trip(topic, language):
    for header in default_headers(topic):
        for formula in header.formulas:
            if formula.textures:
                continue
            name = shadefit._core.emitted_name("sf_", formula.name, formula.name)
            back = shader(formula.emit(language), name, language)
            lanes = formula.sample_domain(64)
            # The text holds float32 constants, so the two differ by what a GPU's rounding may do.
            exact, allowed = map(np.array, formula.reference(lanes, []))
            found = np.array(shadefit._core.custom.evaluate(back.tape, lanes))
            assert np.all(np.abs(found - exact) <= allowed + 1e-6 * np.abs(exact)), formula.name


def test_an_imported_function_is_a_target_a_model_and_a_start():
    target = shader("float f(float c) { return pow(1. - c, 5.); }", "f", domain={"c": (0, 1)})
    model = shader("float m(float c, float a, float b) { return exp2((a * c + b) * c); }", "m")
    fitted = shadefit.fit(model, target, params={"a": -5, "b": -7})
    assert fitted.max_error <= fitted.proven_error < 0.004
    assert shadefit.search(target, max_ops=4, steps=50, start=fitted).max_error <= fitted.max_error


def test_simplify_prints_a_cheaper_function_within_the_error(tmp_path, capsys):
    (tmp_path / "a.glsl").write_text("float f(float x) { return cos(asin(x * 0.5)) * atan(x); }")
    words = ["--domain", "x=0:1", "--max-error", "0.003", "--seconds", "4"]
    assert main(["simplify", str(tmp_path / "a.glsl"), "f", *words]) == 0
    cheap, x = shader(capsys.readouterr().out, "sf_f"), np.linspace(0, 1, 1001)
    assert np.abs(cheap(x) - np.sqrt(1 - x * x / 4) * np.arctan(x)).max() <= 0.003
    assert cheap.cost.ops <= 8
