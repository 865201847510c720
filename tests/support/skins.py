"""Skin's shaders and their rivals, scored against the profile's integral."""

import numpy as np

from shadefit import skin


def points_on(mesh, count, seed=0):
    """Spread evenly over the area. It returns a function that interpolates vertex values there."""
    rng, corners = np.random.default_rng(seed), mesh.vertices[mesh.triangles]
    areas = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1)
    triangles = mesh.triangles[rng.choice(len(areas), count, p=areas / areas.sum())]
    weights = rng.dirichlet([1, 1, 1], count)
    return lambda values: np.einsum("pk,pk...->p...", weights, values[triangles])


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def mesh_errors(profile, mesh, blurs=(1.5,), count=4000):
    """The RMS error in red of each shader, from its packed bytes, under 16 lights from all sides."""
    at, tangents = points_on(mesh, count), mesh.tangents()
    lights = unit(np.random.default_rng(1).normal(size=(16, 3)))
    truth = skin.diffuse_on_mesh(profile, mesh, lights, at(mesh.vertices))[..., 0]
    bitangents = tangents[:, 3:] * np.cross(mesh.normals, tangents[:, :3])
    n_dot_l = (unit(at(mesh.normals)) @ lights.T).clip(-1, 1)
    # The made-up tangents jump between vertices, so each vertex shades in its own frame.
    along = [(axis @ lights.T).clip(-1, 1) for axis in (tangents[:, :3], bitangents)]
    shaded, table = {"zero": n_dot_l.clip(0)}, skin.diffuse_lut(profile)
    for blur in blurs:
        vertex = skin.unpack_curvature(mesh.blurred(blur).packed(tangents)[:, None] / 255)
        curvatures = {
            "mean": vertex.mean,
            "directional": skin.directional_curvature(vertex.tensor, *along),
            "slope": skin.slope_curvature(vertex.tensor, *along),
        }
        shaded |= {
            (k, blur): table(n_dot_l, at(v).clip(0, 1))[..., 0] for k, v in curvatures.items()
        }
    unorm = mesh.packed_scattering(profile, tangents)[:, :3] / 255
    shift = at(
        (unorm[:, :1] - 128 / 255) * tangents[:, :3] + (unorm[:, 1:2] - 128 / 255) * bitangents
    )
    unorm = np.c_[
        np.linalg.norm(shift, axis=1) + 128 / 255, np.full(count, 128 / 255), at(unorm[:, 2])
    ]
    towards = (unit(shift + 1e-12) @ lights.T).clip(-1, 1)
    fit = skin.fit_scattered_light(profile)
    shaded["scattered"] = fit(unorm.clip(0, 1)[:, None], n_dot_l, towards, 0)[..., 0]
    return {name: np.sqrt(np.mean((values - truth) ** 2)) for name, values in shaded.items()}


def edge_error(profile, offsets, weights, pixel):
    """The RMS error of the light within 8 mm of a hard shadow's edge, as bilinear taps see it."""
    x = np.linspace(0, 8, 801)
    # Cells gather at 0, where a profile may be infinite.
    edges = 30 * np.linspace(-1, 1, 4001) ** 3
    cells = (edges[1:] + edges[:-1]) / 2
    exact = _lit(cells, x, pixel) @ (profile.linear(cells) * np.diff(edges)[:, None])
    if weights is None:
        weights = np.linalg.lstsq(_lit(offsets, np.r_[x, -x], pixel), np.r_[exact, 1 - exact])[0]
    return np.sqrt(np.mean((_lit(offsets, x, pixel) @ weights - exact) ** 2))


def _lit(offsets, x, pixel):
    return ((offsets - x[:, None]) / pixel + 0.5).clip(0, 1)


def jimenez_kernel(profile, taps, reach):
    """Offsets that grow as squares, each with the profile's value times its cell's width."""
    steps = np.linspace(-1, 1, taps)
    offsets = reach * steps * np.abs(steps)
    weights = profile.linear(np.abs(offsets).clip(1e-3)) * np.gradient(offsets)[:, None]
    weights[[0, -1]] /= 2
    return offsets, weights / weights.sum(axis=0)
