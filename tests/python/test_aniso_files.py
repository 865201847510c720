"""From artists' files to textures."""

import base64
import json
import os
import struct
import subprocess
import sys

import imagecodecs
import numpy as np
import pytest

import shadefit
from shadefit import aniso
from shadefit.bake import bake, load_recipe
from shadefit.cli import main
from shadefit.io.blocks import decode_texture, encode_level
from shadefit.io.containers import Texture, encode_dds
from shadefit.io.image_writers import encode_exr, encode_png
from support import materials
from support.data import real_data
from support.readers import read_dds, read_ktx2


@pytest.fixture
def png(tmp_path):
    def write(name, values, dtype=np.uint8):
        image = np.atleast_3d(np.asarray(values))
        if image.dtype.kind == "f":
            image = np.rint(image * np.iinfo(dtype).max)
        (tmp_path / f"{name}.png").write_bytes(encode_png(image.astype(dtype)))
        return str(tmp_path / f"{name}.png")

    return write


def values_of(compiled, role, level=0):
    codes = decode_texture(compiled.textures[role], level)
    return codes / np.iinfo(codes.dtype).max


def lobes(level=0, **settings):
    compiled = aniso.compile_material(**{"compress": False} | settings)
    normal = aniso.decode_normal(values_of(compiled, "normal", level))
    return aniso.Level(normal, aniso.decode_matrix(values_of(compiled, "matrix", level)[..., :3]))


def hills(side=32):
    """The encoded normals of a height field, with green up."""
    y, x = np.mgrid[side:0:-1, :side] * (4 * np.pi / side)
    normal = np.dstack([-0.4 * np.cos(x) * np.sin(y), -0.4 * np.sin(x) * np.cos(y), 1 + 0 * x])
    return 0.5 + 0.5 * normal / np.linalg.norm(normal, axis=2, keepdims=True)


def test_alpha_roughness_smoothness_and_gloss_give_one_result(png):
    normal = png("normal", hills())
    ways = [
        {"alpha": 0.04},
        {"roughness": png("rough", np.full((4, 8), 51))},
        {"roughness": png("packed", np.full((2, 2, 3), [9, 51, 200])) + ":g"},
        {"smoothness": "0.8"},
        {"gloss": png("gloss", np.full((4, 4), 51)), "gloss_alphas": [0.08, 0.0025]},
    ]
    first, *others = (lobes(2, normal=normal, **way).matrix for way in ways)
    for other in others:
        np.testing.assert_allclose(other, first, atol=2e-5)


def test_a_colour_map_needs_its_channel_named(png):
    with pytest.raises(ValueError, match=r"packed\.png: it is in colour"):
        aniso.compile_material(roughness=png("packed", np.full((2, 2, 3), [9, 51, 200])))


def test_a_wrong_convention_draws_a_warning_and_no_flip(png):
    normal = png("normal", hills())
    assert not aniso.compile_material(normal=normal, alpha=0.1).report["warnings"]
    wrong = aniso.compile_material(normal=normal, alpha=0.1, convention="directx", compress=False)
    assert "says that it is opengl" in wrong.report["warnings"][0]
    np.testing.assert_allclose(values_of(wrong, "normal")[..., 1], 1 - hills()[..., 1], atol=0.005)


def test_the_bricks_two_conventions_give_one_result():
    stem = "textures/brick_bricks102/Bricks102_1K-JPG_Normal"
    files = {"opengl": real_data(f"{stem}GL.jpg"), "directx": real_data(f"{stem}DX.jpg")}
    gl, dx = (lobes(3, normal=path, convention=c, alpha=0.1) for c, path in files.items())
    # JPEG noise is about two 8-bit steps in a texel, and these are means of 64.
    assert np.std(gl.normal - dx.normal) < 0.002
    assert np.std(gl.matrix - dx.matrix) < 0.002
    np.testing.assert_array_equal(lobes(3, normal=files["directx"], alpha=0.1).normal, dx.normal)
    for convention, path in files.items():
        for declared in files:
            report = aniso.compile_material(normal=path, convention=declared, alpha=0.1).report
            assert bool(report["warnings"]) == (declared != convention)


def test_directx_output_flips_green_and_the_correlation():
    settings = {"alpha": 0.5, "alpha_b": 0.1, "angle_degrees": 30}
    assert lobes(**settings, output_convention="directx").angle == pytest.approx(-np.pi / 6, 1e-3)


def test_faulty_normals_are_repaired_and_counted(png, tmp_path):
    texels = [[128, 128, 255], [128, 128, 153], [255, 128, 223], [128, 200, 20], [255, 255, 128]]
    normal = png("normal", [[*texels, [128, 128, 128]]])
    report = aniso.compile_material(normal=normal, alpha=0.0).report
    assert report["levels"][0]["repaired"]["normals"] == 5
    assert report["levels"][0]["repaired"]["clamped"] == 6
    repaired = lobes(normal=normal, alpha=0.1).normal[0]
    np.testing.assert_allclose(repaired[[0, 1, 5]], [[0, 0, 1]] * 3, atol=0.02)
    np.testing.assert_allclose(repaired[4], [0.7071, 0.7071, 0], atol=0.01)

    (tmp_path / "a.exr").write_bytes(encode_exr(np.float32([[[-0.6, 0, 0.8], [np.nan, 0, 1]]])))
    report = aniso.compile_material(normal=tmp_path / "a.exr", alpha=0.1).report
    assert report["levels"][0]["repaired"]["not_finite"] == 1
    repaired = lobes(normal=tmp_path / "a.exr", alpha=0.1).normal[0]
    np.testing.assert_allclose(repaired, [[-0.6, 0, 0.8], [0, 0, 1]], atol=1e-4)


def test_a_two_channel_source_gets_its_z(tmp_path):
    blocks = encode_level(np.full((4, 4, 2), [204, 128], np.uint8), "bc5-rg-unorm")
    (tmp_path / "n.dds").write_bytes(encode_dds(Texture("bc5-rg-unorm", 4, 4, [blocks])))
    normal = lobes(normal=tmp_path / "n.dds", alpha=0.1).normal
    np.testing.assert_allclose(normal[0, 0], [0.6, 0, 0.8], atol=0.005)


def test_opposite_directions_are_one_axis_and_zero_ones_are_isotropic(png):
    normal = png("normal", np.full((2, 4, 3), [128, 128, 255]))
    flow = png("flow", [[[218, 218, 0], [37, 37, 0]]])
    for level in range(3):
        got = lobes(level, normal=normal, flow=flow, alpha=0.5, alpha_b=0.1)
        np.testing.assert_allclose(got.angle, np.pi / 4, atol=1e-3)
        np.testing.assert_allclose(got.alpha_b, 0.1, atol=1e-3)
    none = {"anisotropy": png("none", [[[128, 128, 255]]]), "roughness": 0.5}
    np.testing.assert_allclose(lobes(**none).matrix[0, 0], [0.0625, 0, 0.0625], atol=1e-4)
    assert aniso.compile_material(**none).report["levels"][0]["repaired"]["directions"] == 1


@pytest.mark.parametrize("degrees", [10, 30])
def test_khronos_direction_textures_give_their_angles(degrees):
    texture = real_data(f"textures/aniso_rotationtest/AnisoRotation{degrees}_Linear.png")
    got = lobes(anisotropy=texture, strength=0.5, roughness=0.2, angle_degrees=20)
    # The direction is stored in 8 bits.
    np.testing.assert_allclose(np.degrees(got.angle), degrees + 20, atol=0.3)
    np.testing.assert_allclose(got.alpha_t, 0.04 + 0.96 * 0.25, atol=1e-4)


def gltf_document(image):
    anisotropy = {
        "anisotropyStrength": 0.5,
        "anisotropyRotation": 0.3,
        "anisotropyTexture": {"index": 0},
    }
    pbr = {"roughnessFactor": 0.4, "metallicFactor": 0.25}
    material = {
        "name": "a/b",
        "pbrMetallicRoughness": pbr,
        "extensions": {"KHR_materials_anisotropy": anisotropy},
    }
    return {"materials": [material], "textures": [{"source": 0}], "images": [image]}  # fmt: skip


def test_a_gltf_material_comes_back_through_the_gltf_target(png, tmp_path):
    png("my map", np.full((4, 4, 3), [255, 128, 204]))
    content = (tmp_path / "my map.png").read_bytes()
    embedded = gltf_document({"bufferView": 0}) | {"buffers": [{}]}
    embedded["bufferViews"] = [{"buffer": 0, "byteOffset": 4, "byteLength": len(content)}]
    text = json.dumps(embedded).encode()
    data_uri = "data:image/png;base64," + base64.b64encode(content).decode()
    files = {
        "a.gltf": json.dumps(gltf_document({"uri": "my%20map.png"})).encode("utf-8-sig"),
        "b.gltf": json.dumps(gltf_document({"uri": data_uri})).encode(),
        "c.glb": b"glTF"
        + struct.pack("<3I4s", 2, 0, len(text), b"JSON")
        + text
        + bytes(12)
        + content,
    }
    for name, stored in files.items():
        (tmp_path / name).write_bytes(stored)
        compiled = aniso.compile_material(gltf=tmp_path / name, target="gltf", compress=False)
        packed, (x, y, strength, _) = (
            values_of(compiled, r, 1)[0, 0] for r in list(compiled.textures)[1:]
        )
        np.testing.assert_allclose([*packed[1:3], strength], [0.4, 0.25, 0.4], atol=1e-4)
        assert np.arctan((y - 0.5) / (x - 0.5)) == pytest.approx(0.3 + 1 / 255, abs=1e-3)


def test_a_specular_glossiness_material_with_a_webp_texture(tmp_path):
    texels = np.full((4, 4, 4), [10, 20, 30, 204], np.uint8)
    (tmp_path / "a.webp").write_bytes(imagecodecs.webp_encode(texels, lossless=True))
    glossy = {"glossinessFactor": 0.75, "specularGlossinessTexture": {"index": 0}}
    document = {
        "materials": [{"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}],
        "textures": [{"extensions": {"EXT_texture_webp": {"source": 0}}}],
        "images": [{"uri": "a.webp"}],
    }
    path = tmp_path / "a.gltf"
    path.write_text(json.dumps(document))
    compiled = aniso.compile_material(gltf=path, target="hdrp", compress=False)
    np.testing.assert_allclose(values_of(compiled, "smoothness")[..., 0], 0.75 * 0.8, atol=1e-4)
    with pytest.raises(ValueError, match="has no metalness"):
        aniso.compile_material(gltf=path, target="gltf")
    path.write_text(json.dumps(document).replace("EXT_texture_webp", "KHR_texture_basisu"))
    with pytest.raises(ValueError, match="only KHR_texture_basisu: export"):
        aniso.compile_material(gltf=path)


def test_every_material_of_a_real_gltf_is_written(tmp_path):
    lamp = real_data("textures/aniso_barnlamp/AnisotropyBarnLamp.gltf")
    assert main(["aniso", "--gltf", str(lamp), "--quality", "ultrafast", "-o", str(tmp_path)]) == 0
    reports = json.loads((tmp_path / "report.json").read_text())["materials"]
    assert len(reports) == len(json.loads(lamp.read_text())["materials"])
    assert (
        read_dds((tmp_path / "AnisotropyBarnLamp_lamp_metal_matrix.dds").read_bytes()).size[0]
        == 2048
    )


@pytest.mark.parametrize("target", ["hdrp", "unreal", "filament"])
def test_engines_get_their_own_parameters(target):
    settings = {"alpha": 0.6, "alpha_b": 0.2, "angle_degrees": 30, "target": target}
    compiled = aniso.compile_material(**settings, compress=False)
    role, value = ("smoothness", 1 - 0.4**0.5) if target == "hdrp" else ("roughness", 0.4**0.5)
    assert values_of(compiled, role)[0, 0, 0] == pytest.approx(value, abs=1e-4)
    assert values_of(compiled, "anisotropy")[0, 0, 0] == pytest.approx(0.5, abs=1e-4)
    x, y = 2 * values_of(compiled, "tangent")[0, 0, :2] - 1
    assert np.degrees(np.arctan(y / x)) == pytest.approx(-30 if target == "unreal" else 30, 1e-3)
    round_only = aniso.compile_material(**settings, isotropic=True)
    assert list(round_only.textures) == ["normal", role]


def test_exported_directions_agree_between_neighbours_and_levels():
    angle = materials.swirl((512, 512)) + np.pi * np.random.default_rng(0).integers(
        0, 2, (512, 512)
    )
    levels = aniso.filter_mips(np.float32([0, 0, 1]), 0.5, 0.1, angle)
    compiled = aniso.encode_mips(levels, target="filament")
    fields = [2 * values_of(compiled, "tangent", level) - 1 for level in range(7)]
    for fine, coarse in zip(fields, fields[1:], strict=False):  # noqa: RUF007
        assert np.sum(fine * coarse.repeat(2, 0).repeat(2, 1), axis=2).min() > 0.5
        assert np.sum(fine[1:] * fine[:-1], axis=2).min() > -0.1
        assert np.sum(fine[:, 1:] * fine[:, :-1], axis=2).min() > -0.1


def test_a_gpus_blend_at_an_islands_edge_sees_only_the_island(png):
    island = np.zeros((16, 16), bool)
    island[4:8, 8:12] = True
    settings = {
        "alpha": png("alpha", np.where(island, 51, 255)),
        "coverage": png("mask", island * 255),
    }
    np.testing.assert_allclose(lobes(0, **settings).alpha_t[3:9, 7:13], 0.2, atol=1e-4)
    np.testing.assert_allclose(lobes(2, **settings).alpha_t[:3, 1:], 0.2, atol=1e-4)


def test_a_list_gives_the_same_bytes_on_any_thread_count(png, tmp_path):
    png("hills", hills(600))
    (tmp_path / "list.toml").write_text(
        '[defaults]\nnormal = "hills.png"\nroughness = 0.3\n'
        '[[materials]]\n[[materials]]\nname = "stock é"\ntarget = "gltf"\ncontainer = "ktx2"\n',
        encoding="utf-8-sig",
    )
    runs = []
    for count in (1, 5):
        shadefit.set_thread_count(count)
        assert main(["aniso", str(tmp_path / "list.toml"), "-o", str(tmp_path / str(count))]) == 0
        runs.append({path.name: path.read_bytes() for path in (tmp_path / str(count)).iterdir()})
    shadefit.set_thread_count(0)
    assert runs[0] == runs[1]
    reports = json.loads(runs[0]["report.json"])["materials"]
    assert {"report.json", *reports[0]["files"], *reports[1]["files"]} == set(runs[0])
    assert read_dds(runs[0]["hills_normal.dds"]).format == "bc5-rg-unorm"
    assert len(read_ktx2(runs[0]["stock é_metallic_roughness.ktx2"]).levels) == 10


def test_a_recipe_bakes_its_materials(png, tmp_path):
    png("hills", hills())
    (tmp_path / "r.toml").write_text('[[aniso.materials]]\nnormal = "hills.png"\nalpha = 0.1\n')
    bake(load_recipe(tmp_path / "r.toml"), tmp_path / "out")
    assert read_dds((tmp_path / "out/textures/aniso/hills_matrix.dds").read_bytes()).size[0] == 32


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give roughness"),
        ("--roughness 1.5", "in [0, 1]"),
        ("--roughness 0.5 --alpha 0.2", "not both"),
        ("--roughness orm.png:g --target gltf", "give metallic"),
        ("--gloss 0.5", "give gloss_alphas"),
        ("--roughness 0.5 --normal absent.png", "absent.png: No such file"),
        ("--roughness 0.5 --name ../up", "file names"),
    ],
)
def test_faulty_options_get_one_line_and_write_nothing(options, message, tmp_path, capsys):
    assert main(["aniso", *options.split(), "-o", str(tmp_path / "out")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_a_folder_keeps_its_inputs_and_its_earlier_reports(png, tmp_path, capsys):
    def run(normal, *more):
        return main(
            ["aniso", "--normal", str(normal), "--alpha", "0.1", "-o", str(tmp_path), *more]
        )

    assert run(png("a", hills())) == run(png("b", hills())) == run(png("a", hills())) == 0
    reports = json.loads((tmp_path / "report.json").read_bytes())["materials"]
    assert [report["name"] for report in reports] == ["a", "b"]
    own = tmp_path / "a_normal.dds"
    before = own.read_bytes()
    assert (
        run(own, "--no-compress", "--name", "a") == 2 and "is an input" in capsys.readouterr().err
    )
    with pytest.raises(ValueError, match="is an input"):
        aniso.compile_material(normal=own, alpha=0.1, compress=False).save(tmp_path)
    assert own.read_bytes() == before
    (tmp_path / "report.json").write_text('{"mine": 1}')
    assert run(png("b", hills())) == 2 and "another program's" in capsys.readouterr().err


def test_a_name_survives_an_ascii_locale(png, tmp_path):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "shadefit", "aniso", "--normal", png("né", hills())]
    subprocess.run([*command, "--alpha", "0.1", "-o", tmp_path], env=os.environ | plain, check=True)
    (report,) = json.loads((tmp_path / "report.json").read_bytes())["materials"]
    assert report["name"] == "né" and all((tmp_path / name).exists() for name in report["files"])


def test_values_that_are_kept_in_alpha_are_not_missed(png):
    x, y, _ = np.moveaxis(hills(), 2, 0)
    packed = png("packed", np.dstack([1 + 0 * x, y, y, x]))
    plain = png("plain", np.dstack([x, y, 0 * x]))
    assert np.array_equal(*(lobes(normal=file, alpha=0.1).normal for file in (packed, plain)))
    with pytest.raises(ValueError, match="only its alpha varies"):
        lobes(roughness=png("white", np.dstack([1 + 0 * x] * 3 + [x])))


def test_arrays_go_to_either_container_as_a_whole_chain():
    levels = aniso.filter_mips(2 * hills() - 1, 0.1)
    assert "a_matrix.ktx2" in aniso.encode_mips(levels, "a", container="ktx2").files()
    with pytest.raises(ValueError, match="mip chain"):
        aniso.encode_mips(levels[::2])
