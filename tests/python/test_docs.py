"""The manual's examples work as they are printed."""

import re

import pytest

from support import gpu
from support.baked import default_headers
from support.data import ROOT

# The examples of the other pages start from the reader's own files.
PAGES = ["README.md", *(f"docs/{name}.md" for name in ("custom", "fuzz", "optics", "skin", "wet"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES)
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    assert "#ifndef" in capsys.readouterr().out or list(tmp_path.iterdir())


def test_the_example_of_a_header_with_its_lut_compiles():
    (example,) = blocks("docs/bake.md", "hlsl")
    (header,) = default_headers("skin")
    assert re.search(r"luts/skin_(\w+)\.dds", example)[1] in [lut.name for lut in header.luts]
    main = "RWStructuredBuffer<float3> o; [numthreads(1, 1, 1)] void main() { o[0] = shade(0.1, 0.2); }"
    assert gpu.module_code(
        "hlsl", example.replace('#include "skin.hlsl"', header.emit("hlsl")) + main
    )


def test_links_and_shader_names_exist():
    code = "".join(path.read_text() for path in ROOT.glob("fits/hlsl/*.hlsl"))
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\(([\w/.]+)[#)]", page.read_text()):
            assert (page.parent / link).exists(), (page.name, link)
        for name in re.findall(r"\bsf_\w+", page.read_text()):
            assert re.search(rf"\b{name}\b", code), (page.name, name)
