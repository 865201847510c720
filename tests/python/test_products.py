"""What every topic's products have in common."""

import pickle
import tomllib

import pytest

from shadefit import effects, optics, skin
from shadefit.bake import Recipe, topics
from support.baked import default_headers
from support.data import ROOT

PROFILE = skin.Profile.burley([1.0, 0.4, 0.2])
DROP = effects.Droplet()


@pytest.mark.parametrize(
    ("table", "exact", "point"),
    [
        (optics.dfg_lut, optics.dfg, {"n_dot_v": 0.9, "roughness": 0.2}),
        (
            optics.thin_film_lut,
            lambda **at: optics.thin_film_colour(**at, n_film=1.33, n_base=1.0),
            {"cos_theta": 0.8, "thickness_nm": 300.0},
        ),
        (
            lambda: skin.diffuse_lut(PROFILE),
            lambda **at: skin.diffuse(PROFILE, **at),
            {"n_dot_l": 0.7, "curvature": 0.1},
        ),
        (
            lambda: skin.ambient_lut(PROFILE),
            lambda **at: skin.ambient(PROFILE, **at),
            {"band": 1.0, "curvature": 0.3},
        ),
        (
            lambda: skin.shadow_lut(PROFILE),
            lambda **at: skin.shadow(PROFILE, **at),
            {"shadow": 0.1, "inverse_width": 0.05},
        ),
        (DROP.caustic_lut, DROP.caustic, {"sin_tilt": 0.3, "across": 0.1, "along": -0.2}),
        (
            effects.refraction_cone_lut,
            lambda **at: effects.refraction_cone(**at, ior=1.5),
            {"alpha": 0.4, "share": 0.1},
        ),
    ],
)
def test_a_lut_takes_its_arguments_as_the_exact_function_does(table, exact, point):
    lut = pickle.loads(pickle.dumps(table()))
    assert [parameter.name for parameter in lut.lookup.parameters][1:] == list(point)
    assert lut(*point.values()) == pytest.approx(exact(**point), abs=min(lut.max_error, 0.02))


@pytest.mark.parametrize("topic", topics.NAMES)
def test_a_fit_and_a_lut_of_the_same_inputs_agree_on_their_order(topic):
    for header in default_headers(topic):
        lookups = [[p.name for p in lut.lookup.parameters][1:] for lut in header.luts]
        for inputs in (list(fit.domain) for fit in header.fits):
            assert all(names == inputs for names in lookups if set(names) == set(inputs))


@pytest.mark.parametrize("topic", topics.NAMES)
def test_a_header_points_only_to_functions_that_it_has(topic):
    for products in default_headers(topic):
        header = products._core.header
        names = {formula.name for formula in products.functions()}
        assert {*header.start_with, *header.specialised} <= names


def test_the_committed_recipe_spells_out_the_defaults():
    written = Recipe.parse(tomllib.loads((ROOT / "fits/default.toml").read_text()))
    assert written == Recipe.parse({})
