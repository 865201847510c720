"""What users stored with release 0.1.0 still opens. tests/stored/make_v1.py made these files."""

import json
import shutil
from pathlib import Path

import imagecodecs
import numpy as np
import pytest

from shadefit import Fit, aniso, detail
from shadefit._images import resize
from shadefit.bake import load_recipe, stale_files, topics
from shadefit.cli import main
from shadefit.io.images import read_image
from support.data import ROOT

STORED = ROOT / "tests/stored/v1"
RESULTS = json.loads((STORED / "results.json").read_text())


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "v1"))


def values_of(path):
    image = read_image(path)
    return resize(image, image.shape[:2])[..., :3]


def test_the_default_recipe_opens():
    assert set(topics.NAMES) >= set(load_recipe("default.toml").topics) >= {"fuzz", "skin", "wet"}


def test_a_saved_fit_gives_its_values():
    np.testing.assert_allclose(Fit.load("fit.json")(np.linspace(0, 1, 9)), RESULTS["fit"], 1e-12)


def test_a_baked_folder_is_checked_and_baked_again(monkeypatch):
    monkeypatch.setattr("shadefit.bake.report.png_of", lambda figure, dpi: b"")
    before = json.loads(Path("bake/manifest.json").read_text())["files"]
    assert "report.html" in stale_files(load_recipe("recipe.toml"), "bake")
    assert main(["bake", "recipe.toml", "-o", "bake"]) == 0
    assert not stale_files(load_recipe("recipe.toml"), "bake")
    assert all(Path("bake", name).is_file() for name in before)


def test_aniso_textures_decode_to_the_same_lobes():
    normal = imagecodecs.dds_decode(Path("aniso/normal_normal.dds").read_bytes())[5, :4] / 255
    # The release read BC5 as imagecodecs does, in whole 8-bit steps.
    np.testing.assert_allclose(values_of("aniso/normal_normal.dds")[5, :4], normal, atol=1 / 255)
    matrix = read_image("aniso/normal_matrix.dds")[5, :4, :3] / 255
    for name, values in vars(aniso.decode(normal, matrix)).items():
        np.testing.assert_allclose(values, RESULTS["lobes"][name], atol=1e-12)


def test_detail_textures_blend_to_their_target_and_a_tile_is_used_again():
    s, tile = values_of("detail/wall_synthesised.dds"), values_of("detail/wall_tile0.dds")
    error = detail.smooth_overlay(s, np.tile(tile, (2, 2, 1))) - values_of("wall.png")
    reported = json.loads(Path("detail/wall_report.json").read_text())["levels"][0]["rmse"]
    assert 255 * np.sqrt(np.mean(error**2)) == pytest.approx(reported, rel=1e-4)
    layers = [{"detail": "detail/wall_tile0.dds", "tiling": 2}]
    files = detail.compile_map(target="wall.png", layers=layers, size=32).files()
    assert files["wall_tile0.dds"] == Path("detail/wall_tile0.dds").read_bytes()


@pytest.mark.parametrize(
    ("words", "output"),
    [
        ("aniso --normal normal.png --alpha 0.2 -o aniso", "aniso/normal_matrix.dds"),
        ("detail --target wall.png --detail tile.png -o detail", "detail/wall_synthesised.dds"),
        ("curvature mesh.obj --units cm -o mesh.glb", "mesh.glb"),
    ],
)
def test_a_command_replaces_what_the_release_wrote(words, output):
    assert main(words.split()) == 0
    assert Path(output).read_bytes() != (STORED / output).read_bytes()
