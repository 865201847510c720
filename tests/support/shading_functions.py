"""Targets for the search's benchmark, in NumPy. `TUNED` were used while setting its parameters."""

import functools

import numpy as np
from scipy import special
from scipy.interpolate import RectBivariateSpline


def fresnel(mu, eta):
    w = np.sqrt(eta**2 - 1 + mu**2 + 0j)
    s, p = (mu - w) / (mu + w), (eta**2 * mu - w) / (eta**2 * mu + w)
    return (np.abs(s) ** 2 + np.abs(p) ** 2) / 2


def beckmann_masking(a):
    return 1 / (1 + (np.exp(-(a**2)) / (a * np.sqrt(np.pi)) - special.erfc(a)) / 2)


def ggx_masking(mu, roughness):
    return 2 * mu / (mu + np.sqrt(roughness**4 + (1 - roughness**4) * mu**2))


def eon_albedo(mu):
    theta = np.arccos(mu)
    sine = np.sin(theta)
    return sine * (theta - sine * mu) + 2 / 3 * (np.tan(theta) * (1 - sine**3) - sine)


def air_mass(mu):
    return 1 / (mu + 0.50572 * (96.07995 - np.degrees(np.arccos(mu))) ** -1.6364)


UNIT = {"x": (0.0, 1.0)}
TUNED = {
    "glass Fresnel": (lambda x: fresnel(x, 1.5), UNIT),
    "Beckmann masking": (beckmann_masking, {"x": (0.01, 4.0)}),
    "slab transmission": (lambda x: 2 * special.expn(3, x), {"x": (0.0, 2.0)}),
    "sRGB encoding": (
        lambda x: np.where(x < 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055),
        UNIT,
    ),
    "arc cosine": (np.arccos, UNIT),
    "GGX masking": (ggx_masking, {"x": (0.02, 1.0), "y": (0.05, 1.0)}),
}
HELD_OUT = {
    "metal Fresnel": (lambda x: fresnel(x, 1.5 + 7j), UNIT),
    "error function": (special.erf, {"x": (0.0, 3.0)}),
    "rough diffuse albedo": (eon_albedo, {"x": (0.01, 1.0)}),
    "Burley profile's share": (
        lambda x: 1 - np.exp(-x) / 4 - 3 * np.exp(-x / 3) / 4,
        {"x": (0.0, 12.0)},
    ),
    "sky transmittance": (lambda x: np.exp(-0.1 * air_mass(x)), UNIT),
    "scaled Bessel I0": (special.i0e, {"x": (0.0, 10.0)}),
    "Fresnel over index": (fresnel, {"x": (0.0, 1.0), "y": (1.2, 2.5)}),
}


def ggx_highlight(n_dot_l, n_dot_v, roughness):
    masking = ggx_masking(n_dot_l, roughness) * ggx_masking(n_dot_v, roughness)
    return masking * (1 - 0.5 * roughness * (1 - n_dot_l * n_dot_v) ** 2)


def fog(distance, height, slope, density):
    return np.exp(-density * distance * np.exp(-height) * special.exprel(-slope * distance))


def film(mu, phase, eta):
    r = fresnel(mu, eta)
    ripple = 4 * r * np.sin(phase * np.sqrt(eta**2 - 1 + mu**2)) ** 2
    return ripple / ((1 - r) ** 2 + ripple)


COSINE = (0.05, 1.0)
#: Held out too, each with its budget of ops.
MANY_INPUTS = {
    "Fresnel over index": (*HELD_OUT["Fresnel over index"], 16),
    "Rice's distribution": (
        lambda x, y: x * special.i0e(x * y) * np.exp(-((x - y) ** 2) / 2),
        {"x": (0.0, 4.0), "y": (0.0, 2.0)},
        16,
    ),
    "conductor Fresnel": (
        lambda x, y, z: fresnel(x, y + 1j * z),
        {"x": (0.0, 1.0), "y": (0.2, 3.0), "z": (1.5, 6.0)},
        24,
    ),
    "masked highlight": (ggx_highlight, {"x": COSINE, "y": COSINE, "z": (0.2, 1.0)}, 24),
    "thin film": (film, {"x": (0.3, 1.0), "y": (0.0, 1.5), "z": (1.2, 1.8)}, 24),
    "height fog": (fog, {"x": (0.0, 3.0), "y": (0.0, 2.0), "z": (-0.5, 1.0), "w": (0.1, 1.0)}, 24),
}


@functools.cache
def _dfg_splines():
    """By visible-normal sampling, apart from the library's own quadrature."""
    side = (np.arange(64) + 0.5) / 64
    xi, turn = (np.arange(4096) + 0.5) / 4096, 2 * np.pi * (np.arange(4096) * 0.6180339887 % 1)
    table = np.empty((2, 64, 64))
    for row, mu in enumerate(side):
        alpha, sine = side[:, None] ** 2, np.sqrt(1 - mu**2)
        length = np.hypot(alpha * sine, mu)
        z = (1 - xi) * (1 + mu / length) - mu / length
        radius = np.sqrt(1 - z**2)
        h = np.array(
            [
                alpha * (radius * np.cos(turn) + alpha * sine / length),
                alpha * radius * np.sin(turn),
                z + mu / length,
            ]
        )
        h /= np.linalg.norm(h, axis=0)
        v_dot_h = h[0] * sine + h[2] * mu
        light = np.maximum(2 * v_dot_h * h[2] - mu, 1e-12)
        seen, lit = (np.sqrt(1 + alpha**2 * (1 / c**2 - 1)) for c in (mu, light))
        weight, edge = (1 + seen) / (seen + lit), (1 - v_dot_h) ** 5
        table[:, row] = (weight * (1 - edge)).mean(1), (weight * edge).mean(1)
    return [RectBivariateSpline(side, side, part) for part in table]


DFG_DOMAIN = {"x": (1 / 128, 127 / 128), "y": (1 / 128, 127 / 128)}


def dfg(x, y):
    return tuple(spline.ev(x, y) for spline in _dfg_splines())
