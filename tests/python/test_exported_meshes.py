"""Meshes as modelling tools and scanners export them, through `shadefit curvature`."""

import base64
import json

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from shadefit import skin
from shadefit.io.gltf import Gltf
from shadefit.io.meshes import Part, Scene, encode_ply, read_mesh
from shadefit.preview import Shape, Skin
from shadefit.skin.mesh_files import bake_curvature
from support.meshes import grid_triangles

# Half a cylinder of radius 10 about y, with UVs at 45 degrees to its axis.
TURN, HEIGHT = np.indices((41, 9)).reshape(2, -1) * [[np.pi / 40], [1]] - [[np.pi / 2], [0]]
NORMALS = np.c_[np.sin(TURN), 0 * TURN, np.cos(TURN)]
POINTS = 10 * NORMALS + np.outer(HEIGHT, [0, 1, 0])
FACES = grid_triangles(41, 9)
UVS = np.c_[10 * TURN + HEIGHT, HEIGHT - 10 * TURN] / 64 + 0.5
MIRRORED_UVS = np.c_[10 * abs(TURN) + HEIGHT, HEIGHT - 10 * abs(TURN)] / 64 + 0.5


def write_obj(path, points=POINTS, uvs=UVS, normals=NORMALS, faces=FACES):
    lines = [
        f"{keyword} {' '.join(map(repr, row))}"
        for keyword, rows in (("v", points), ("vt", uvs), ("vn", normals))
        for row in rows.tolist()
    ]
    lines += ["f " + " ".join(f"{i}/{i}/{i}" for i in face) for face in faces + 1]
    path.write_text("\n".join(lines))
    return path


def write_gltf(path, attributes, nodes=({"mesh": 0},), targets=(), **tree):
    """In millimetres. Unsigned texture coordinates and signed bytes are normalised."""
    tree |= {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}

    def add(values, name=""):
        values = values.astype("f4") if values.dtype.kind == "f" else values
        rows = values.view("u1").reshape(len(values), -1)
        content = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4))).tobytes()
        uri = "data:application/octet-stream;base64," + base64.b64encode(content).decode()
        index, size = len(tree["buffers"]), {"byteLength": len(content)}
        stride = {"byteStride": len(content) // len(values)} if name else {}
        tree["buffers"].append({"uri": uri} | size)
        tree["bufferViews"].append({"buffer": index} | size | stride)
        tree["accessors"].append(
            {
                "bufferView": index,
                "componentType": 5120
                + ["i1", "u1", "i2", "u2", "", "u4", "f4"].index(values.dtype.str[1:]),
                "count": len(values),
                "type": f"VEC{values.shape[1]}" if name else "SCALAR",
                "normalized": values.dtype.char in "bH",
                "min": np.atleast_1d(values.min(axis=0)).tolist(),
                "max": np.atleast_1d(values.max(axis=0)).tolist(),
            }
        )
        return index

    def add_all(arrays):
        return {name: add(np.ascontiguousarray(v), name) for name, v in arrays.items()}

    primitive = {"attributes": add_all(attributes), "indices": add(FACES.astype("u4").ravel())}
    primitive |= {"targets": list(map(add_all, targets))} if targets else {}
    primitive |= {"material": 0} if "materials" in tree else {}
    root = {"scale": [0.001] * 3, "children": list(range(len(nodes)))}
    tree |= {"meshes": [{"primitives": [primitive]}], "nodes": [*nodes, root]}
    path.write_text(json.dumps(tree | {"scenes": [{"nodes": [len(nodes)]}]}))
    return path


def baked(source, suffix=".glb"):
    output = source.with_name("out" + suffix)
    bake_curvature(source, output, None if source.suffix == ".gltf" else "mm", max_curvature=0.25)
    return read_mesh(output)


def assert_shades_as_a_cylinder(part):
    """At the middle of each triangle, as a pixel shader would see it."""
    n, t, unorm = (
        part.attributes[name][part.triangles].mean(axis=1)
        for name in ("NORMAL", "TANGENT", "_CURVATURE")
    )
    tensor = skin.unpack_curvature(unorm, 0.25).tensor
    t, b = t[:, :3], t[:, 3:] * np.cross(n, t[:, :3])
    for light, expected in ((np.cross([0, 1, 0], n), 0.1), ([0, 1, 0], 0.0)):
        got = skin.directional_curvature(tensor, np.vecdot(light, t), np.vecdot(light, b))
        # The open edges' estimates are one-sided. A wrong frame is out by 0.05 or more.
        assert_allclose(got, expected, atol=0.015)


def test_mirrored_uvs_that_share_their_seam(tmp_path):
    (part,) = baked(write_obj(tmp_path / "a.obj", uvs=MIRRORED_UVS)).parts
    assert_shades_as_a_cylinder(part)
    assert_allclose(part.attributes["POSITION"], np.r_[POINTS, POINTS[180:189]], atol=1e-6)


def test_a_quantised_morphing_gltf_with_mirrored_uvs_in_its_second_set(tmp_path):
    attributes = {
        "POSITION": np.rint(POINTS * 3000).astype("i2"),
        "NORMAL": np.rint(NORMALS * 127).astype("i1"),
        "TEXCOORD_0": UVS[:, ::-1],
        "TEXCOORD_1": np.rint(MIRRORED_UVS * 65535).astype("u2"),
        "_LABEL": np.arange(3 * len(POINTS)).reshape(-1, 3).astype("u1"),
    }
    source = write_gltf(
        tmp_path / "a.gltf",
        attributes,
        [{"mesh": 0, "scale": [1 / 3000] * 3}],
        [{"POSITION": NORMALS}],
        materials=[{"normalTexture": {"index": 0, "texCoord": 1}}],
    )
    scene = baked(source)
    (part,), document = scene.parts, scene.document
    assert_shades_as_a_cylinder(part)
    along_u = np.add(np.cross([0, 1, 0], NORMALS), [0, 1, 0]) / np.sqrt(2)
    assert_allclose(part.attributes["TANGENT"][189:369, :3], along_u[189:], atol=0.04)
    labels = document.array(part.primitive["attributes"]["_LABEL"])
    assert_array_equal(labels[part.triangles], attributes["_LABEL"][FACES])
    moves = document.array(part.primitive["targets"][0]["POSITION"])
    assert_allclose(moves[part.triangles], NORMALS[FACES], atol=1e-7)


@pytest.mark.parametrize("clockwise", [slice(None), slice(320)])
def test_faces_that_mirroring_left_clockwise(tmp_path, clockwise):
    faces = FACES.copy()
    faces[clockwise] = faces[clockwise, ::-1]
    assert_shades_as_a_cylinder(baked(write_obj(tmp_path / "a.obj", faces=faces)).parts[0])


def test_normals_of_any_length_or_none(tmp_path):
    lengths = np.arange(len(POINTS))[:, None] % 3 * 3.14
    (part,) = baked(write_obj(tmp_path / "a.obj", normals=NORMALS * lengths)).parts
    assert_allclose(part.attributes["NORMAL"], NORMALS, atol=0.04)
    assert_shades_as_a_cylinder(part)


def test_one_face_without_normals_leaves_the_others_theirs(tmp_path):
    source = write_obj(tmp_path / "a.obj", normals=np.tile([0.0, 0.6, 0.8], (len(POINTS), 1)))
    source.write_text(source.read_text() + "\nv 0 0 -9\nv 1 0 -9\nv 0 1 -9\nf -3 -2 -1")
    normals = baked(source).parts[0].attributes["NORMAL"]
    assert_allclose(normals[[0, -1]], [[0, 0.6, 0.8], [0, 0, 1]], atol=1e-7)


def test_every_visible_instance_reaches_a_ply(tmp_path):
    nodes = [{"mesh": 0, "scale": scale} for scale in ([0, 0, 0], [1, 1, 1], [1, 1, -1])]
    source = write_gltf(tmp_path / "a.gltf", {"POSITION": POINTS, "TEXCOORD_0": UVS}, nodes)
    (part,) = baked(source, ".ply").parts
    expected = np.r_[POINTS, POINTS * [1, 1, -1]] / 1000
    assert_allclose(part.attributes["POSITION"], expected, atol=1e-8)
    part.attributes["_CURVATURE"] = part.attributes["_CURVATURE"] / 255
    assert_shades_as_a_cylinder(part)


def test_attributes_of_different_lengths_are_refused(tmp_path):
    source = write_gltf(tmp_path / "a.gltf", {"POSITION": POINTS, "TEXCOORD_0": UVS[:100]})
    with pytest.raises(ValueError, match="differ in their number of vertices"):
        baked(source)


def test_nodes_in_a_loop_are_refused(tmp_path):
    source = tmp_path / "a.gltf"
    tree = json.loads(write_gltf(source, {"POSITION": POINTS}).read_text())
    tree["nodes"][0]["children"] = [1]
    source.write_text(json.dumps(tree))
    with pytest.raises(ValueError, match="its own ancestor"):
        baked(source)


@pytest.mark.parametrize(
    ("kind", "colour"),
    [("uchar", "255 51 0"), ("ushort", "65535 13107 0"), ("float", "1 0.2 0"), ("obj", "1 0.2 0")],
)
def test_vertex_colours_become_linear_in_a_glb(tmp_path, kind, colour):
    rows = [f"{point} {colour}\n" for point in ("0 0 0", "1 0 0", "0 1 0")]
    source = tmp_path / ("a.obj" if kind == "obj" else "a.ply")
    properties = ["int x", "int y", "int z", *(f"{kind} {c}" for c in ("red", "green", "blue"))]
    source.write_text(
        "".join(f"v {row}" for row in rows) + "f 1 2 3"
        if kind == "obj"
        else "\ufeffply\nformat ascii 1.0\nelement vertex 3\n"
        + "".join(f"property {each}\n" for each in properties)
        + "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        + "".join(rows)
        + "3 0 1 2",
        encoding="utf-8",
    )
    index = baked(source).parts[0].primitive["attributes"]["COLOR_0"]
    # sRGB's 0.2 is ((0.2 + 0.055) / 1.055)^2.4.
    assert_allclose(Gltf.read(tmp_path / "out.glb").array(index)[0], [1, 0.0331048, 0], atol=1e-6)
    kept = baked(source, ".ply").parts[0].attributes["COLOR_0"][0]
    assert_allclose(kept, np.array(colour.split(), float), rtol=1e-7)


@pytest.mark.parametrize("corners", [5, 9, 60])
def test_concave_faces_keep_their_outline(tmp_path, corners):
    rng = np.random.default_rng(corners)
    angles = 2 * np.pi * np.arange(corners) / corners + rng.uniform(0, 0.6 / corners**0.7, corners)
    outlines = rng.uniform(0.02, 1, (50, corners)) * np.exp(1j * angles) + 3 * np.c_[:50]
    areas = (outlines.conj() * np.roll(outlines, -1, axis=1)).imag.sum(axis=1) / 2
    points = np.c_[outlines.real.ravel(), outlines.imag.ravel(), np.zeros(outlines.size)]
    faces = np.arange(outlines.size).reshape(outlines.shape)
    source = write_obj(tmp_path / "a.obj", points, points[:, :2], points, faces)
    for triangles in (
        read_mesh(source).parts[0].triangles,
        skin.curvature(points, faces).triangles,
    ):
        found = trimesh.triangles.area(points[triangles]).reshape(50, -1).sum(axis=1)
        assert_allclose(found, areas)


def test_a_dart_is_split_at_its_notch():
    dart = [[0, 0, 0], [2, 1, 0], [4, 0, 0], [2, 3, 0]]
    assert skin.curvature(dart, [[0, 1, 2, 3]]).area.sum() == pytest.approx(4)


def mean_curvature(tmp_path, points, faces, normals=None, **options):
    source = tmp_path / "a.ply"
    attributes = {"POSITION": np.asarray(points)} | ({} if normals is None else {"NORMAL": normals})
    source.write_bytes(encode_ply(Scene([Part(attributes, np.asarray(faces))]), {}))
    return bake_curvature(source, tmp_path / "out.glb", **{"units": "mm"} | options).mean


BALL = trimesh.creation.icosphere(3, radius=10)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.9, 1])
@pytest.mark.parametrize("is_open", [False, True])
def test_inward_and_mixed_winding_give_the_outward_result(tmp_path, share, is_open):
    outward = BALL.faces[BALL.triangles_center[:, 2] > (-8 if is_open else -99)]
    is_turned = np.random.default_rng(0).random((len(outward), 1)) < share
    faces = np.where(is_turned, outward[:, ::-1], outward)
    found = mean_curvature(tmp_path, BALL.vertices, faces)
    expected = skin.curvature(BALL.vertices, outward).blurred().mean
    assert_allclose(found, expected, atol=1e-9)
    assert np.median(found) == pytest.approx(0.1)
    assert_array_equal(read_mesh(tmp_path / "out.glb").parts[0].triangles, outward)


def test_a_mirrored_part_is_turned_and_a_cavity_is_not(tmp_path):
    count, lower = len(BALL.vertices), BALL.faces[BALL.triangles_center[:, 2] < 8]
    points = np.r_[3 * BALL.vertices, BALL.vertices * [-1, 1, 1] + 50, BALL.vertices]
    faces = np.r_[BALL.faces, BALL.faces + count, lower[:, ::-1] + 2 * count]
    found = mean_curvature(tmp_path, points, faces).reshape(3, -1)
    assert_allclose(np.median(found, axis=1), [1 / 30, 0.1, 0], atol=1e-6)


def test_a_mesh_that_may_be_inside_out_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"a\.ply: it is open and concave"):
        mean_curvature(tmp_path, POINTS, FACES[:, ::-1])
    assert mean_curvature(tmp_path, POINTS, FACES[:, ::-1], -NORMALS).max() < 0.01
    inwards = BALL.vertices, BALL.faces[:, ::-1], -BALL.vertices
    with pytest.raises(ValueError, match="normals point inwards"):
        mean_curvature(tmp_path, *inwards)
    assert not mean_curvature(tmp_path, *inwards, file_normals=True).any()


def test_a_few_backward_faces_in_an_array_are_turned():
    faces = BALL.faces.copy()
    faces[::7] = faces[::7, ::-1]
    assert_allclose(skin.curvature(BALL.vertices, faces).mean, 0.1, rtol=1e-6)


@pytest.mark.parametrize(
    ("units", "size"), [("dm", 100), ("Metres", 1000), ("2.5 cm", 25), ("0.1", 0.1), (3, 3)]
)
def test_any_unit_or_scale(tmp_path, units, size):
    found = mean_curvature(tmp_path, BALL.vertices / size, BALL.faces, units=units)
    assert_allclose(found, 0.1, rtol=1e-6)


@pytest.mark.parametrize("units", ["parsec", "", "0", "-1", "1e999", "cm2"])
def test_what_is_not_a_length_is_refused(tmp_path, units):
    with pytest.raises(ValueError, match="must be a unit such as"):
        mean_curvature(tmp_path, BALL.vertices, BALL.faces, units=units)


def test_a_preview_of_skin_needs_an_objs_unit(tmp_path):
    with pytest.raises(ValueError, match=r"a\.obj: it does not say its unit"):
        Shape.of(write_obj(tmp_path / "a.obj")).pixels(8, Skin())


def test_strips_restart_and_keep_their_winding(tmp_path):
    (tmp_path / "a.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 6\n"
        + "".join(f"property float {axis}\n" for axis in "xyz")
        + "element tristrips 2\nproperty list int int vertex_indices\nend_header\n"
        + "".join(f"{i % 2} {i // 2} 0\n" for i in range(6))
        + "7 0 1 2 -1 2 1 3\n5 2 3 4 5 5\n"
    )
    triangles = read_mesh(tmp_path / "a.ply").parts[0].triangles
    assert triangles.tolist() == [[0, 1, 2], [2, 1, 3], [2, 3, 4], [3, 5, 4]]


@pytest.mark.parametrize("line", ["v 0 0 0 nan 0 0", "v nan 0 0 1 1 1", "v 0 0 0 1 1 1\nvt nan 0"])
def test_an_error_names_its_file(tmp_path, line):
    corner = "/1" * ("vt" in line)
    (tmp_path / "a.obj").write_text(f"v 1 0 0 1 1 1\nv 0 1 0 1 1 1\n{line}\nf 1 2 3{corner}")
    with pytest.raises(ValueError, match=r"a\.obj: "):
        baked(tmp_path / "a.obj")


def test_instances_of_another_size_get_their_own_curvature(tmp_path):
    nodes = [{"mesh": 0, "scale": [s] * 3, "translation": [99 * s, 0, 0]} for s in (1, 2, -1)]
    scene = baked(write_gltf(tmp_path / "a.gltf", {"POSITION": POINTS, "TEXCOORD_0": UVS}, nodes))
    assert [len(part.matrices) for part in scene.parts] == [2, 1]
    means = [np.median(part.attributes["_CURVATURE"][:, 3]) * 0.25 for part in scene.parts]
    # A byte's step is 0.001.
    assert_allclose(means, [0.05, 0.025], atol=0.001)
