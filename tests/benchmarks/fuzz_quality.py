"""Prints the table of errors in docs/fuzz.md. It takes a minute or two."""

import itertools
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from shadefit import fuzz
from support import sheen
from support.data import real_data
from support.directions import N, sphere_rule

U, V = sheen.random_pairs(400)


def zeltner(table, column):
    """The white sheen times the light's cosine, and its albedo, at one of the table's roughnesses."""
    a, b, albedo = (np.interp(V[:, 2], np.linspace(0, 1, 32), x) for x in table[:, column].T)
    ahead = V[:, :2] / np.linalg.norm(V[:, :2], axis=1, keepdims=True)
    x, y = np.vecdot(U[:, :2], ahead), U[:, 1] * ahead[:, 0] - U[:, 0] * ahead[:, 1]
    length2 = (a * x + b * U[:, 2]) ** 2 + (a * y) ** 2 + U[:, 2] ** 2
    return albedo * U[:, 2] * a * a / (np.pi * length2**2), albedo


def charlie(roughness):
    """The same for glTF's sheen."""
    lights, shares = sphere_rule(32, lowest_z=0.0)
    lights, shares = lights.reshape(-1, 1, 3), np.repeat(shares, lights.shape[1])

    def lobe(u):
        return fuzz.charlie_sheen(u[..., 2], V[:, 2], np.vecdot(u, V), roughness) * u[..., 2]

    return lobe(U), np.minimum(shares @ lobe(lights), 1)


def best_sheen(lobes, walk):
    """Each channel gets the roughness, weight, colour and base colour that suit it best."""
    errors = []
    for (lobe, albedo), weight in itertools.product(lobes, np.linspace(0, 1, 6)):
        terms = np.c_[lobe, U[:, 2] * (1 - weight * albedo)]
        colours = [nnls(terms, truth)[0] for truth in (walk.brdf * U[:, 2:]).T]
        errors.append(sheen.relative_rms(terms @ np.transpose(colours), walk, U))
    return np.min(errors, axis=0)


def errors_of(material, albedo, base, rivals):
    walk = sheen.traced(material, U, V, albedo, base, paths=4096)
    t, alpha = sheen.axis_and_alpha(material)
    talk = fuzz.direct_light(N, t, U, V, albedo, material.density, alpha)
    models = {
        "a material": sheen.radiance(material, U, V, albedo, base),
        "per pixel": sheen.per_pixel_radiance(material, U, V, albedo, base),
        "the talk": sheen.over_lambert(talk, U, base),
    }
    errors = {name: sheen.relative_rms(values, walk, U) for name, values in models.items()}
    return errors | {name: best_sheen(lobes, walk) for name, lobes in rivals.items()}


def main():
    table = np.load(real_data("ltc/sheen_ltc.npy"))
    rivals = {
        "Zeltner": [zeltner(table, column) for column in range(3, 32)],
        "Charlie": [charlie(roughness) for roughness in np.linspace(0.1, 1, 19)],
    }
    cases = list(sheen.random_materials(60, seed=11))
    rows = [errors_of(*case, rivals) for case in cases]
    own = errors_of(fuzz.Material("m", 1.0, 0.2), np.ones(3), np.zeros(3), rivals)
    print("| model | mean | median | worst | white on black: mean | worst | Zeltner's own slab |")
    for name in own:
        errors = np.array([row[name] for row in rows])
        coloured, white = errors[:, 1:], errors[:, 0]
        cells = (
            coloured.mean(),
            np.median(coloured),
            coloured.max(),
            white.mean(),
            white.max(),
            own[name][0],
        )
        print(f"| {name} |", " | ".join(f"{cell:.2g}" for cell in cells), "|")
    ops = np.array([material.direct_light.cost.ops for material, *_ in cases])
    print(f"ops: {np.sort(ops).tolist()}")
    for model in (sheen.radiance, sheen.per_pixel_radiance):
        worst = [np.abs(sheen.furnace(material, model, 48) - 1).max() for material, *_ in cases]
        print(f"furnace of {model.__name__}: median {np.median(worst):.2g}, worst {max(worst):.2g}")


if __name__ == "__main__":
    main()
