"""Importing GLSL and HLSL. The expected values are written again in NumPy."""

import pickle
import re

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
    # In float32 ten steps of 0.1 pass 1. In double precision they fall short of it.
    "float s = 0.; for (float t = 0.; t < 1.; t += .1) s += x; return s;": lambda x, _: 10 * x,
}

HLSL_BODIES = {
    "return fmod(x, .7) + 2 * (y % -.3);": lambda x, y: np.fmod(x, 0.7) + 2 * np.fmod(y, 0.3),
    "float2x2 m = {x, 1, 2, y}; return (m * m * 2)[1][0] + mul(m, m)[0][1];": lambda x, y: (
        8 + x + y
    ),
    "float2x2 m = {x, 1, 2, y}; m *= m; return m[1][1];": lambda _, y: y * y,
    "float2x2 m = (float2x2)2; return m[0][1] * x + ((half3x3)0)._m21;": lambda x, _: 2 * x,
    "const int n = 2; float3x3 m = x; return ((float2x2)n)._m01 + ((float2x2)m)._m10;": (
        lambda x, _: 2 + x
    ),
    "return lit(x, y, 3).z;": lambda x, y: y**3 * (min(x, y) > 0),
    "float a = 0; return a > 0 ? 1 / a : x;": lambda x, _: x,
    "fixed2 v = select(and(float2(x, y) > 0, y < 1), 3, x); return v.x;": lambda x, y: (
        3 if x > 0 and y < 1 else x
    ),
    "min16float s, c; sincos(x, s, c); return any(float2(x, y) > 1) ? mad(s, 2, c) : rcp(y);": (
        lambda x, y: 2 * np.sin(x) + np.cos(x) if max(x, y) > 1 else 1 / y
    ),
}
BODIES = {"glsl": GLSL_BODIES, "hlsl": HLSL_BODIES}


@pytest.mark.parametrize(("language", "body"), [(k, body) for k in BODIES for body in BODIES[k]])
def test_a_shader_computes_what_its_source_says(language, body):
    formula = shader(f"float f(float x, float y) {{ {body} }}", "f", language)
    expected = [BODIES[language][body](x, y) for x, y in zip(X, Y, strict=True)]
    np.testing.assert_allclose(formula(X, Y), expected, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize(
    "source",
    [
        "#version 300 es\n#if defined(GL_ES) && __VERSION__ == 300\n#define K 3.\n#else\n"
        "#define K 0.\n#endif\nfloat f(float sample) { return K * sample; }",
        "#if ON\nfloat f(float x) { return 3. * x; }\n#endif",
        "varying vec2 uv; uniform sampler2D t; float f(float x) { return 3. * x; }"
        "void main() { gl_FragColor = texture2D(t, uv); }",
        "attribute vec4 p; float f(float x) { return 3. * x; } void main() { gl_Position = p; }",
        "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require\n"
        "float16_t f(float16_t x) { return x * 1.5hf * 2.0hf; }",
    ],
)
def test_other_dialects_of_glsl(source):
    assert shader(source, "f", defines={"ON": True})(2.0) == 6


def test_overloads_for_half_are_told_from_those_for_float():
    source = """half3 g(half3 x) { return saturate(x) * 0.1; }
        float3 g(float3 x) { return x * 2; }
        float f(float x) { return g((half3)x).x + g((float3)x).y; }"""
    assert shader(source, "f", "hlsl")(3.0) == pytest.approx(6.1)
    assert shader(source, "g(min16float3)", "hlsl")([3.0, 0, 0])[0] == pytest.approx(0.1)
    assert shader(source, "g(vec3)", "hlsl")([3.0, 0, 0])[0] == 6


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("language", ["glsl", "hlsl"])
def test_includes_as_windows_projects_write_them(tmp_path, language, encoding):
    folder = tmp_path / "Zo\xeb's {game}"
    (folder / "Shader Lib").mkdir(parents=True)
    files = {
        "Shader Lib/Common.inc": "#pragma once // \xa9\nfloat twice(float x) { return 2. * x; }",
        "Shader Lib/Terms.inc": '#include "common.inc"\nfloat g(float x) { return dFdx(x); }',
        "a": '#include "Shader Lib\\Terms.inc"\n#include <Common.inc>\n#include "/Common.inc"\n'
        '#if 0\n#include "absent.inc"\n#endif\nfloat f(float x) { return twice(x); }',
    }
    for name, text in files.items():
        text = text.replace("dFdx", "ddx") if language == "hlsl" else text
        (folder / name).write_text(text, encoding, newline="\r\n")
    options = {"language": language, "include": folder / "Shader Lib"}
    assert shader(str(folder / "a"), "f", **options)(3.0) == 6
    with pytest.raises(ValueError, match=re.escape(f"{folder}/Shader Lib/Terms.inc:2: ")):
        shader(folder / "a", "g", **options)


def test_names_that_other_languages_reserve():
    source = """float _Gloss; namespace Film {
        float _phase(float lambda, float w[2]) { return _Gloss * w[1] / lambda; } }"""
    formula = shader(source, "Film::_phase", "hlsl", constants={"w": [1, 6]})
    back = shader(formula.emit("glsl"), "sf_Film_phase")
    assert back(**{"lambda": 2.0, "Gloss": 5.0}) == 15
    table = shadefit.tabulate(formula, {"_Gloss": (0, 1), "lambda": (2, 3)}, 0.01)
    assert table(0.5, 2.0) == pytest.approx(1.5, abs=0.01)
    with pytest.raises(ValueError, match="its own names, or its own order"):
        shadefit.tabulate(formula, {"_Gloss": (1, 2), "wavelength": (2, 3)}, 0.01)


def test_out_parameters_are_a_targets_outputs():
    source = "float f(float x, out vec2 more) { more = vec2(2. * x, x * x); return 1. - x; }"
    fitted = shadefit.fit(shadefit.polynomial(2), shader(source, "f"), {"x": (0, 1)})
    np.testing.assert_allclose(fitted(0.25), [0.75, 0.5, 0.0625], atol=1e-5)
    assert fitted.proven_error < 1e-4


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


def test_simplify_takes_a_colour_that_needs_fewer_ops_than_it_has_channels():
    colour = shader("vec3 f(float x) { return vec3(x, x * x, 0.5); }", "f", domain={"x": (0, 1)})
    cheap = shadefit.simplify(colour, max_error=1e-3, seconds=0.4)
    np.testing.assert_allclose(cheap(0.25), [0.25, 0.0625, 0.5], atol=1e-3)
