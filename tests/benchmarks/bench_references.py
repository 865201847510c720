"""Ground truth and map tools that are not formulas, against NumPy and SciPy."""

import numpy as np
from bench_optics import numpy_film, numpy_fresnel
from scipy import ndimage, special

from shadefit import effects, optics, skin, wet
from shadefit.optics.spectra import colour_weights
from support.timing import Row, best_time

RNG = np.random.default_rng(1)
GAUSS_LEGENDRE = np.polynomial.legendre.leggauss(64)


def checked_row(task, ours, peer_name, peer, tolerance=1e-9):
    np.testing.assert_allclose(ours(), peer(), rtol=tolerance, atol=tolerance)
    return Row(task, best_time(ours, 0.2), peer_name, best_time(peer, 0.2), 2)


def numpy_mean_fresnel(n):
    n2 = n * n
    return (
        (3 * n2 + 2 * n + 1) / (3 * (n + 1) ** 2)
        - 2 * n2 * n * (n2 + 2 * n - 1) / ((n2 + 1) ** 2 * (n2 - 1))
        + n2 * (n2 + 1) / (n2 - 1) ** 2 * np.log(n)
        - n2 * (n2 - 1) ** 2 / (n2 + 1) ** 3 * np.log(n * (n + 1) / (n - 1))
    )


def numpy_h(cosine, omega):
    """By its integral over an angle."""
    nodes, weights = GAUSS_LEGENDRE
    angle = np.pi / 4 * (nodes + 1)
    below = np.cos(angle) ** 2 + (cosine[:, None] * np.sin(angle)) ** 2
    return np.exp(
        -cosine / 4 * (np.log1p(-omega[:, None] * angle / np.tan(angle)) / below @ weights)
    )


def closed_form_rows(count):
    x, d = RNG.uniform(0.05, 1, count), np.array([[1.0], [0.4], [0.2]])
    n, profile = 1 + x, skin.Profile.burley(d.ravel())
    cases = {
        "mean Fresnel": (lambda: optics.mean_fresnel(n), lambda: numpy_mean_fresnel(n)),
        "Beckmann masking": (
            lambda: optics.beckmann_g1(x),
            lambda: 2 * x / (x * (1 + special.erf(x)) + np.exp(-x * x) / np.sqrt(np.pi)),
        ),
        "Burley's radial profile, RGB": (
            lambda: profile.radial(x),
            lambda: ((np.exp(-x / d) + np.exp(-x / (3 * d))) / (8 * np.pi * d * x)).T,
        ),
        "Burley's linear profile, RGB": (
            lambda: profile.linear(x),
            lambda: ((special.k0(x / d) + special.k0(x / (3 * d))) / (4 * np.pi * d)).T,
        ),
    }
    for name, (ours, peer) in cases.items():
        yield checked_row(f"{name}, {count:,} values", ours, "NumPy and SciPy", peer)


def integral_rows(count):
    a, b = RNG.uniform(0.1, 0.95, (2, count))
    wavelengths, weights = optics.WAVELENGTHS_NM, colour_weights()
    metal = optics.Material("metal", 1.5 - wavelengths / 600, wavelengths / 200)
    cases = {
        "thin-film colour": (
            lambda: optics.thin_film_colour(a, 900 * b, 1.33, 1.5),
            lambda: numpy_film(a[:, None], 900 * b[:, None], wavelengths, 1.33, 1.5) @ weights,
        ),
        "a metal's spectral Fresnel": (
            lambda: metal.fresnel(a),
            lambda: numpy_fresnel(a[:, None], metal.n, metal.kappa) @ weights,
        ),
        "Chandrasekhar's H": (lambda: wet.chandrasekhar_h(a, b), lambda: numpy_h(a, b)),
    }
    for name, (ours, peer) in cases.items():
        yield checked_row(f"{name}, {count:,} values", ours, "NumPy", peer, 1e-6)


def numpy_occlusion(heights, texel_size, texels):
    """Along the four axes, at every texel."""
    total = np.zeros_like(heights)
    for axis, sign in ((0, 1), (0, -1), (1, 1), (1, -1)):
        slope = np.zeros_like(heights)
        for step in range(1, texels + 1):
            rise = np.roll(heights, sign * step, axis) - heights
            np.maximum(slope, rise / (step * texel_size), out=slope)
        total += 0.25 / (1 + slope * slope)
    return total


def map_rows(side):
    heights = effects.noise_texture(side, seed=3)[..., 0].copy()
    is_wet = heights > 0.45
    yield checked_row(
        f"ambient occlusion, {side}²",
        lambda: effects.ambient_occlusion(heights, 1 / 256, 4 / 256, directions=4),
        "NumPy",
        lambda: numpy_occlusion(heights, 1 / 256, 4),
        1e-5,
    )
    yield Row(
        f"drying times, {side}²",
        best_time(lambda: wet.drying_times(is_wet, 1, 0.1), 0.2),
        "SciPy's distance transform",
        best_time(lambda: ndimage.distance_transform_edt(is_wet), 0.2),
        2,
    )
    lattices = [RNG.random((cells, cells), np.float32) for cells in (8, 16, 32)]
    yield Row(
        f"noise texture, {side}²",
        best_time(lambda: effects.noise_texture(side), 0.2),
        "SciPy's zoom, one channel of four",
        best_time(lambda: sum(ndimage.zoom(v, side / len(v), order=1) for v in lattices), 0.2),
        2,
    )


def rows():
    for part, sizes in (
        (closed_form_rows, (1000, 10**6)),
        (integral_rows, (100, 10**4)),
        (map_rows, (200, 3000)),
    ):
        for size in sizes:
            yield from part(size)
