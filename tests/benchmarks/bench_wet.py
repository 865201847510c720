"""Wet albedo and whole texture sets against NumPy."""

import numpy as np

from shadefit import wet
from support.memory_limit import limit_note
from support.numpy_twin import numpy_twin
from support.timing import compare


def coat_row():
    gloss = wet.Coat().gloss
    lanes = np.array(gloss.sample_domain(10**6, seed=0), np.float32)
    twin, arguments = numpy_twin(gloss), (*lanes[:3], lanes[3:6].T.copy(), *lanes[6:])
    return compare(
        "coated gloss, 10⁶ float32", lambda: gloss(*arguments), "NumPy", lambda: twin(*lanes), 10
    )


def rows():
    yield coat_row()
    rng = np.random.default_rng(0)
    albedo, normal = rng.random((2, 2048, 2048, 3), np.float32)
    roughness, wetness, porosity = rng.random((3, 2048, 2048), np.float32)
    p, c = wet.film_constants()

    def numpy_film():
        under = albedo * (1 - (c - 1) * (1 - albedo))
        return (1 - p) * under / (1 - p * under)

    note = limit_note(albedo.size, 1, 1)
    yield compare(
        "film albedo, 2048² RGB", lambda: wet.film_albedo(albedo), "NumPy", numpy_film, 10, note
    )
    porous = numpy_twin(wet._formulas["porous_albedo"])
    yield compare(
        "porous albedo, 2048² RGB",
        lambda: wet.porous_albedo(albedo),
        "NumPy",
        lambda: porous(albedo, 0.235),
        10,
    )
    surface = numpy_twin(wet._water_surface())
    lanes = (
        *np.moveaxis(albedo, -1, 0),
        roughness,
        0.04,
        0.0,
        porosity,
        1.0,
        *np.moveaxis(normal, -1, 0),
    )
    yield compare(
        "wet material, 2048² texture set",
        lambda: wet.wet_surface(albedo, roughness, wetness, porosity=porosity, normal=normal),
        "NumPy",
        lambda: surface(*lanes, wetness, 0.0, 0.0, 0.0, 1.0),
        10,
        limit_note(wetness.size, 9, len(wet._water_surface().tape.outputs)),
    )
