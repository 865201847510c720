"""The headers, unchanged, pass further front ends: each alone, and all together twice over."""

import functools
from pathlib import Path

import pytest
import slangpy

from shadefit.bake import topics
from support import gpu
from support.baked import default_headers


@functools.cache
def sources(language):
    headers = [header for topic in topics.NAMES for header in default_headers(topic)]
    alone = [
        text for h in headers for text in (h.emit(language, embed=256), h.emit_constants(language))
    ]
    # WGSL has no include guards.
    return [*alone, "\n".join(alone * (1 if language == "wgsl" else 2))]


@pytest.mark.parametrize("version", ["330 core", "300 es\nprecision highp float;"])
def test_glsl_desktop_and_es(version, tmp_path):
    for text in sources("glsl"):
        assert "#version" not in text
        (tmp_path / "a.frag").write_text(f"#version {version}\n{text}\nvoid main() {{}}\n")
        gpu.run_tool("glslangValidator", tmp_path / "a.frag")


def test_hlsl_in_slang():
    """Slang is stricter than glslang, and closer to Microsoft's compiler."""
    device = slangpy.Device(type=slangpy.DeviceType.cpu)
    for index, text in enumerate(sources("hlsl")):
        assert device.load_module_from_source(f"header{index}", text)


def test_wgsl():
    for text in sources("wgsl"):
        assert gpu.device().create_shader_module(code=text)


@pytest.mark.parametrize("language", ["msl", "cpp"])
def test_syntax_in_clang(language, tmp_path):
    """Metal's own compiler does not run on Linux, so MSL is checked as C++ and no further."""
    for text in sources(language):
        (tmp_path / "a.cpp").write_text(text)
        include = f"-I{Path(__file__).parent}"
        gpu.run_tool("clang++-22", "-std=c++17", "-fsyntax-only", include, tmp_path / "a.cpp")


def test_godots_dialect_as_glsl(tmp_path):
    """Godot 4 is not packaged for Debian, so its dialect is checked as the GLSL that it is part of."""
    for text in sources("godot"):
        (tmp_path / "a.frag").write_text(f"#version 450\n{text}\nvoid main() {{}}\n")
        gpu.run_tool("glslangValidator", tmp_path / "a.frag")
