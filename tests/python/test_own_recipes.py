"""Users' own functions in recipes, and recipes in a CMake build."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from shadefit import Fit, shader
from shadefit.cli import main
from support.data import ROOT

RECIPE = """languages = ["glsl"]
[[fit]]
name = "decay"
table = "decay.csv"
model = "a * exp2(b * t)"
[[search]]
name = "bump"
python = "curves.py"
function = "bump"
domain = { x = [0, 1] }
max_ops = 3
seconds = 0.5
[[table]]
name = "wave"
python = "curves.py"
function = "bump"
domain = { x = [0, 1] }
max_error = 0.01
[[lobe]]
name = "cloth"
shader = "cloth.glsl"
function = "brdf"
parameters = { gain = [0, 1] }
size = 16
max_ops = 4
steps = 2000
"""


def write_decay(folder, height):
    rows = "".join(f"{t},{height * 2**-t}\n" for t in np.linspace(0, 2, 30))
    (folder / "decay.csv").write_text("t,y\n" + rows)


@pytest.fixture
def project(tmp_path):
    write_decay(tmp_path, 3)
    (tmp_path / "recipe.toml").write_text(RECIPE)
    (tmp_path / "curves.py").write_text("def bump(x):\n    return x * (1 - x)\n")
    (tmp_path / "cloth.glsl").write_text(
        "float brdf(vec3 l, vec3 v, float gain) { return gain * l.z * v.z / 3.14159265; }"
    )
    return tmp_path


def bake(project, *words):
    recipe = str(project / "recipe.toml")
    return main(["bake", recipe, "-o", str(project / "out"), "--no-report", *words])


def test_each_kind_of_job_gives_its_header(project):
    assert bake(project) == 0
    code = project / "out/shaders/glsl"
    assert shader(code / "decay.glsl", "sf_decay_fit")(1.0) == pytest.approx(1.5, abs=1e-5)
    assert shader(code / "bump.glsl", "sf_bump_fit")(0.5) == pytest.approx(0.25, abs=1e-5)
    # The integral of cos^2 over the hemisphere is 2 pi / 3.
    albedo = shader(code / "cloth.glsl", "sf_cloth_albedo_fit")
    assert albedo(0.5, 0.6) == pytest.approx(0.2, abs=1e-3)
    manifest = json.loads((project / "out/manifest.json").read_text())
    assert [len(header["luts"]) for header in manifest["headers"]] == [0, 0, 1, 1]


def test_a_search_is_kept_until_its_target_changes(project, capsys):
    bake(project)
    kept = project / "bump.found.json"
    first = kept.stat().st_mtime_ns
    (project / "curves.py").write_text("def bump(x):  # A comment.\n    return x * (1 - x)\n")
    assert bake(project, "--check") == bake(project) == 0
    (project / "curves.py").write_text("def bump(x):\n    return x * (2 - x)\n")
    assert bake(project, "--check") == 1
    assert "bump.found.json" in capsys.readouterr().err
    assert kept.stat().st_mtime_ns == first
    assert bake(project) == 0
    assert Fit.load(kept)(1.0) == pytest.approx(1, abs=1e-5)

    Fit.load(kept).save(kept)
    own = kept.read_bytes()
    assert bake(project) == 2
    assert kept.read_bytes() == own


def test_each_python_file_imports_its_own_neighbours(project, capsys):
    recipe = 'languages = ["glsl"]\n'
    for name, gain in {"a": 2, "b": 3}.items():
        (project / name).mkdir()
        (project / name / "gains.py").write_text(f"GAIN = {gain}")
        (project / name / "f.py").write_text("def f(x):\n import gains\n return gains.GAIN * x")
        recipe += f'[[fit]]\nname = "{name}"\npython = "{name}/f.py"\nfunction = "f"\n'
        recipe += 'domain = { x = [0, 1] }\nmodel = "k * x"\n'
    (project / "recipe.toml").write_text(recipe)
    assert bake(project, "--stamp", str(project / "new/stamp")) == 0
    gains = [shader(project / f"out/shaders/glsl/{x}.glsl", f"sf_{x}_fit")(1.0) for x in "ab"]
    assert gains == pytest.approx([2, 3])
    (project / "b/f.py").write_text("def f(x):\n return gain * x")
    assert bake(project) == 2
    assert "f.py:2: NameError" in capsys.readouterr().err


def test_a_domain_may_not_reach_past_a_tables_rows(project, capsys):
    (project / "recipe.toml").write_text(
        RECIPE.replace("model =", "domain = { t = [0, 9] }\nmodel =")
    )
    assert bake(project) == 2
    assert "covers t only from 0 to 2" in capsys.readouterr().err


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_bakes_when_an_input_changes_and_only_then(tmp_path, generator):
    source, build = tmp_path / "my game", tmp_path / "my build"
    source.mkdir()
    write_decay(source, 3)
    (source / "recipe.toml").write_text(RECIPE.partition("[[search]]")[0].replace("glsl", "cpp"))
    (source / "main.cpp").write_text(
        '#include "decay.h"\nint main() { return int(sf_decay_fit(0.0f) + 0.5f); }'
    )
    (source / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 4.4)
        project(game CXX)
        include("{ROOT}/cmake/shadefitBake.cmake")
        shadefit_bake(baked RECIPE recipe.toml)
        add_executable(game main.cpp)
        target_link_libraries(game baked)""")
    programs = f"-DCMAKE_PROGRAM_PATH={Path(sys.executable).parent}"
    subprocess.check_output(["cmake", "-S", source, "-B", build, "-G", generator, programs])

    def built():
        log = subprocess.check_output(["cmake", "--build", build], text=True)
        return "Baking" in log, subprocess.run(build / "game", check=False).returncode

    assert built() == (True, 3)
    assert built() == (False, 3)
    write_decay(source, 5)
    assert built() == (True, 5)
    (build / "baked/shaders/cpp/decay.h").unlink()
    assert built() == (True, 5)
    assert built() == (False, 5)
