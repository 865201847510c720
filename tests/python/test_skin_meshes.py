import json
import struct

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import shadefit
from shadefit import skin
from shadefit.cli import main
from shadefit.io.meshes import Part, Scene, encode_glb, encode_ply, read_mesh
from shadefit.skin.mesh_files import bake_curvature
from support.data import real_data
from support.meshes import grid_triangles, torus

VERTICES, FACES, NORMALS, EXACT = torus(100, 50)


def test_a_sphere_is_exact_and_blur_leaves_it():
    ball = trimesh.creation.icosphere(3, radius=5)
    found = skin.curvature(ball.vertices, ball.faces)
    for result in (found, found.blurred()):
        assert_allclose([result.k1, result.k2], 0.2, atol=1e-12)
    assert found.area.sum() == pytest.approx(ball.area)
    assert_allclose(skin.curvature(ball.vertices, ball.faces[:, ::-1]).mean, -0.2)


def test_a_torus_has_no_seam():
    found = skin.curvature(VERTICES, FACES, refinements=0)
    error = 10 * (np.c_[found.k1, found.k2] - EXACT)
    assert np.abs(error).max() == pytest.approx(1.9e-3, rel=0.05)
    assert not found.boundary.any()
    assert_allclose(np.linalg.eigvalsh(found.tensor).sum(axis=1), 2 * found.mean, atol=1e-14)
    assert_allclose(np.matvec(found.tensor, found.direction), 0.1 * found.direction, atol=3e-4)


def test_exact_normals_help_a_jittered_mesh():
    vertices, faces, normals, exact = torus(100, 50, jitter=0.3)
    found = skin.curvature(vertices, faces, normals)
    assert 10 * np.sqrt(np.mean((np.c_[found.k1, found.k2] - exact) ** 2)) < 6e-3


def test_refinement_lets_an_irregular_mesh_converge():
    vertices, faces, _, exact = torus(1000, 500, jitter=0.3)
    errors = [
        10 * np.sqrt(np.mean((np.c_[found.k1, found.k2] - exact) ** 2))
        for found in (
            skin.curvature(vertices, faces, refinements=0),
            skin.curvature(vertices, faces),
        )
    ]
    assert errors[0] == pytest.approx(0.03, rel=0.1)
    # libigl's quadrics reach this.
    assert errors[1] < 8e-4


def test_a_saddle_is_ordered_by_signed_value():
    x, y = np.indices((21, 21)).reshape(2, -1) * 0.01 - 0.1
    found = skin.curvature(np.c_[x, y, 0.3 * x * x - 0.1 * y * y], grid_triangles(21, 21))
    assert_allclose([found.k1[220], found.k2[220]], [0.2, -0.6], atol=1e-4)
    assert found.boundary.sum() == 80


def test_soup_slivers_strays_and_threads_change_nothing():
    vertices, faces, _, _ = torus(300, 120)
    clean = skin.curvature(vertices, faces)
    soup = np.vstack([vertices[faces.ravel()], [[99, 0, 0], vertices[faces[0, :2]].mean(axis=0)]])
    last = len(soup) - 1
    found = skin.curvature(soup, np.r_[np.arange(faces.size), 0, 0, 1, 0, last, 1].reshape(-1, 3))
    assert_allclose(found.k2, [*clean.k2[faces.ravel()], 0, 0], atol=1e-12)
    shadefit.set_thread_count(1)
    try:
        assert_array_equal(skin.curvature(vertices, faces).tensor, clean.tensor)
    finally:
        shadefit.set_thread_count(0)


def test_the_blur_is_a_weighted_mean_that_stays_on_its_own_surface():
    x, y = np.indices((15, 15)).reshape(2, -1) - 7.0
    hill, faces = np.c_[x, y, np.exp(-(x * x + y * y) / 8)], grid_triangles(15, 15)
    raw = skin.curvature(
        np.vstack([hill, hill * (1, 1, 0) - 0.01]), np.vstack([faces, faces + 225])
    )
    blurred = raw.blurred(1.0)
    assert not blurred.tensor[225:].any()
    nearness = (1 - ((hill[:, None] - hill) ** 2).sum(axis=-1) / 2.5**2).clip(0)
    weights = raw.area[:225] * (raw.normals[:225] @ raw.normals[:225].T) * nearness**2
    clamped = (raw.k1.clip(0) + raw.k2.clip(0))[:225] / 2
    assert_allclose(blurred.mean[:225], weights @ clamped / weights.sum(axis=1), atol=1e-14)


def test_the_blur_of_a_dense_mesh_is_close_to_the_weighted_mean():
    x, y = np.indices((300, 300)).reshape(2, -1) / 20 - 7.5
    hill = np.c_[x, y, np.exp(-(x * x + y * y) / 8)]
    raw = skin.curvature(hill, grid_triangles(300, 300))
    some = np.arange(0, len(hill), 997)
    nearness = (1 - ((hill[some, None] - hill) ** 2).sum(axis=-1) / 2.5**2).clip(0)
    weights = raw.area * (raw.normals[some] @ raw.normals.T) * nearness**2
    exact = weights @ (raw.k1.clip(0) + raw.k2.clip(0)) / 2 / weights.sum(axis=1)
    # A tenth of a step of the packed bytes.
    assert_allclose(raw.blurred(1.0).mean[some], exact, atol=0.1 / 255)


def test_packing_follows_mirrored_frames():
    found = skin.curvature(VERTICES, FACES).blurred()
    assert found.k2.min() >= -1e-15
    assert found.k1.max() <= 0.1002
    rng = np.random.default_rng(0)
    t, light = (np.cross(found.normals, rng.normal(size=VERTICES.shape)) for _ in range(2))
    t, light = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in (t, light))
    sign = rng.choice([-1.0, 1.0], (len(t), 1))
    unpacked = skin.unpack_curvature(found.packed(np.c_[t, sign], max_curvature=0.25) / 255, 0.25)
    cosines = np.vecdot(light, t), np.vecdot(light, sign * np.cross(found.normals, t))
    change = np.matvec(found.tensor, light)
    got = skin.directional_curvature(unpacked.tensor, *cosines)
    assert_allclose(got, np.vecdot(light, change), atol=0.25 / 254)
    got = skin.slope_curvature(unpacked.tensor, *cosines)
    assert_allclose(got, np.linalg.norm(change, axis=1), atol=0.25 / 254)


def test_the_scanned_head(tmp_path):
    source = real_data("meshes/lps_head.obj")
    (part,) = read_mesh(source).parts
    # The check values split every quad on its first diagonal, although eleven then fold over.
    lines = [line.split()[1:] for line in source.read_text().splitlines() if line.startswith("f ")]
    polygons = [[int(corner.partition("/")[0]) - 1 for corner in line] for line in lines]
    fans = [(p[0], p[i - 1], p[i]) for p in polygons for i in range(2, len(p))]
    found = skin.curvature(part.attributes["POSITION"], fans, refinements=0)
    assert_allclose(np.quantile(found.k1[:8838], [0.5, 0.95, 1]), [0.0217, 0.455, 3.80], rtol=3e-3)
    assert found.area[:8838] @ found.mean[:8838] == pytest.approx(2103.19, abs=0.01)
    assert main(["curvature", str(source), "--units", "mm", "-o", str(tmp_path / "h.glb")]) == 0
    (written,) = trimesh.load(tmp_path / "h.glb", process=False).geometry.values()
    given = part.attributes["POSITION"]
    assert_allclose(written.vertices[: len(given)], given, rtol=1e-7)
    assert_allclose(written.triangles, given[part.triangles], rtol=1e-7)
    assert written.vertex_attributes["_CURVATURE"].shape == (len(written.vertices), 4)


def test_a_mesh_of_quads_without_normals(tmp_path):
    found = bake_curvature(real_data("meshes/spot_quads.obj"), tmp_path / "s.ply", "m")
    written = trimesh.load(tmp_path / "s.ply", process=False, fix_texture=False)
    assert_allclose(written.vertices * 1000, found.vertices)
    assert np.isfinite(found.tensor).all()


def torus_scene(scale):
    uvs = np.indices((101, 51)).reshape(2, -1).T / (-100, 50)
    tangents = skin.curvature(VERTICES, FACES).tangents(uvs[:, ::-1])
    values = {
        "POSITION": VERTICES / scale,
        "NORMAL": NORMALS,
        "TEXCOORD_0": uvs,
        "TANGENT": tangents,
    }
    return Scene([Part({name: v.astype(np.float32) for name, v in values.items()}, FACES)])


@pytest.mark.parametrize("output", ["out.glb", "out.ply"])
@pytest.mark.parametrize(("name", "units"), [("m.glb", None), ("cm.glb", None), ("cm.ply", "cm")])
def test_every_format_and_unit_gives_one_result(tmp_path, name, units, output):
    scale = 10 if name.startswith("cm") else 1000
    scene = torus_scene(scale)
    (tmp_path / name).write_bytes(
        encode_ply(scene, {}) if units else encode_glb(scene, scale / 1000, {})
    )
    bake_curvature(tmp_path / name, tmp_path / output, units)
    given, written = scene.parts[0].attributes, read_mesh(tmp_path / output).parts[0].attributes
    for attribute in ("TEXCOORD_0", "TANGENT"):
        assert_allclose(written[attribute], given[attribute], atol=1e-6)
    expected = skin.curvature(VERTICES, FACES).blurred().packed(given["TANGENT"], NORMALS)
    assert_allclose(written["_CURVATURE"] * (255 if "glb" in output else 1.0), expected, atol=1.001)


def test_a_gltf_keeps_its_scene_and_a_mirrored_node_stays_convex(tmp_path):
    content = encode_glb(torus_scene(1), 0.001, {})
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    tree = json.loads(content[20:end]) | {"materials": [{"name": "skin"}]}
    tree["buffers"][0]["uri"], tree["nodes"][0]["scale"][0] = "a%20b.bin", -0.001
    (tmp_path / "a b.bin").write_bytes(content[end + 8 :])
    (tmp_path / "a.gltf").write_text(json.dumps(tree))
    assert_allclose(bake_curvature(tmp_path / "a.gltf", tmp_path / "b.glb").k1, 0.1, rtol=0.01)
    written = read_mesh(tmp_path / "b.glb").document.tree
    assert (written["materials"], written["nodes"]) == (tree["materials"], tree["nodes"])


def test_a_real_gltf_whose_colour_map_is_missing(tmp_path):
    source = real_data("textures/aniso_barnlamp/AnisotropyBarnLamp.gltf")
    bake_curvature(source, tmp_path / "lamp.glb")
    for given, written in zip(
        read_mesh(source).parts, read_mesh(tmp_path / "lamp.glb").parts, strict=True
    ):
        assert_array_equal(written.triangles, given.triangles)
        assert "_CURVATURE" in written.attributes
        for name, values in given.attributes.items():
            assert_array_equal(written.attributes[name], values)


def test_mixed_polygons_and_relative_indices(tmp_path):
    points = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n2 0 0\n"
    obj = "".join(f"v {line}\r\n" for line in points.splitlines())
    (tmp_path / "a.obj").write_text(
        f"\ufeff{obj}vn 0 0 1\nf 1//1 2// 3/ 4 # quad\r\n f\t-4 -1 -3", encoding="utf-8"
    )
    (tmp_path / "a.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\n"
        "property float z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n"
        f"{points}4 0 1 2 3\n3 1 4 2\n"
    )
    for name in ("a.obj", "a.ply"):
        assert read_mesh(tmp_path / name).parts[0].triangles.tolist() == [
            [0, 1, 2],
            [0, 2, 3],
            [1, 4, 2],
        ]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.obj", b"v 0 0 0\nf 1 1 1", [], "does not say its unit"),
        ("a.obj", b"v 0 0 0\nf 1 2 3", ["--units", "m"], "not among its 1"),
        ("a.obj", b"v 0 0 nan\nf 1 1 1", ["--units", "m"], "vertices"),
        ("a.glb", encode_glb(torus_scene(1), 1, {})[:5000], [], "truncated"),
        ("a.ply", encode_ply(torus_scene(1), {})[:5000], ["--units", "m"], "truncated"),
        ("a.ply", b"ply\nelement face 60000000\nend_header\n", ["--units", "m"], "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_gets_one_line(tmp_path, capsys, name, content, options, message):
    (tmp_path / name).write_bytes(content)
    assert main(["curvature", str(tmp_path / name), "-o", str(tmp_path / "b.glb"), *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert name in line
    assert message in line
