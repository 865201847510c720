"""Albedo tables against Numba loops over quasi-random samples, at equal error."""

import numba
import numpy as np
from scipy.stats import qmc

from shadefit import lobes, optics
from support.timing import Row, best_time, compare

ERROR = 1e-4


@numba.njit(fastmath=True, inline="always")
def seen(cosine, alpha):
    return np.sqrt(alpha * alpha + (1 - alpha * alpha) * cosine * cosine)


@numba.njit(fastmath=True, inline="always")
def charlie_by_cosine(x, y, z, _share, mu, sine, alpha):
    flat = (x + sine) ** 2 + y * y
    normals = (2 + 1 / alpha) * (flat / (flat + (z + mu) ** 2)) ** (0.5 / alpha)
    return normals / (8 * (z + mu - z * mu))


@numba.njit(fastmath=True, inline="always")
def ggx_by_cosine(x, y, z, _share, mu, sine, roughness):
    alpha, flat, up = roughness * roughness, (x + sine) ** 2 + y * y, (z + mu) ** 2
    normals = (alpha * (flat + up) / (flat + alpha * alpha * up)) ** 2
    return normals / (2 * (z * seen(mu, alpha) + mu * seen(z, alpha)))


@numba.njit(fastmath=True, inline="always")
def ggx_by_visible_normals(x, y, _z, share, mu, sine, roughness):
    alpha = roughness * roughness
    area = seen(mu, alpha)
    height = (1 - share) * (1 + mu / area) - mu / area
    scale = np.sqrt((1 - height * height) / share)
    hx, hy, hz = alpha * (x * scale + alpha * sine / area), alpha * y * scale, height + mu / area
    light = max(2 * (hx * sine + hz * mu) * hz / (hx * hx + hy * hy + hz * hz) - mu, 0.0)
    return light * (mu + area) / (light * area + mu * seen(light, alpha))


def loop_of(weight):
    @numba.njit(fastmath=True, parallel=True)
    def albedos(x, y, z, share, mu, parameter):
        out = np.empty(len(mu))
        for i in numba.prange(len(mu)):
            total, sine = 0.0, np.sqrt(1 - mu[i] ** 2)
            for k in range(len(x)):
                total += weight(x[k], y[k], z[k], share[k], mu[i], sine, parameter[i])
            out[i] = total / len(x)
        return out

    return albedos


def table_row(name, lobe, sampler, weight):
    ((low, high),) = lobe.parameters.values()
    mu, parameter = np.meshgrid((np.arange(64) + 0.5) / 64, np.linspace(low, high, 64))
    # The error estimate is cautious, so a looser tolerance still meets the error.
    exact = lobe.albedo(mu, parameter, tolerance=1e-7)
    for tolerance in 1e-3 / 2 ** np.arange(6):
        if (
            our_error := np.abs(lobe.albedo(mu, parameter, tolerance=tolerance) - exact).max()
        ) < ERROR:
            break
    ours = best_time(lambda: lobe.albedo(mu, parameter, tolerance=tolerance))
    # The loop runs on every 7th row and column, and its time is scaled to the whole table.
    some = mu[::7, ::7].ravel(), parameter[::7, ::7].ravel()
    exact, loop = exact[::7, ::7].ravel(), loop_of(weight)
    for power in range(8, 23):
        share, turn = qmc.Sobol(2, seed=0).random_base2(power).T.copy()
        disc = np.sqrt(share) * np.exp(2j * np.pi * turn)
        samples = disc.real.copy(), disc.imag.copy(), np.sqrt(1 - share), share
        if (error := np.abs(loop(*samples, *some) - exact).max()) < ERROR:
            break
    peer = best_time(lambda: loop(*samples, *some)) * mu.size / len(exact)
    note = f"max error {our_error:.0e} against {error:.0e}"
    return Row(f"64×64 albedo table, {name}", ours, f"Numba, 2^{power} {sampler}", peer, 20, note)


def rows():
    rough = lobes.GGX.within(roughness=(0.2, 1))
    yield table_row("Charlie", lobes.CHARLIE, "cosine samples", charlie_by_cosine)
    yield table_row("GGX from roughness 0.2", rough, "cosine samples", ggx_by_cosine)
    yield table_row("GGX", lobes.GGX, "visible normals", ggx_by_visible_normals)
    mu, roughness = np.random.default_rng(0).uniform(0.01, 1, (2, 4096))
    yield compare(
        "split sum of GGX as any lobe, 4,096 views",
        lambda: lobes.GGX.split_sum(mu, roughness),
        "optics.dfg, which knows GGX",
        lambda: optics.dfg(mu, roughness),
    )
