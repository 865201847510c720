"""Prints the tables of errors in docs/skin.md."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from shadefit import skin
from shadefit.io.meshes import read_mesh
from shadefit.skin.plot import face_relief
from support.data import real_data
from support.skins import edge_error, jimenez_kernel, mesh_errors

PROFILES = {
    "six Gaussians": skin.Profile.deon_luebke(),
    "Burley": skin.Profile.burley([1.0, 0.4, 0.2]),
}


def meshes():
    (head,) = read_mesh(real_data("meshes/lps_head.obj")).parts
    yield "face", skin.curvature(*face_relief(200))
    yield "head", skin.curvature(head.attributes["POSITION"], head.triangles)


def print_media():
    """The colour that each albedo gives back, by inverting the exact half-space."""
    colours = np.linspace(0.01, 0.99, 197)
    s = 4.09712 + 4.20863 * colours - np.sqrt(9.59217 + 41.6808 * colours + 17.7126 * colours**2)
    fine = np.linspace(0, 1, 2001)
    exact = skin.exact_medium_albedo(fine)
    for name, albedo in {"ours": skin.medium_albedo(colours), "van de Hulst": 1 - s * s}.items():
        print(f"{name}: {np.abs(np.interp(albedo, exact, fine) - colours).max():.2g}")


def main():
    print_media()
    for name, profile in PROFILES.items():
        for shape, mesh in meshes():
            errors = mesh_errors(profile, mesh, blurs=(0, 1.5, 2.7), count=8000)
            print(name, shape, {key: round(float(error), 4) for key, error in errors.items()})
    print("| profile | pixel | ours, 11 | Jimenez, 17 | its places, best weights | ours, 17 |")
    for name, profile in PROFILES.items():
        for pixel in (0.1, 0.17, 0.5):
            ours = [skin.separable_kernel(profile, taps, pixel) for taps in (11, 17)]
            few, many = (edge_error(profile, k.offsets, k.weights, pixel) for k in ours)
            rivals = [jimenez_kernel(profile, 17, reach) for reach in np.arange(2, 10.1, 0.5)]
            theirs = min(edge_error(profile, *rival, pixel) for rival in rivals)
            refitted = min(edge_error(profile, offsets, None, pixel) for offsets, _ in rivals)
            print(f"| {name} | {pixel} | {few:.2g} | {theirs:.2g} | {refitted:.2g} | {many:.2g} |")


if __name__ == "__main__":
    main()
