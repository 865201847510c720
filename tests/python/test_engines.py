"""`--engine` gives each engine what docs/engines.md says. tests/engines runs the engines themselves."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shadefit
from shadefit import aniso, detail
from shadefit.bake import Recipe, bake, stale_files
from shadefit.cli import main
from shadefit.io.blocks import decode_level, decode_texture, encode_level, upside_down
from shadefit.io.containers import Texture
from shadefit.io.engines import ENGINES
from shadefit.io.image_writers import encode_png
from shadefit.io.images import read_image
from support import materials
from support.directions import sphere_rule
from support.meshes import torus
from support.readers import read_dds, read_ktx, read_ktx2

READERS = {".dds": read_dds, ".ktx": read_ktx, ".ktx2": read_ktx2}


def texels_in(path):
    """The top level as floats, with the file's first row first."""
    if path.suffix in READERS:
        image = READERS[path.suffix](path.read_bytes())
        codes = decode_level(image.levels[0], image.format, image.size[1::-1])
    else:
        codes = read_image(path)
    return codes / (np.iinfo(codes.dtype).max if codes.dtype.kind == "u" else 1)


def slopes_to_normals(x, y):
    vectors = np.stack(np.broadcast_arrays(x, y, 1.0), axis=-1)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.fixture
def ramp(tmp_path):
    """A normal map that leans right at its top and left at its bottom, and upwards everywhere."""
    normals = slopes_to_normals(np.linspace(0.3, -0.3, 16)[:, None], np.full(16, 0.2))
    (tmp_path / "a.png").write_bytes(encode_png(np.rint(32767.5 * (normals + 1)).astype("u2")))
    return tmp_path / "a.png", (normals + 1) / 2


@pytest.mark.parametrize(
    ("engine", "suffix", "is_reversed", "green_is_down"),
    [
        ("unity", ".dds", True, False),
        ("unreal", ".dds", False, True),
        ("godot", ".dds", False, False),
        ("blender", ".png", False, False),
        ("threejs", ".ktx2", False, False),
        ("filament", ".ktx", False, False),
        ("panda3d", ".dds", False, False),
    ],
)
def test_both_compilers_write_the_engines_rows_and_green(
    tmp_path, ramp, engine, suffix, is_reversed, green_is_down
):
    source, expected = ramp
    common = ["--engine", engine, "--convention", "opengl", "-o", str(tmp_path / "out")]
    assert main(["aniso", "--normal", str(source), "--roughness", "0.5", *common]) == 0
    (tmp_path / "flat.png").write_bytes(encode_png(np.full((8, 8, 3), (128, 128, 255), "u1")))
    maps = ["--target", str(source), "--detail", str(tmp_path / "flat.png"), "--size", "16"]
    assert main(["detail", "--kind", "normal", *maps, *common]) == 0
    expected = expected[:: -1 if is_reversed else 1, :, :2]
    expected = np.abs([0, green_is_down] - expected)
    for role in ("normal", "synthesised"):
        # BC5 is within two steps of this ramp. A mistake in rows or green is 0.2 off.
        written = texels_in(tmp_path / f"out/a_{role}{suffix}")
        assert_allclose(written[..., :2], expected, atol=3 / 255)
    for path in (tmp_path / "out").glob(f"*{suffix}") if suffix in READERS else ():
        assert READERS[suffix](path.read_bytes()).format in ENGINES[engine].formats


def test_the_unreal_target_needs_no_engine_to_avoid_blocks(ramp):
    compiled = aniso.compile_material(normal=ramp[0], roughness=0.5, target="unreal")
    assert {t.format for t in compiled.textures.values()} <= {"rgba8unorm", "rgba16unorm"}


@pytest.mark.parametrize(
    "name", ["bc1-rgba-unorm", "bc4-r-unorm", "bc5-rg-unorm", "bc7-rgba-unorm"]
)
@pytest.mark.parametrize("height", [1, 2, 3, 4, 6, 12])
def test_turning_blocks_over_keeps_every_texel(name, height):
    channels = {"bc4": 1, "bc5": 2}.get(name[:3], 3)
    codes = np.random.default_rng(height).integers(0, 256, (height, 8, channels), "u1")
    texture = Texture(name, 8, height, [encode_level(codes, name)])
    turned = decode_texture(upside_down(texture))[..., :channels]
    assert_array_equal(turned, decode_texture(texture)[::-1, :, :channels])


@pytest.mark.parametrize("target", ["gltf", "filament"])
def test_stock_shaders_keep_a_strong_normal_map_and_a_flat_materials_anisotropy(target):
    y, x = np.indices((32, 32))
    bumps = slopes_to_normals(0.5 * np.sin(x / 5), 0.5 * np.sin(y / 7))
    bumpy = aniso.filter_mips(bumps, 0.12, 0.1)
    chosen = aniso.encode_mips(bumpy, target=target)
    assert chosen.report["isotropic"]
    assert "anisotropy" not in chosen.textures
    brushed = aniso.encode_mips(aniso.filter_mips(bumps * [0, 0, 1], 0.4, 0.1), target=target)
    assert "anisotropy" in brushed.textures
    assert "anisotropy" in aniso.encode_mips(bumpy, target=target, isotropic=False).textures


def gltf_variation(top, textures, count=48):
    """The total variation between the texels' own lobes and those that glTF's sample renderer draws."""
    rng, (m, shares) = np.random.default_rng(0), sphere_rule(160, lowest_z=0.0)
    m, shares = m.reshape(-1, 3), np.repeat(shares, m.shape[1])
    at = tuple(rng.integers(0, top.normal.shape[:2], (count, 2)).T)
    maps = {role: decode_texture(each)[at] for role, each in textures.items()}
    maps = {role: codes[:, :3] / np.iinfo(codes.dtype).max for role, codes in maps.items()}

    def density(tangent, bitangent, normal, alpha_t, alpha_b):
        x, y, z = m @ tangent.T / alpha_t, m @ bitangent.T / alpha_b, (m @ normal.T).clip(0)
        values = shares[:, None] * z / (x * x + y * y + z * z + 1e-9) ** 2
        return values / values.sum(axis=0)

    def around(normal, direction):
        tangent = direction - normal * np.vecdot(direction, normal)[:, None]
        tangent /= np.linalg.norm(tangent, axis=1, keepdims=True)
        return tangent, np.cross(normal, tangent)

    own, angle = top.normal[at], top.angle[at]
    frame = around(own, np.c_[np.cos(angle), np.sin(angle), 0 * angle])
    truth = density(*frame, own, top.alpha_t[at], top.alpha_b[at])
    normal, alpha = 2 * maps["normal"] - 1, maps["metallic_roughness"][:, 1] ** 2
    if "anisotropy" in maps:
        frame = around(normal * 0 + [0, 0, 1], (2 * maps["anisotropy"] - 1) * [1, 1, 0])
        wide = alpha + (1 - alpha) * maps["anisotropy"][:, 2] ** 2
    else:
        frame, wide = around(normal, [1, 0, 0]), alpha
    return np.abs(density(*frame, normal, wide, alpha) - truth).sum(axis=0).mean() / 2


def test_the_brick_keeps_its_highlights_in_the_stock_gltf_shader():
    normal, alpha = materials.real_maps("brick")
    levels = aniso.filter_mips(normal[:256, :256], alpha[:256, :256])
    kept, lost = (
        gltf_variation(levels[0], aniso.encode_mips(levels, target="gltf", **options).textures)
        for options in ({}, {"isotropic": False})
    )
    print(f"total variation {kept:.2g}, and {lost:.2g} with anisotropy on")
    assert kept < 0.05 < 0.2 < lost


def test_tiles_are_placed_alike_where_v_points_up():
    layer = {"detail": np.full((8, 8, 3), 0.5), "tiling": 3, "rotation_degrees": 30}
    material = {"target": np.full((8, 8, 3), 0.4), "layers": [layer]}
    down, up = (
        {f.name: f for f in detail.compile_map(**material, engine=engine).formulas}["uv0"]
        for engine in ("unreal", "unity")
    )
    uv = np.random.default_rng(0).random((9, 2))
    assert_allclose(up([0, 1] + uv * [1, -1]), [0, 1] + down(uv) * [1, -1], atol=1e-12)


@pytest.mark.parametrize(
    ("engine", "suffix", "is_reversed"),
    [("panda3d", ".dds", True), ("unity", ".dds", False), ("unity", ".exr", True),
     ("godot", ".exr", False), ("filament", ".ktx", False), ("threejs", ".ktx2", False)],
)  # fmt: skip
def test_a_lut_of_two_channels_gets_a_third_and_the_engines_rows(
    tmp_path, engine, suffix, is_reversed
):
    lut = shadefit.tabulate(lambda x, y: (x, x * y), {"x": (0, 1), "y": (0, 1)}, size=(3, 5))
    lut.save(tmp_path / f"a{suffix}", engine)
    written = texels_in(tmp_path / f"a{suffix}")
    assert written.shape[2] >= 3
    assert_array_equal(written[:: -1 if is_reversed else 1, :, :2], lut.texture)


def test_a_texel_that_the_engine_refuses_is_named(tmp_path):
    lut = shadefit.tabulate(lambda x: x, {"x": (0, 1)}, size=4).with_texel("unorm16")
    with pytest.raises(ValueError, match="godot does not load unorm16"):
        lut.save(tmp_path / "a.dds", "godot")


@pytest.mark.parametrize(
    ("engine", "header", "lut"),
    [("unreal", "hlsl/skin.ush", "exr"), ("godot", "godot/skin.gdshaderinc", "dds"),
     ("blender", "osl/skin.osl", "exr")],
)  # fmt: skip
def test_a_recipes_engine_chooses_its_files(tmp_path, engine, header, lut):
    recipe = Recipe.parse({"engine": engine, "skin": {}})
    bake(recipe, tmp_path)
    path = tmp_path / "shaders" / header
    assert "sf_skin_human_diffuse_embedded(" in path.read_text()
    assert {each.suffix for each in (tmp_path / "luts").iterdir()} == {f".{lut}"}
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert not stale_files(recipe, tmp_path)


def test_webgl_gets_no_header_with_half_types(tmp_path):
    bake(Recipe.parse({"engine": "threejs", "aniso": {}}), tmp_path)
    assert not any("#extension" in path.read_text() for path in tmp_path.glob("shaders/*/*"))
    assert (tmp_path / "shaders/glsl/aniso.glsl").exists()


def test_a_recipes_own_choices_and_its_materials_follow_it(ramp):
    aniso_table = {"materials": [{"normal": str(ramp[0]), "roughness": 0.5}]}
    recipe = Recipe.parse({"engine": "unity", "languages": ["glsl"], "aniso": aniso_table})
    assert recipe.options.languages == ["glsl"]
    assert recipe.topics["aniso"].materials[0].engine == "unity"
    with pytest.raises(ValueError, match="panda3d"):
        Recipe.parse({"engine": "cryengine"})


def test_curvature_goes_into_the_vertex_colours_where_other_attributes_are_dropped(tmp_path):
    vertices, faces, *_ = torus(16, 8, seams=False)
    lines = [f"v {x} {y} {z}" for x, y, z in vertices]
    (tmp_path / "a.obj").write_text("\n".join(lines + [f"f {a} {b} {c}" for a, b, c in faces + 1]))
    output = tmp_path / "a.glb"
    options = ["--engine", "godot", "-o", str(output)]
    assert main(["curvature", str(tmp_path / "a.obj"), "--units", "mm", *options]) == 0
    # A second run must not take the first one's bytes for the artist's colours.
    assert main(["curvature", str(output), *options]) == 0
    content = output.read_bytes()
    tree = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
    attributes = tree["meshes"][0]["primitives"][0]["attributes"]
    assert attributes["COLOR_0"] == attributes["_CURVATURE"]
    assert tree["accessors"][attributes["COLOR_0"]]["normalized"]


def test_an_artists_vertex_colours_are_never_replaced(tmp_path, capsys):
    vertices, faces, *_ = torus(16, 8, seams=False)
    lines = [f"v {x} {y} {z} 1 0 0" for x, y, z in vertices]
    (tmp_path / "a.obj").write_text("\n".join(lines + [f"f {a} {b} {c}" for a, b, c in faces + 1]))
    options = ["--units", "mm", "--engine", "unity", "-o", str(tmp_path / "a.glb")]
    assert main(["curvature", str(tmp_path / "a.obj"), *options]) == 2
    assert "vertex colours" in capsys.readouterr().err
