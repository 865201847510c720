"""BRDFs in plain NumPy, and their albedos by routes that the library does not take."""

import numpy as np
from scipy.stats import qmc


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def view_at(mu, azimuth=0.0):
    sine = np.sqrt(1 - np.square(mu))
    return np.stack(np.broadcast_arrays(sine * np.cos(azimuth), sine * np.sin(azimuth), mu), -1)


def smith_lambda(w, alpha_x, alpha_y):
    slopes = (alpha_x * w[..., 0]) ** 2 + (alpha_y * w[..., 1]) ** 2
    return (np.sqrt(1 + slopes / w[..., 2] ** 2) - 1) / 2


def ggx(light, view, alpha_x, alpha_y):
    h = unit(light + view)
    stretched = (h[..., 0] / alpha_x) ** 2 + (h[..., 1] / alpha_y) ** 2 + h[..., 2] ** 2
    masking = 1 + smith_lambda(light, alpha_x, alpha_y) + smith_lambda(view, alpha_x, alpha_y)
    cosines = 4 * light[..., 2] * view[..., 2]
    return 1 / (np.pi * alpha_x * alpha_y * stretched**2 * masking * cosines)


def ggx_samples(view, alpha_x, alpha_y, power=16, seed=0):
    """Lights from the visible normals (Dupuy and Benyoub 2023), and weights whose sum is the albedo."""
    xi = qmc.Sobol(2, seed=seed).random_base2(power)
    stretch = np.array([alpha_x, alpha_y, 1])
    seen = unit(view * stretch)
    h = unit(
        (view_at((1 - xi[:, 0]) * (1 + seen[2]) - seen[2], 2 * np.pi * xi[:, 1]) + seen) * stretch
    )
    light = 2 * (h @ view)[:, None] * h - view
    light = light[light[:, 2] > 0]
    masked = 1 + smith_lambda(view, alpha_x, alpha_y)
    return light, masked / (masked + smith_lambda(light, alpha_x, alpha_y)) / len(xi)


def sky_grid(rows=400):
    """Directions over the hemisphere and their solid angles, for wide lobes."""
    nodes, weights = np.polynomial.legendre.leggauss(rows)
    turns = 2 * np.pi * (np.arange(2 * rows) + 0.5) / (2 * rows)
    light = view_at((nodes[:, None] + 1) / 2, turns).reshape(-1, 3)
    return light, np.repeat(weights * np.pi / (2 * rows), 2 * rows)
