"""Each example draws what our own preview draws, and each engine loads our maps the right way up."""

import shutil

import imagecodecs
import numpy as np
import pytest

import shadefit
from shadefit import aniso, preview
from shadefit.io.image_writers import encode_png
from shadefit.io.images import read_image
from support.data import ROOT
from support.engines import INSIDE, bake_for, run_python

EXAMPLES = ROOT / "examples"
LIGHTING = preview.Lighting(np.arctan2(-0.8, 0.48), np.arcsin(0.36), light=1, ambient=0, size=0)


class SkinWithoutBlotches(preview.Skin):
    def dressed(self, pixels):
        return pixels


SKIN = SkinWithoutBlotches(albedo=(0.62, 0.42, 0.33), curvature="mean", specular=0)


def assert_shows(picture, look, is_srgb=False):
    encoded = imagecodecs.png_decode(picture.read_bytes())[..., :3] / 255
    srgb = np.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    inside = np.hypot(*(np.indices((256, 256)) - 127.5)) < 118
    expected = preview.render(look, "sphere", LIGHTING, 256).radiance
    errors = np.abs((srgb if is_srgb else encoded**2.2) - expected)[inside]
    print(f"{picture.name}: RMS {np.sqrt(np.mean(errors**2)):.2g}, max {errors.max():.2g}")
    # Half a step of the picture's 8 bits is 0.0035 at this brightness. A flipped LUT is 0.15 off.
    assert errors.max() < 0.007


def test_panda3d(tmp_path):
    baked, picture = bake_for("panda3d", "skin", tmp_path), tmp_path / "panda3d.png"
    run_python(EXAMPLES / "panda3d_skin.py", baked, picture, has_display=True)
    assert_shows(picture, SKIN)


def test_blender(tmp_path):
    baked, picture = bake_for("blender", "skin", tmp_path), tmp_path / "blender.png"
    run_python(EXAMPLES / "blender_skin.py", baked, picture)
    assert_shows(picture, SKIN, is_srgb=True)


def test_materialx(tmp_path):
    baked, picture = bake_for("blender", "fuzz", tmp_path), tmp_path / "materialx.png"
    run_python(EXAMPLES / "materialx_velvet.py", baked, picture, has_display=True)
    assert_shows(picture, preview.Fuzz(), is_srgb=True)


@pytest.mark.parametrize("page", ["webgl2_skin.html", "threejs_skin.html"])
def test_chromium(tmp_path, page):
    bake_for("threejs", "skin", tmp_path / "out")
    for source in (EXAMPLES / page, "/usr/share/javascript/three/three.module.js"):
        shutil.copy(source, tmp_path)
    run_python(INSIDE / "browser.py", "draw", tmp_path, page, tmp_path / f"{page}.png")
    assert_shows(tmp_path / f"{page}.png", SKIN)


@pytest.mark.parametrize(
    ("engine", "loader"), [("blender", "blender"), ("panda3d", "panda3d"), ("filament", "panda3d")]
)
def test_a_normal_map_loads_as_its_source_would(tmp_path, engine, loader):
    """Filament is not to be had, so Panda3D's reader of KTX checks those files."""
    slopes = np.random.default_rng(0).uniform(-0.4, 0.4, (16, 32, 2))
    normals = np.dstack([slopes, np.sqrt(1 - (slopes**2).sum(axis=2))])
    (tmp_path / "a.png").write_bytes(encode_png(np.rint(32767.5 * (normals + 1)).astype("u2")))
    aniso.compile_material(normal=tmp_path / "a.png", roughness=0.3, engine=engine).save(tmp_path)
    (written,) = tmp_path.glob("a_normal.*")
    run_python(INSIDE / "load_texture.py", loader, written, tmp_path / "loaded.npy")
    # Both programs have v = 0 at the bottom, and Panda3D leaves the rows of a KTX file as they are.
    source = read_image(tmp_path / "a.png")[:: 1 if engine == "filament" else -1] / 65535
    np.testing.assert_allclose(np.load(tmp_path / "loaded.npy"), source, atol=0.001)


@pytest.mark.parametrize("suffix", ["dds", "ktx"])
def test_panda3d_has_a_luts_first_row_at_v_0(tmp_path, suffix):
    lut = shadefit.tabulate(lambda x, y: (x, y, x * y), {"x": (0, 1), "y": (0, 1)}, size=(4, 8))
    lut.save(tmp_path / f"a.{suffix}", "panda3d")
    run_python(INSIDE / "load_texture.py", "panda3d", tmp_path / f"a.{suffix}", tmp_path / "a.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), lut.texture)
