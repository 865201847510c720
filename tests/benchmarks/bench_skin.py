"""Skin LUTs against the usual sampling loop, and curvature against libigl."""

from pathlib import Path

import igl
import numpy as np
from scipy.spatial import KDTree

from shadefit import skin
from shadefit.skin.plot import face_relief
from support.meshes import torus
from support.native import compiled
from support.timing import Row, best_time, compare


def lut_rows():
    loop = compiled(Path(__file__).with_name("skin_loop.cpp")).bake_skin
    texels = np.empty((512, 512, 3), np.float32)
    peer = best_time(lambda: loop(512, np.ctypeslib.as_ctypes(texels)))
    radii = np.linspace(0, 4, 128) ** 2
    values = skin.Profile.dipole("skin2").radial(radii)
    makers = {
        "six Gaussians": skin.Profile.deon_luebke,
        "Burley": lambda: skin.Profile.burley([1.0, 0.4, 0.2]),
        "dipole": lambda: skin.Profile.dipole("skin1"),
        "128-row table": lambda: skin.Profile.tabulated(radii, values),
    }
    for name, make in makers.items():
        ours = best_time(lambda make=make: skin.diffuse_lut(make(), 512).data)
        yield Row(
            f"512×512 skin LUT, {name}", ours, "200-sample C++ loop, six Gaussians", peer, 100
        )
    profile = makers["Burley"]()
    ours = best_time(lambda: skin.shadow_lut(profile, 512).data)
    yield Row("512×512 shadow LUT, Burley", ours, "the same loop", peer, 100)


def curvature_row(around, jitter, target):
    vertices, faces, _, exact = torus(around, around // 2, jitter, seams=False)
    found = {}

    def ours():
        result = skin.curvature(vertices, faces)
        found["ours"] = result.k1, result.k2, result.direction

    def peer():
        found["libigl"] = igl.principal_curvature(vertices, faces, 2)[2:4]

    times = best_time(ours), best_time(peer)
    errors = {
        name: 10 * np.sqrt(np.mean((np.sort(np.c_[k[0], k[1]])[:, ::-1] - exact) ** 2))
        for name, k in found.items()
    }
    note = "RMS error × tube radius: " + ", ".join(f"{k} {e:.2g}" for k, e in errors.items())
    task = f"curvature, {len(faces):,} {'jittered' if jitter else 'regular'} triangles"
    return Row(task, times[0], "libigl, radius 2", times[1], target, note)


def mesh_row():
    """The peer adds up the vertices within four standard deviations of the widest Gaussian."""
    profile, face = skin.Profile.deon_luebke(), skin.curvature(*face_relief(200))
    light, points = np.array([0.8, 0, 0.6]), face.vertices[::10]
    variances, weights = profile.params["variances"], profile.params["weights"]

    def peer():
        pairs = KDTree(points).sparse_distance_matrix(
            KDTree(face.vertices), 11, output_type="ndarray"
        )
        radii = np.linspace(0, 11, 2048)
        table = np.exp(-(radii[:, None] ** 2) / (2 * variances)) / variances @ weights
        near = np.rint(pairs["v"] * (2047 / 11)).astype(int)
        lit = (face.normals @ light).clip(0)[pairs["j"]]
        shares = table.T[:, near] * face.area[pairs["j"]]
        return [np.bincount(pairs["i"], w * lit) / np.bincount(pairs["i"], w) for w in shares]

    def ours():
        return skin.diffuse_on_mesh(profile, face, light, points)

    note = f"RMS difference {np.sqrt(np.mean((ours().T - peer()) ** 2)):.1g}"
    return compare("skin's integral at 4,000 points of a mesh", ours, "SciPy KDTree", peer, 2, note)


def rows():
    yield from lut_rows()
    yield mesh_row()
    for around, target in ((100, None), (1000, 30)):
        for jitter in (0.0, 0.3):
            yield curvature_row(around, jitter, target)
