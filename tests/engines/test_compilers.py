"""Every header compiles without a message in the compilers that users have, and its OSL runs."""

import dataclasses
import functools
import os
import re
from types import SimpleNamespace

import numpy as np
import pytest

import shadefit
from shadefit import _core
from shadefit.bake import topics
from shadefit.io.image_writers import encode_exr
from support.baked import default_headers
from support.engines import INSIDE, TOOLS, output_of, run_python
from support.shader_checks import batches_of, faults_in
from support.shader_programs import call_statement, program

# Each of these is a keyword, a type or a macro in one of the compilers.
TAKEN_NAMES = (
    "decl Pass Buffer texture2D lineadj sampler_state ivec2 image2D continuing static_assert real "
    "NAN M_PI unix near far small IN OUT color normal point closure"
)
HEADERS = [header for topic in topics.NAMES for header in default_headers(topic)]
HALVES = [h.half_forms for h in HEADERS if h.name in ("aniso", "fuzz", "skin", "wet")]
# What the Common.hlsl of Unity's render pipelines defines.
UNITY = "".join(
    f"#define real{n} float{n}\n" for n in ("", 2, 3, 4, "2x2", "3x3", "4x4")
) + "".join(
    f"#define {name} 1.0\n"
    for name in (
        "PI",
        "TWO_PI",
        "FOUR_PI",
        "INV_PI",
        "HALF_PI",
        "FLT_EPS",
        "FLT_MIN",
        "FLT_MAX",
        "FLT_INF",
    )
)
OSL_POINTS = 64
# OSL's exp2 is documented as 232 ulp off at worst. The check allows four times Vulkan's 3 ulp.
OSL_COARSENESS = 232 / 12


@functools.cache
def emitted(header, language):
    return header.emit(language, embed=1024)


def further_headers(language):
    """Those in half precision, and one for each three taken names, with those as its inputs."""
    # WebGL has no half types, and neither has Chromium's software renderer for WebGPU.
    for header in HALVES * (language == "hlsl"):
        yield header.name, header.emit(language)
    names = TAKEN_NAMES.split()
    for first in range(0, len(names), 3):
        domain = dict.fromkeys(names[first : first + 3], (0, 1))
        lut = shadefit.tabulate(np.ones([2] * len(domain)), domain, size=2, name=f"taken{first}")
        yield lut.name, lut.emit(language) + lut.emit(language, embedded=True)


def assert_all_ok(lines, folder):
    assert lines.split() == [
        word for path in sorted(folder.iterdir()) for word in (path.name, "ok")
    ], lines


def test_webgl_2_and_tint(tmp_path):
    for header in HEADERS:
        for kind, emit in (
            ("functions", functools.partial(emitted, header)),
            ("constants", header.emit_constants),
        ):
            fragment = f"#version 300 es\nprecision highp float;\n{emit('glsl')}\nvoid main() {{}}"
            (tmp_path / f"{header.name}_{kind}.frag").write_text(fragment)
            (tmp_path / f"{header.name}_{kind}.wgsl").write_text(emit("wgsl"))
    for name, text in further_headers("glsl"):
        start = "#version 300 es\nprecision highp float;"
        (tmp_path / f"{name}.frag").write_text(f"{start}\n{text}\nvoid main() {{}}")
    for name, text in further_headers("wgsl"):
        (tmp_path / f"{name}.wgsl").write_text(text)
    assert_all_ok(run_python(INSIDE / "browser.py", "compile", tmp_path), tmp_path)


def test_fxc_and_dxc_after_unitys_macros(tmp_path):
    for header in HEADERS:
        text, name_of = (
            emitted(header, "hlsl"),
            functools.partial(_core.emitted_name, "sf_", header.name),
        )
        # FXC compiles only what is called.
        for index, batch in enumerate(batches_of(header.functions(), header.luts)):
            body = batch.body("hlsl", text, name_of)
            for name, inputs in re.findall(r"(\w+_embedded)\((.*)\)", text) * (index == 0):
                arguments = ", ".join(["source[i]"] * (inputs.count(",") + 1))
                body += f"\nresults[i] += {name}({arguments}).x;"
            whole = UNITY + header.emit_constants("hlsl") + text
            source = program("hlsl", whole, body, batch.images("hlsl"))
            (tmp_path / f"{header.name}_{index}.hlsl").write_text(
                re.sub(r"\[\[vk::.*?]] ", "", source)
            )
    for name, text in further_headers("hlsl"):
        (tmp_path / f"{name}.hlsl").write_text(
            f"{UNITY}{text}[numthreads(1, 1, 1)] void main() {{}}"
        )
    settings = {
        "WINEPREFIX": str(TOOLS / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "d3dcompiler_47=n",
    }
    paths = (f"Z:{path}" for path in (INSIDE / "direct3d.py", TOOLS / "dlls", tmp_path))
    assert_all_ok(
        output_of("wine", TOOLS / "windows/python.exe", *paths, env=os.environ | settings), tmp_path
    )


def test_cpp_after_windows_h(tmp_path):
    # GCC's library removes the min and max that Microsoft's keeps, so they are defined again.
    macros = "".join(
        f"#undef {name}\n#define {name}(a, b) ((a) {sign} (b) ? (a) : (b))\n"
        for name, sign in (("min", "<"), ("max", ">"))
    )
    texts = [emitted(header, "cpp") + header.emit_constants("cpp") for header in HEADERS]
    texts += [text for _, text in further_headers("cpp")]
    source = tmp_path / "a.cpp"
    source.write_text("".join(["#include <cmath>\n#include <windows.h>\n", macros, *texts]))
    flags = "-std=gnu++17", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"
    assert output_of("x86_64-w64-mingw32-g++", *flags, source) == ""


def tables_of(header):
    """Its other textures, as batches take LUTs. Random texels of another size would show the wrap mode."""
    for table in header.tables:
        extras = {key: getattr(table, key) for key in ("name", "texel", "axis_names", "stored")}
        yield SimpleNamespace(texture=table.texels, **extras)


def osl_program(header, batch, path):
    text, blocks, read, written = emitted(header, "osl"), [], 0, 0
    pattern = f'"@{path.stem} %d %.9g\\n"'
    for formula, inputs, exact in zip(batch.formulas, batch.inputs, batch.exact, strict=True):
        blocks.append(
            call_statement(
                "osl", text, formula, functools.partial(_core.emitted_name, "sf_", header.name),
                lambda k, first=read: f"source[{(first + k) * OSL_POINTS} + i]",
                lambda k, x, first=written: f"printf({pattern}, {(first + k) * OSL_POINTS} + i, {x});",
            )
        )  # fmt: skip
        read, written = read + len(inputs), written + len(exact)
    numbers = np.concatenate(batch.inputs).ravel()
    images = ""
    for index, texels in enumerate(batch.textures):
        padded = np.pad(texels, [(0, 0)] * (texels.ndim - 1) + [(0, max(0, 3 - texels.shape[-1]))])
        path.with_suffix(f".{index}.exr").write_bytes(encode_exr(padded))
        images += f'string image{index} = "{path.with_suffix(f".{index}.exr")}";\n'
    path.write_text(f"""{text}{header.emit_constants("osl")}
shader printer(output closure color Light = 0) {{
{images}float source[{len(numbers)}] = {{{", ".join(f"{x:.9e}" for x in numbers)}}};
// The loop's end depends on the pixel, so that nothing is worked out ahead by the optimiser.
for (int i = 0; i < {OSL_POINTS} + (P[0] > 1e9); ++i) {{
{"".join(blocks)}
}}
Light = emission();
}}
""")


@pytest.mark.parametrize("header", HEADERS, ids=lambda header: header.name)
def test_osl_runs_in_cycles(header, tmp_path):
    batches = {}
    for index, whole in enumerate(
        batches_of(header.functions(), [*header.luts, *tables_of(header)])
    ):
        # OSL's textures always repeat, and only the screen-space blur needs a clamp.
        if not whole.formulas[0].name.endswith("_blur"):
            lists = {key: getattr(whole, key) for key in ("inputs", "exact", "uncertainty")}
            few = {
                key: [np.array(a)[:, -OSL_POINTS:] for a in value] for key, value in lists.items()
            }
            few["uncertainty"] = [OSL_COARSENESS * each for each in few["uncertainty"]]
            batches[f"batch{index}"] = dataclasses.replace(whole, **few)
    for name, batch in batches.items():
        osl_program(header, batch, tmp_path / f"{name}.osl")
    printed = run_python(INSIDE / "cycles_print.py", *sorted(tmp_path.glob("*.osl")))
    for name, batch in batches.items():
        results = {int(k): float(x) for k, x in re.findall(rf"@{name} (\d+) (\S+)", printed)}
        assert len(results) == sum(exact.size for exact in batch.exact), printed[:3000]
        assert not faults_in(batch, [results[k] for k in sorted(results)])


def test_materialx_validates_every_node_and_generates_its_shaders(tmp_path):
    for header in HEADERS:
        (tmp_path / f"{header.name}.mtlx").write_text(header.emit("materialx"))
    assert_all_ok(run_python(INSIDE / "generate_materialx.py", tmp_path), tmp_path)
