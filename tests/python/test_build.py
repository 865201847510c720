"""What the build promises about its own output."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from support.data import ROOT

BUILD = Path(os.environ.get("SHADEFIT_TEST_BUILD", ROOT / "build"))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 has several instruction sets")
@pytest.mark.parametrize(("isa", "number"), [("avx2", 1), ("avx512", 2)])
def test_wide_kernels_share_no_code_with_the_baseline(isa, number):
    """The linker could hand a shared symbol's AVX copy to a processor without AVX."""
    objects = list((BUILD / "CMakeFiles" / f"kernels_{isa}.dir").rglob("*.o"))
    listing = subprocess.check_output(["nm", "-C", "--defined-only", *objects], text=True)
    code = [line for line in listing.splitlines() if line[16:19] in (" T ", " W ")]
    assert code
    assert [
        line for line in code if f"Isa){number}" not in line and f"xsimd::{isa}" not in line
    ] == []


@pytest.mark.parametrize("isa", ["baseline", "avx2"])
def test_the_cpp_tests_pass_on_narrower_instruction_sets(isa):
    done = subprocess.run(
        [BUILD / "shadefit_tests"],
        env=os.environ | {"SHADEFIT_ISA": isa},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout


def test_importing_loads_no_heavy_package():
    script = "import sys, shadefit; print(*{m.split('.')[0] for m in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"matplotlib", "pydantic", "tqdm", "jinja2", "wgpu", "imagecodecs"}


def test_an_outside_project_builds_against_the_installed_library(tmp_path):
    for command in (
        [
            "cmake",
            "--install",
            BUILD,
            "--component",
            "Unspecified",
            "--prefix",
            tmp_path / "prefix",
        ],
        [
            "cmake",
            "-S",
            ROOT / "tests" / "consumer",
            "-B",
            tmp_path,
            f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}",
        ],
        ["cmake", "--build", tmp_path],
    ):
        subprocess.run(command, check=True, capture_output=True)
    output = subprocess.check_output([tmp_path / "consumer"], text=True)
    assert (
        output.startswith("0.8\n2 points\n")
        and "float sf_velvet_p_s(float n_dot_u, float t_dot_u)" in output
    )
