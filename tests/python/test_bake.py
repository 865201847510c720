"""`shadefit bake`, as a build would drive it."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from shadefit.bake import load_recipe
from shadefit.cli import main
from shadefit.fuzz import recipe as fuzz_recipe
from support.data import ROOT

RECIPE = """
prefix = "game_"
languages = ["hlsl"]

[fuzz]
tables = []

[[fuzz.materials]]
name = "felt"
density = 0.3
spread = 0.5
tilt_degrees = 10
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def quick_report(monkeypatch):
    monkeypatch.setattr("shadefit.bake.report.png_of", lambda figure, dpi: b"")


@pytest.fixture
def fitted_once(quick_report, monkeypatch):
    """For tests of what happens to files, which would otherwise spend their time on the same fits."""
    monkeypatch.setattr("shadefit.bake.products._HALVED", set())
    monkeypatch.setattr("shadefit.fuzz.recipe.bake", lambda s: _fuzz_products(s.model_dump_json()))


@functools.cache
def _fuzz_products(settings, bake=fuzz_recipe.bake):
    return bake(fuzz_recipe.Settings.model_validate_json(settings))


def bake(recipe=RECIPE, *options):
    Path("recipe.toml").write_bytes(recipe if isinstance(recipe, bytes) else recipe.encode())
    return main(["bake", "recipe.toml", "-o", "out", *options])


def snapshot(folder="out"):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes()
        for p in Path(folder).rglob("*")
        if p.is_file()
    }


def test_a_recipe_gives_headers_constants_a_manifest_and_a_report():
    assert bake() == 0
    files = snapshot()
    assert set(files) == {
        "manifest.json",
        "report.html",
        "shaders/hlsl/fuzz.hlsl",
        "shaders/hlsl/fuzz_constants.hlsl",
        "shaders/hlsl/fuzz_half.hlsl",
    }
    assert b"game_fuzz_felt_direct_light(" in files["shaders/hlsl/fuzz.hlsl"]
    assert (
        b"float game_fuzz_constants_felt_density = 0.3;"
        in files["shaders/hlsl/fuzz_constants.hlsl"]
    )
    felt = next(
        f
        for f in json.loads(files["manifest.json"])["headers"][0]["fits"]
        if f["name"] == "felt_radiance"
    )
    assert 2 * felt["max_error"] < felt["rival"]["max_error"]
    assert b"Patry 2020" in files["report.html"] and b"base64,iVBOR" in files["report.html"]


def test_check_sees_every_kind_of_staleness(fitted_once):
    assert bake(RECIPE, "--check") == 1 and not Path("out").exists()
    bake()
    header = Path("out/shaders/hlsl/fuzz.hlsl")
    header.write_bytes(header.read_bytes().replace(b"\n", b"\r\n"))
    assert bake(RECIPE, "--check") == 0
    assert bake(RECIPE.replace("0.3", "0.31"), "--check") == 1
    header.write_text("edited")
    assert bake(RECIPE, "--check") == 1
    header.unlink()
    assert bake() == 0
    Path("out/report.html").unlink()
    assert bake(RECIPE, "--check") == 1


def test_a_rebake_removes_only_its_own_unedited_files(fitted_once, capsys):
    bake()
    Path("out/notes.txt").write_text("mine")
    Path("out/shaders/hlsl/fuzz_constants.hlsl").write_text("mine too")
    bake(RECIPE.replace('"hlsl"', '"glsl"'))
    files = snapshot()
    assert "shaders/hlsl/fuzz.hlsl" not in files
    assert f"removed {Path('out/shaders/hlsl/fuzz.hlsl')}" in capsys.readouterr().out
    assert (
        files["notes.txt"] == b"mine" and files["shaders/hlsl/fuzz_constants.hlsl"] == b"mine too"
    )


def test_someone_elses_manifest_is_not_overwritten(capsys):
    Path("out").mkdir()
    Path("out/manifest.json").write_text('{"name": "a web app"}')
    assert bake() == 2 and "bake elsewhere" in capsys.readouterr().err
    assert list(snapshot()) == ["manifest.json"]


def test_png_makes_one_lookup_serve_every_format(fitted_once):
    assert bake('[luts]\nformats = ["png", "dds", "h"]\n[fuzz]\nlut_size = 5\nmaterials = []') == 0
    table = json.loads(snapshot()["manifest.json"])["headers"][0]["luts"][0]
    assert len(table["scale"]) == 3 and min(table["offset"]) < 0
    assert b"sf_fuzz_p_s_linear_texels[75]" in snapshot()["luts/fuzz_p_s_linear.h"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("density", "densty", "fuzz.materials[0]: unknown key 'densty'; did you mean 'density'?"),
        ("[fuzz]", "[fuz]", "did you mean 'fuzz'?"),
        ("0.3", "nan", "density: Input should be a finite number"),
        ("0.3", '"0.3"', "density: Input should be a valid number"),
        ("0.3", "0,3", "line 10"),
        ("0.5", "1.5", "spread: Input should be less than or equal to 1 (got 1.5)"),
        ('"felt"', '"x */ <script>"', "name in shader code"),
        ('"hlsl"', '"hlsl", "cg"', "languages[1]"),
        ("prefix", "version = 2\nprefix", "format version is 2"),
        ("= 10", '= 10\nphase = "schlick"\np_s = "exact"\nenergy = "published"', "no exact P_s"),
        (
            "= 10",
            '= 10\n[[fuzz.materials]]\nname = "Felt"\ndensity = 0\nspread = 0',
            "two are called",
        ),
    ],
)
def test_a_faulty_recipe_gets_one_line(old, new, message, capsys):
    assert bake(RECIPE.replace(old, new)) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert not Path("out").exists()


def test_a_recipe_saved_on_windows_is_the_same_recipe():
    Path("plain.toml").write_text(RECIPE)
    Path("windows.toml").write_bytes(RECIPE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_recipe("windows.toml") == load_recipe("plain.toml")


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_bake_whole(failure, fitted_once, monkeypatch):
    bake()
    before, write, calls = snapshot(), Path.write_bytes, iter(range(9))

    def failing(path, content):
        write(path, content if path.suffix != ".tmp" else content[:10])
        if path.suffix == ".tmp" and next(calls) == 2:
            raise failure

    monkeypatch.setattr(Path, "write_bytes", failing)
    assert bake(RECIPE.replace("0.5", "0.6")) in (2, 130)
    assert snapshot() == before


def test_an_unwritable_folder_is_named_before_any_fitting(monkeypatch, capsys):
    monkeypatch.setattr("shadefit.bake.folder.headers_of", pytest.fail)
    Path("out").write_text("a file")
    assert bake() == 2
    assert "cannot write out" in capsys.readouterr().err


def test_the_same_bytes_for_any_thread_count_and_instruction_set(quick_report):
    bake()
    other = {"SHADEFIT_THREADS": "3", "SHADEFIT_ISA": "baseline", "LC_ALL": "de_DE.UTF-8"}
    command = [sys.executable, "-m", "shadefit", "bake", "recipe.toml", "--check"]
    done = subprocess.run(
        command, env=os.environ | other, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_the_example_recipe_spells_out_the_defaults():
    assert load_recipe(ROOT / "fits" / "default.toml") == load_recipe()


@pytest.mark.parametrize("name", ["shaders/hlsl/fuzz.hlsl", "luts/fuzz_p_s_linear.dds"])
def test_a_users_own_file_and_their_edits_are_not_replaced(name, fitted_once, capsys):
    recipe = 'languages = "hlsl"\n[fuzz]\nlut_size = 5\nmaterials = []'
    own = Path("out", name)
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    assert bake(recipe) == 2 and "not from an earlier run" in capsys.readouterr().err
    assert snapshot() == {name: b"mine"}
    own.unlink()
    assert bake(recipe) == 0
    Path("out/manifest.json").unlink()
    assert bake(recipe) == 0
    own.write_bytes(own.read_bytes() + b"// mine")
    before = snapshot()
    assert bake(recipe) == 2 and "was changed after" in capsys.readouterr().err
    assert snapshot() == before


def test_a_fit_and_a_bake_do_not_remove_each_others_files(fitted_once, capsys):
    Path("t.csv").write_text("x,y\n0,1\n1,2\n2,5\n")
    fit = ["fit", "t.csv", "--steps", "100", "--model", "a + x"]
    assert bake() == main([*fit, "-o", "fitted"]) == main([*fit, "-o", "fitted"]) == 0
    before = snapshot(), snapshot("fitted")
    assert main([*fit, "-o", "out"]) == main([*fit, "-o", "fitted", "--name", "other"]) == 2
    assert main(["bake", "recipe.toml", "-o", "fitted"]) == 2
    assert capsys.readouterr().err.count("would be lost") == 3
    assert (snapshot(), snapshot("fitted")) == before


def test_one_item_may_stand_for_a_list():
    Path("list.toml").write_text('languages = ["hlsl"]')
    Path("item.toml").write_text('languages = "hlsl"')
    assert load_recipe("item.toml") == load_recipe("list.toml")
