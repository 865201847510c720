"""Normal maps are read as their authors meant, however they are packed and named."""

import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from shadefit import aniso, detail
from shadefit._images import resize, to_unorm8
from shadefit.io.blocks import decode_texture
from shadefit.io.image_writers import encode_exr, encode_png
from shadefit.io.images import read_image
from shadefit.io.vector_maps import direction_map, named_convention, normal_map
from support import materials

_Y, _X = np.mgrid[64:0:-1, :64] * (np.pi / 16)
NORMALS = np.dstack([-0.4 * np.cos(_X) * np.sin(_Y), -0.4 * np.sin(_X) * np.cos(_Y), 1 + 0 * _X])
NORMALS /= np.linalg.norm(NORMALS, axis=2, keepdims=True)
CODES, DIRECTX = (to_unorm8(0.5 + 0.5 * NORMALS * [1, sign, 1]) for sign in (1, -1))
X, Y, Z = np.moveaxis(CODES, 2, 0)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, image):
    Path(name).write_bytes((encode_exr if name.endswith(".exr") else encode_png)(image))
    return name


def degrees_off(right=NORMALS, **settings):
    compiled = aniso.compile_material(compress=False, **settings)
    got = aniso.decode_normal(decode_texture(compiled.textures["normal"]) / 65535)
    return np.degrees(np.linalg.norm(got - right, axis=2).mean())


@pytest.mark.parametrize(("red", "blue"), [(255, 0), (255, 255), (0, 0), (0, Z), (255, Y), (Y, Y)])
def test_dxt5nm_with_any_filler(red, blue):
    packed = np.dstack(np.broadcast_arrays(red, Y, blue, X)).astype(np.uint8)
    # Eight bits are good to a third of a degree, and DXT5's green has only six.
    assert degrees_off(normal=saved("n.png", packed), alpha=0.1) < 0.3
    PIL.Image.fromarray(packed).save("n.dds", pixel_format="DXT5")
    assert degrees_off(normal="n.dds", alpha=0.1) < 2


@pytest.mark.parametrize("blue", [Z, 0 * Z])
@pytest.mark.parametrize("alpha", [0 * X, 0 * X + 255, X.T])
def test_a_height_or_a_mask_in_alpha_is_not_taken_for_x(blue, alpha):
    assert degrees_off(normal=saved("n.png", np.dstack([X, Y, blue, alpha])), alpha=0.1) < 0.3


@pytest.mark.parametrize(
    ("image", "message"),
    [(np.dstack([0 * X + 128, Y, 0 * X, X]), "x could be"), (np.dstack([X, X, X]), "height map")],
)
def test_a_map_that_could_be_something_else_is_refused(image, message):
    with pytest.raises(ValueError, match=message):
        degrees_off(normal=saved("n.png", image), alpha=0.1)


@pytest.mark.parametrize("channels", [2, 3])
@pytest.mark.parametrize("right", [NORMALS, 0 * NORMALS + [0, 0, 1], 0 * NORMALS + [0.28, 0, 0.96]])
def test_floats_are_signed_or_not_as_a_whole(right, channels):
    signed = np.float32(right[..., :channels])
    unsigned = 0.5 + 0.5 * signed
    unsigned[0, 0, 0] = -0.1
    for image in (signed, unsigned):
        assert degrees_off(right, normal=saved("n.exr", image), alpha=0.1) < 0.05


def test_float_directions_are_signed_or_not_as_a_whole():
    flow = np.dstack([np.cos(_X), np.sin(_X)])
    assert direction_map(flow).is_signed and direction_map(0 * flow + [1, 0]).is_signed
    assert not any(direction_map(0.5 + size * flow).is_signed for size in (0.1, 0.5, 0.52))


@pytest.mark.parametrize(
    ("convention", "stems"),
    [
        ("directx", "Bricks_1K-JPG_NormalDX wall_nor_dx_1k Wall_Normal_DirectX wallNormalDX a-dx"),
        ("opengl", "Bricks_NormalGL wall_nor_gl_1k wall_Normal_OpenGL dx_port_normal_ogl"),
        (None, "wall_normal dx11_wall_n glass_normal wall_gloss idx_n shingl_n"),
    ],
)
def test_a_name_gives_the_convention(convention, stems):
    assert {named_convention(stem) for stem in stems.split()} == {convention}


def test_a_map_named_as_directx_is_read_so():
    assert degrees_off(normal=saved("wall_NormalDX.png", DIRECTX), alpha=0.1) < 0.3
    assert degrees_off(normal=saved("b_NormalDX.png", CODES), convention="opengl", alpha=0.1) < 0.3


@pytest.mark.parametrize(
    ("name", "image", "seen"), [("n", DIRECTX, "directx"), ("n_dx", CODES, "opengl")]
)
def test_slopes_that_contradict_an_undeclared_convention_are_refused(name, image, seen):
    path = saved(f"{name}.png", image)
    with pytest.raises(ValueError, match=f"{path}: .* give --convention {seen}"):
        aniso.compile_material(normal=path, alpha=0.1)
    with pytest.raises(ValueError, match=f"{path}: .* give --convention {seen}"):
        detail.compile_map(target=path, layers=[{"detail": path}], kind="normal")


@pytest.mark.parametrize("name", ["brick", "fabric", "rosewood", "sails"])
def test_real_maps_pass_as_they_are_and_not_with_green_flipped(name):
    image = read_image(materials.path_of(name, "normal")).copy()
    assert normal_map(image).convention(None, "") == ("opengl", [])
    image[..., 1] = ~image[..., 1]
    with pytest.raises(ValueError, match="slopes say directx"):
        normal_map(image).convention(None, "")


def test_chance_contradicts_nothing():
    for seed in range(100):
        field = resize(np.random.default_rng(seed).random((4 + seed % 9,) * 2 + (2,)), (64, 64))
        assert normal_map(0.25 + 0.5 * field).convention(None, "")[0] == "opengl"


def test_a_gltf_with_green_down_can_be_overridden():
    document = {"images": [{"uri": saved("n.png", DIRECTX)}], "textures": [{"source": 0}]}
    document["materials"] = [{"normalTexture": {"index": 0}}]
    Path("m.gltf").write_text(json.dumps(document))
    assert degrees_off(gltf="m.gltf", convention="directx") < 0.3
    assert "--convention directx" in aniso.compile_material(gltf="m.gltf").report["warnings"][0]


def test_a_tile_of_the_other_convention_is_turned_to_its_targets():
    target = saved("wall_NormalGL.png", CODES)
    same, other = (
        detail.compile_map(target=target, layers=[{"detail": tile}], kind="normal").textures
        for tile in (target, saved("tile_NormalDX.png", np.dstack([X, ~Y, Z])))
    )
    for role in same:
        # Two runs may round a texel either way, which moves a BC5 block by a step or so.
        assert (
            np.abs(decode_texture(same[role]) / 257 - decode_texture(other[role]) / 257).mean()
            < 0.5
        )
