"""Prints the accuracy figures of docs/lights.md. Every reference here is plain NumPy."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from shadefit import lights
from support import ambient_references as ambient
from support import ltc_rivals as rivals


def ggx_rows():
    mu, roughness = rivals.scored_ggx_views(1000)
    table = lights.shipped_ltc("ggx")
    swapped = lights.published_layout()["ltc_1"]
    inverses = {
        "published, 64 KB": rivals.matrices_in(rivals.published_table(1), mu, roughness),
        "ours, 8 KB": table.inverse(mu, roughness),
        "ours, 80 ops": lights.shipped_ltc("ggx_analytic").inverse(mu, roughness),
        "ours, published layout": rivals.matrices_in(swapped, mu, roughness),
    }
    matrices = list(inverses.values())
    variations = rivals.ggx_variations(matrices, mu, roughness**2, roughness**2, 0 * mu)
    polygons = rivals.polygon_errors(matrices, mu[:400], roughness[:400])
    for name, variation, polygon in zip(inverses, variations, polygons, strict=True):
        print(f"GGX, {name}: {variation.mean():.4f}, {variation.max():.3f}; polygons {polygon:.4f}")

    (fast,) = rivals.polygon_errors(
        matrices[1:2], mu[:400], roughness[:400], light=lights.rectangle_light_fast
    )
    print(f"GGX, 8 KB, with the fast rectangle: polygons {fast:.4f}")

    best = rivals.least_variations(matrices[1], mu, roughness**2, roughness**2, 0 * mu)
    print(f"GGX, best: {best.mean():.4f}, {best.max():.3f}")


def anisotropic_rows():
    views = rivals.scored_anisotropic_views(1000)
    ours = lights.shipped_ltc("anisotropic_ggx").inverse(*views[:3], azimuth=views[3])
    variations = rivals.ggx_variations([rivals.published_anisotropic(*views), ours], *views)
    best = rivals.least_variations(ours, *views)
    for name, variation in zip(("published", "ours", "best"), (*variations, best), strict=True):
        print(f"anisotropic GGX, {name}: {variation.mean():.4f}, {variation.max():.3f}")


def fetch_rows():
    views = ambient.anisotropic_views(600)
    fetches = [ambient.bent_normal_fetch(*views), lights.anisotropic_fetch(*views)]
    theirs, ours = ambient.fetch_errors(fetches, *views)
    print(f"anisotropic fetch: {ours:.3f}, against the bent normal's {theirs:.3f}")


if __name__ == "__main__":
    ggx_rows()
    anisotropic_rows()
    fetch_rows()
