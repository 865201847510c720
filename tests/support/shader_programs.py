"""Wraps emitted headers in programs that call their functions on buffers of floats."""

import re
import tempfile
from pathlib import Path

import numpy as np

from . import gpu

# A texture and its sampler are one object in GLSL, and wgpu has only separate ones.
_GLSL = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source {{ float source[]; }};
layout(binding = 1) buffer Results {{ float results[]; }};
layout(binding = 2) uniform sampler linear_sampler;
{textures}
vec4 read(texture2D t, vec2 at, float l) {{ return textureLod(sampler2D(t, linear_sampler), at, l); }}
vec4 read(texture3D t, vec3 at, float l) {{ return textureLod(sampler3D(t, linear_sampler), at, l); }}
#define sampler2D texture2D
#define sampler3D texture3D
#define textureLod read
{header}
void main() {{
uint i = gl_GlobalInvocationID.x;
{body}
}}
"""
_HLSL = """[[vk::binding(0)]] StructuredBuffer<float> source;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
[[vk::binding(2)]] SamplerState linear_sampler;
{textures}
{header}
[numthreads(64, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {{
uint i = id.x;
{body}
}}
"""
_WGSL = """@group(0) @binding(0) var<storage, read> source: array<f32>;
@group(0) @binding(1) var<storage, read_write> results: array<f32>;
@group(0) @binding(2) var linear_sampler: sampler;
{textures}
{header}
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
let i = id.x;
{body}
}}
"""
_CPP = """{header}
using shadefit_shader::float2, shadefit_shader::float3, shadefit_shader::float4;
extern "C" void run(unsigned count, const float* source, float* results,
                    [[maybe_unused]] const float** texels) {{
{textures}
for (unsigned i = 0; i < count; ++i) {{
{body}
}}
}}
"""
_PROGRAMS = {"glsl": _GLSL, "hlsl": _HLSL, "wgsl": _WGSL, "cpp": _CPP}
_HALVES = {"glsl": "float16_t", "hlsl": "half", "wgsl": "f16", "cpp": "float"}
_TEXTURES = {
    "glsl": "layout(binding = {binding}) uniform texture{rank}D image{index};",
    "hlsl": "[[vk::binding({binding})]] Texture{rank}D<float4> image{index};",
    "wgsl": "@group(0) @binding({binding}) var image{index}: texture_{rank}d<f32>;",
}


def vector_type(language, lanes):
    if lanes == 1:
        return "f32" if language == "wgsl" else "float"
    if language == "osl":
        return "vector" if lanes == 3 else f"shadefit_float{lanes}"
    return {"glsl": "vec{}", "wgsl": "vec{}f"}.get(language, "float{}").format(lanes)


def program(language, header, body, images=()):
    """A compute shader that runs `body` for each `i`. Its textures are image0, image1, ..."""
    textures = [
        _TEXTURES[language].format(binding=3 + index, index=index, rank=2 + image.is_volume)
        for index, image in enumerate(images)
    ]
    text = _PROGRAMS[language].format(header=header, body=body, textures="\n".join(textures))
    # WGSL's directives come before any declaration.
    return "enable f16;\n" * ("\nenable f16;" in header) + text.replace("\nenable f16;", "")


def call_statement(language, header, formula, name_of, lane_in, lane_out):
    """A block that calls a formula. `lane_in(k)` spells an input lane, `lane_out(k, x)` stores one."""
    lines, arguments, lanes_read = [], [], 0
    for index, parameter in enumerate(formula.parameters):
        values = []
        for argument in (a for a in formula.arguments if a.parameter == index):
            lanes = ", ".join(lane_in(lanes_read + k) for k in range(argument.lanes))
            values.append(f"{vector_type(language, argument.lanes)}({lanes})")
            if formula.is_half:
                values[-1] = f"{_HALVES[language]}({values[-1]})"
            lanes_read += argument.lanes
        if not values:
            values = [f"image{[t.parameter for t in formula.textures].index(index)}"]
            values += ["linear_sampler"] * (language in ("hlsl", "wgsl"))
        elif parameter.struct_name and language in ("hlsl", "cpp"):
            lines.append(f"{name_of(parameter.struct_name)} arg{index} = {{{', '.join(values)}}};")
            values = [f"arg{index}"]
        elif parameter.struct_name:
            values = [f"{name_of(parameter.struct_name)}({', '.join(values)})"]
        arguments += values

    name = name_of(formula.name)
    declared = "let" if language == "wgsl" else re.search(rf"(\w+)\s+{name}\(", header)[1]
    lines.append(f"{declared} value = {name}({', '.join(arguments)});")
    results = []
    for field, lanes in formula.results:
        # A field whose name is a keyword in some language is emitted with a suffix.
        field += "_value" * bool(field and re.search(rf"\b{field}_value[;:]", header))
        whole = f"value.{field}" if field else "value"
        results += [whole] if lanes == 1 else [f"{whole}.{lane}" for lane in "xyzw"[:lanes]]
    results = [f"{vector_type(language, 1)}({x})" if formula.is_half else x for x in results]
    lines += [lane_out(k, result) for k, result in enumerate(results)]
    return "{\n" + "\n".join(lines) + "\n}"


def run_cpp(header, body, count, inputs, output_count, textures=(), repeat=True):
    """Like gpu.run. `textures` are float32 arrays shaped (depth, height, width, channels)."""
    import ctypes

    declarations = "\n".join(
        f"shadefit_shader::Texture image{i}{{texels[{i}], {t.shape[2]}, {t.shape[1]}, {t.shape[0]}, "
        f"{t.shape[3]}, {str(repeat).lower()}}};"
        for i, t in enumerate(textures)
    )
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(folder, "shader.cpp"), Path(folder, "shader.so")
        source.write_text(_CPP.format(header=header, body=body, textures=declarations))
        flags = "-std=c++17 -Wall -Wextra -Wdouble-promotion -Werror -shared -fPIC".split()  # noqa: SIM905
        gpu.run_tool("c++", *flags, source, "-o", library)
        run = ctypes.CDLL(str(library)).run
    inputs, results = np.ascontiguousarray(inputs, np.float32), np.zeros(output_count, np.float32)
    texels = (ctypes.c_void_p * len(textures))(*(t.ctypes.data for t in textures))
    run(count, inputs.ctypes, results.ctypes, texels)
    return results
