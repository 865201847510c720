"""The published LTC tables, and the scores of the specification in NumPy."""

import numpy as np
from scipy.interpolate import RegularGridInterpolator
from scipy.optimize import minimize

from shadefit import lights
from shadefit.io.lut_files import encode_for

from .baked import default_headers
from .data import real_data
from .lobe_references import ggx, ggx_samples, unit, view_at


def filtered(table, *coordinates):
    axes = [np.linspace(0, 1, side) for side in table.shape[: len(coordinates)]]
    points = np.stack(np.broadcast_arrays(*coordinates), axis=-1).clip(0, 1)
    return RegularGridInterpolator(axes, table.astype(float))(points)


def baked_table(name, suffix):
    """The file of one of our tables, from the default bake."""
    (header,) = default_headers("lights")
    return encode_for(f"a.{suffix}", next(table for table in header.tables if table.name == name))


def published_table(number):
    content = real_data(f"ltc/ggx_ltc_{number}.dds").read_bytes()
    return np.frombuffer(content, np.float16, offset=128).reshape(64, 64, 4)


def matrices_in(table, mu, roughness):
    """From a table in the published layout."""
    r, g, b, a = filtered(table, np.sqrt(1 - mu), roughness).T
    return np.stack([r, 0 * r, b, 0 * r, 1 + 0 * r, 0 * r, g, 0 * r, a], axis=-1).reshape(-1, 3, 3)


def published_anisotropic(mu, alpha_x, alpha_y, azimuth):
    """For alpha_y <= alpha_x and an azimuth in the first quadrant."""
    table = np.load(real_data("ltc/anisotropic_ltc.npy")).reshape(8, 8, 8, 8, 3, 3)
    angles = np.array([np.arccos(mu), azimuth]) / (np.pi / 2)
    return np.linalg.inv(filtered(table, alpha_x, alpha_y / alpha_x, *angles))


def published_sheen(mu, roughness):
    """The matrices and the albedos."""
    a, b, albedo = filtered(np.load(real_data("ltc/sheen_ltc.npy")), mu, roughness).T
    zero = 0 * a
    return np.stack([a, zero, b, zero, a, zero, zero, zero, 1 + zero], -1).reshape(-1, 3, 3), albedo


def scored_ggx_views(count, seed=0):
    root, roughness = np.random.default_rng(seed).uniform([[0], [0.1]], [[0.97], [1]], (2, count))
    return 1 - root**2, roughness


def scored_anisotropic_views(count, seed=0):
    ends = [[0], [0.2], [0.15], [0]], [[0.97], [1], [1], [np.pi / 2]]
    root, roughness, ratio, azimuth = np.random.default_rng(seed).uniform(*ends, (4, count))
    return 1 - root**2, roughness**2, roughness**2 * ratio, azimuth


def ltc_density(inverse, light):
    o = light @ inverse.T
    return o[:, 2].clip(0) * abs(np.linalg.det(inverse)) / (np.pi * np.vecdot(o, o) ** 2)


def ggx_variations(inverses, mu, alpha_x, alpha_y, azimuth, power=11):
    """For each set of matrices, the total variation at each view."""
    rows = []
    for i, view in enumerate(view_at(mu, azimuth)):
        light, weights = ggx_samples(view, alpha_x[i], alpha_y[i], power)
        density = ggx(light, view, alpha_x[i], alpha_y[i]) * light[:, 2] / weights.sum()
        lacks = [(1 - ltc_density(each[i], light) / density).clip(0) for each in inverses]
        rows.append(np.array(lacks) @ weights / weights.sum())
    return np.transpose(rows)


def _rounded_variation(change, points, ratios, weights, rounding):
    """The total variation once I + change follows a matrix, and its gradient."""
    matrix = np.eye(3) + change.reshape(3, 3)
    o = points @ matrix.T
    size2 = np.vecdot(o, o)
    per_height = abs(np.linalg.det(matrix)) * ratios / size2**2 * (o[:, 2] > 0)
    lack = 1 - per_height * o[:, 2]
    size = np.hypot(lack, rounding)
    pull = -weights * (1 + lack / size) / 2 * per_height
    by_o = pull[:, None] * ([0, 0, 1] - 4 * o * (o[:, 2] / size2)[:, None])
    gradient = by_o.T @ points + pull @ o[:, 2] * np.linalg.inv(matrix).T
    return weights @ (lack + size) / 2, gradient.ravel()


def least_variations(starts, mu, alpha_x, alpha_y, azimuth, power=11):
    """At each view, the total variation of a matrix that is fitted to that view alone."""
    least = []
    for i, view in enumerate(view_at(mu, azimuth)):
        light, weights = ggx_samples(view, alpha_x[i], alpha_y[i], power)
        density = ggx(light, view, alpha_x[i], alpha_y[i]) * light[:, 2] / weights.sum()
        ratios = abs(np.linalg.det(starts[i])) / (np.pi * density)
        change, data = np.zeros(9), (light @ starts[i].T, ratios, weights / weights.sum())
        for rounding in (0.05, 0.005):
            change = minimize(
                _rounded_variation, change, (*data, rounding), jac=True, options={"maxiter": 60}
            ).x
        least.append(_rounded_variation(change, *data, 1e-9)[0])
    return np.array(least)


def rectangles_on(light, random):
    """Rectangles centred on these directions, facing the origin, with random sizes and turns."""
    x = unit(np.cross(light, random.normal(size=light.shape)))
    sizes = np.exp(random.uniform(np.log(0.05), 0, (2, len(light), 1)))
    return light, x * sizes[0], np.cross(x, light) * sizes[1]


def covered(light, centre, half_x, half_y, is_disc=False):
    """Which directions (rows) meet which shapes (columns)."""
    local = np.einsum("sij,lj->ils", np.linalg.inv(np.stack([half_x, half_y, centre], -1)), light)
    reach = np.hypot(*local[:2]) if is_disc else np.abs(local[:2]).max(axis=0)
    return reach < local[2]


def rectangle_share(inverse, *shape, light=lights.rectangle_light):
    lobe = dict(zip("xyz", inverse, strict=True)) | {"magnitude": 1, "fresnel": 0}
    return light(lobe, (0, 0, 1), *shape, 1)


def polygon_errors(inverses, mu, roughness, seed=0, **options):
    """For each set of matrices, with the header's own rectangle."""
    random, misses, total = np.random.default_rng(seed), np.zeros(len(inverses)), 0
    for i, view in enumerate(view_at(mu)):
        light, weights = ggx_samples(view, roughness[i] ** 2, roughness[i] ** 2, 13)
        shapes = rectangles_on(random.choice(light, 8, p=weights / weights.sum()), random)
        exact = weights @ covered(light, *shapes)
        found = [weights.sum() * rectangle_share(each[i], *shapes, **options) for each in inverses]
        misses, total = misses + np.abs(found - exact).sum(axis=1), total + exact.sum()
    return misses / total
