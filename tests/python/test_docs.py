"""The manual's examples work as they are printed."""

import re

import numpy as np
import pytest

from shadefit import shader
from shadefit.cli import main
from shadefit.io.image_writers import encode_png
from support import gpu
from support.baked import default_headers
from support.data import ROOT

PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("wall", "brick", "brick_n", "brick_orm", "steel_n"):
        (tmp_path / f"{name}.png").write_bytes(
            encode_png(np.full((16, 16, 3), (128, 128, 255), "u1"))
        )
    return set(tmp_path.iterdir())


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples_run(page, tmp_path, readers_files, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert "#ifndef" in capsys.readouterr().out or set(tmp_path.iterdir()) > readers_files


def test_the_example_of_a_list_runs(tmp_path, readers_files):
    (tmp_path / "materials.toml").write_text(blocks("docs/aniso.md", "toml")[0])
    assert main(["aniso", "materials.toml"]) == 0
    assert (tmp_path / "out/steel_matrix.dds").exists()


def test_the_example_of_a_header_with_its_lut_compiles():
    (example,) = blocks("docs/bake.md", "hlsl")
    (header,) = default_headers("skin")
    assert re.search(r"luts/skin_(\w+)\.dds", example)[1] in [lut.name for lut in header.luts]
    entry = "RWStructuredBuffer<float3> o; [numthreads(1, 1, 1)] void main() { o[0] = shade(0.1, 0.2); }"
    assert gpu.module_code(
        "hlsl", example.replace('#include "skin.hlsl"', header.emit("hlsl")) + entry
    )


def test_links_and_shader_names_exist():
    code = "".join(path.read_text() for path in ROOT.glob("fits/hlsl/*.hlsl"))
    code += " sf_glass_fit"  # The tutorial makes this one, and the next test runs it.
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\(([\w/.]+)[#)]", page.read_text()):
            assert (page.parent / link).exists(), (page.name, link)
        for name in re.findall(r"\bsf_\w+", page.read_text()):
            assert re.search(rf"\b{name}\b", code), (page.name, name)


def test_the_tutorials_recipe_gives_the_function_that_it_calls(tmp_path, readers_files):
    (tmp_path / "glass.py").write_text(blocks("docs/tutorial.md", "python")[0])
    (tmp_path / "recipe.toml").write_text(blocks("docs/tutorial.md", "toml")[0])
    assert main(["bake", "recipe.toml", "-o", "Assets/Shadefit", "--engine", "unity"]) == 0
    glass = shader("Assets/Shadefit/shaders/hlsl/glass.hlsl", "sf_glass_fit")
    assert glass(1.0) == pytest.approx(0.04, abs=0.005)
