"""The integral over a mesh, the screen-space kernel, transmittance, and media from colours."""

import pickle

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from shadefit import skin, slab
from shadefit.cli import main
from shadefit.io.meshes import read_mesh
from shadefit.skin.plot import face_relief
from support.directions import N, direction
from support.meshes import grid_triangles
from support.skins import edge_error, jimenez_kernel, mesh_errors

HUMAN = skin.Profile.deon_luebke()
BURLEY = skin.Profile.burley([1.0, 0.4, 0.2])


@pytest.mark.parametrize("profile", [HUMAN, BURLEY], ids=repr)
def test_the_integral_over_a_tube_is_the_cylinders(profile):
    turn, along = np.meshgrid(
        np.linspace(0, 2 * np.pi, 129), np.linspace(-40, 40, 11), indexing="ij"
    )
    vertices = np.stack([3 * np.cos(turn), 3 * np.sin(turn), along], axis=-1)
    normals = vertices.reshape(-1, 3) * (1, 1, 0)
    tube = skin.curvature(vertices.reshape(-1, 3), grid_triangles(129, 11), normals)
    found = skin.diffuse_on_mesh(profile, tube, [1, 0, 0], vertices[:, 5])
    assert_allclose(found, skin.diffuse(profile, np.cos(turn[:, 5]), 1 / 3), atol=0.0015)


def test_the_integral_over_a_face_is_the_plain_sum():
    profile, face = (
        skin.Profile.gaussians([1.0, 6.0], [0.6, 0.4]),
        skin.curvature(*face_relief(300)),
    )
    points, lights = face.vertices[::911], direction([30, 70, 100], [0, 100, 200])
    weights = (
        face.area * profile.radial(np.linalg.norm(points[:, None] - face.vertices, axis=2))[..., 0]
    )
    plain = weights @ (face.normals @ lights.T).clip(0) / weights.sum(axis=1, keepdims=True)
    assert_allclose(skin.diffuse_on_mesh(profile, face, lights, points)[..., 0], plain, atol=0.003)


def test_scattered_light_has_under_half_the_error_of_mean_curvature():
    errors = mesh_errors(HUMAN, skin.curvature(*face_relief(100)), count=1500)
    assert errors["scattered"] < errors["mean", 1.5] / 2
    assert errors["mean", 1.5] < errors["zero"]


def test_a_plane_with_a_stray_vertex_is_lambert():
    vertices = np.r_[np.insert(np.indices((5, 5)).reshape(2, -1).T, 2, 0, axis=1), [[99, 0, 0]]]
    plane, cosines = skin.curvature(vertices, grid_triangles(5, 5)), np.linspace(-1, 1, 9)
    unorm = plane.packed_scattering(HUMAN, plane.tangents())[:, None, :3] / 255
    lit = skin.fit_scattered_light(HUMAN)(unorm, cosines, np.sqrt(1 - cosines**2), 0)
    assert_allclose(lit, np.broadcast_to(cosines.clip(0)[:, None], lit.shape), atol=1e-4)
    with pytest.raises(ValueError, match="not on the mesh"):
        skin.diffuse_on_mesh(HUMAN, plane, N)


@pytest.mark.parametrize("output", ["ball.glb", "ball.ply"])
def test_the_command_writes_a_spheres_zonal_factor(tmp_path, output):
    trimesh.creation.icosphere(4, radius=5).export(tmp_path / "in.obj")
    options = ["--units", "mm", "--scattering", "human", "-o", str(tmp_path / output)]
    assert main(["curvature", str(tmp_path / "in.obj"), *options]) == 0
    packed = read_mesh(tmp_path / output).parts[0].attributes["_SCATTERING"]
    codes = packed if packed.dtype == np.uint8 else np.rint(255 * packed)
    spread = np.sqrt(2 - 2 * skin.ambient(HUMAN, 1, 0.2)[0]) / 1.5
    assert_allclose(codes, np.tile([128, 128, 255 * spread, 51], (len(codes), 1)), atol=1.5)


@pytest.mark.parametrize("profile", [HUMAN, BURLEY], ids=repr)
def test_eleven_taps_match_jimenezs_seventeen(profile):
    kernel = skin.separable_kernel(profile, 11)
    rivals = (jimenez_kernel(profile, 17, reach) for reach in (2, 3, 4, 5, 6, 8))
    best = min(edge_error(profile, *rival, kernel.pixel) for rival in rivals)
    assert edge_error(profile, kernel.offsets, kernel.weights, kernel.pixel) <= best


@pytest.mark.parametrize("taps", [3, 4, 11, 32])
def test_a_kernel_keeps_energy_and_its_shader_applies_it(taps):
    kernel = pickle.loads(pickle.dumps(skin.separable_kernel(HUMAN, taps)))
    assert_array_equal(kernel.offsets, -kernel.offsets[::-1])
    assert kernel.weights.shape == (taps, 3) and kernel.weights.min() >= 0
    assert_allclose(kernel.weights.sum(axis=0), 1)
    x = (np.arange(200) - 99.5) * kernel.pixel
    image = np.zeros((1, 200, 4), np.float32)
    image[0, :100, :3] = 1
    uv, step = np.c_[(np.arange(200) + 0.5) / 200, np.full(200, 0.5)], [1 / (200 * kernel.pixel), 0]
    expected = ((kernel.offsets - x[:, None]) / kernel.pixel + 0.5).clip(0, 1) @ kernel.weights
    assert_allclose(kernel.formula(image, uv, step)[:, :3], expected, atol=1e-5)
    # A surface that lies far behind gets none of the light.
    image[0, 100:, 3] = 1e6
    assert_allclose(kernel.formula(image, uv, step)[:, :3], image[0, :, :3], atol=1e-4)


def test_transmittance_is_jimenezs_sum_of_gaussians():
    thickness = np.linspace(0, 12, 500)
    exact = (
        np.exp(-(thickness[:, None] ** 2) / (2 * HUMAN.params["variances"]))
        @ HUMAN.params["weights"]
    )
    assert_allclose(skin.transmittance(HUMAN, thickness), exact, atol=1e-6)
    for profile in (HUMAN, BURLEY, skin.Profile.dipole("skin1")):
        fit = pickle.loads(pickle.dumps(skin.fit_transmittance(profile)))
        assert_allclose(fit(thickness), skin.transmittance(profile, thickness), atol=0.01)


@pytest.mark.parametrize("ior", [1.0, 1.4, 1.9])
def test_a_medium_has_the_colour_that_was_asked_for(ior):
    colour = np.array([0.03, 0.45, 0.8])
    for albedo in (skin.medium_albedo(colour, ior), skin.exact_medium_albedo(colour, ior)):
        found = slab.Stack([slab.Surface(ior), slab.Medium(1000, albedo)]).walk(N, paths=60_000)
        mirrored = ((ior - 1) / (ior + 1)) ** 2
        assert_allclose((found.albedo - mirrored) / (1 - mirrored), colour, atol=0.006)


def test_a_traced_profile_scales_with_its_path_and_has_diffusions_tail():
    profile = skin.Profile.traced(0.6, [1.0, 0.25], ior=1.0)
    r = np.array([0.1, 1, 4, 10])
    assert_allclose(profile.encircled(r)[:, 0], profile.encircled(r / 4)[:, 1], atol=0.002)
    # Christensen and Burley fitted their profile to this same walk, to about 5%.
    burley = skin.Profile.burley_from_albedo(0.6, 1.0)
    assert_allclose(profile.encircled(r)[:, :1], burley.encircled(r), atol=0.03)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: skin.separable_kernel(HUMAN, 2), "taps is 2"),
        (lambda: skin.separable_kernel(HUMAN, 11, 0.0), "pixel is 0"),
        (lambda: skin.Profile.traced([0.5, 0.5], [1, 1, 1]), "2 colours"),
        (lambda: skin.Profile.traced(1.5, 1), "colour is 1.5"),
        (lambda: skin.medium_albedo(0.5, 3), "ior"),
        (lambda: skin.transmittance(HUMAN, -1), "thickness"),
    ],
)
def test_faults_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
