"""The path-traced slab against independent walks, closed forms, and its own invariants."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shadefit
from shadefit import optics, wet
from shadefit.slab import Fibres, Ggx, Lambert, Medium, Stack, Surface
from support.directions import N, direction, random_hemisphere, sphere_rule

WHITE_STACKS = {
    "fibres": [Fibres(2, 0.15, tilt=1.0), Lambert()],
    "rough coat on metal": [Surface(1.5, 0.3), Ggx(alpha=0.4)],
    "smooth coat on a medium": [Surface(1.33), Medium(2, g=0.6, second_g=-0.3, second_share=0.2), Lambert()],
    "fibres on a coat": [Fibres(0.5, 0.4, tilt=0.5), Surface(1.5, 0.2), Lambert()],
    "rough on smooth": [Surface(1.3, 0.4), Medium(0.3), Surface(2.4), Ggx(alpha=0.6)],
    "smooth on rough": [Surface(1.33), Surface(2.2, 0.3), Fibres(0.4, 0.5), Surface(1.1, 0.5), Lambert()],
}  # fmt: skip


def scores(found, expected, error):
    return np.abs(found - expected) / np.maximum(error, 1e-9)


@pytest.mark.parametrize(
    ("fibres", "albedos", "light", "albedo", "brdf"),
    [
        ((1, 0.15, 0), (1, 0), 0, 0.0039, (0.0029, 0.0003, 0.0029)),
        ((1, 0.15, 0), (1, 0), 60, 0.0680, (0.0587, 0.0016, 0.0640)),
        ((1, 0.53, 0), (1, 0), 0, 0.1225, (0.0599, 0.0214, 0.0599)),
        ((0.2, 0.53, 23), (1, 0), 0, 0.0310, (0.0284, 0.0038, 0.0100)),
        ((0.2, 0.53, 23), (0.8, 0.4), -60, 0.4033, (0.1805, 0.1115, 0.1077)),
        ((0.2, 0.53, 23), (0.8, 0.4), 60, 0.3607, (0.1024, 0.1163, 0.1209)),
        ((1, 0.3, 60), (0.8, 0.4), 45, 0.2340, (0.1318, 0.0758, 0.0885)),
    ],
)
def test_fibres_match_an_independent_walk(fibres, albedos, light, albedo, brdf):
    density, alpha, tilt = fibres
    stack = Stack([Fibres(density, alpha, albedos[0], np.radians(tilt)), Lambert(albedos[1])])
    found = stack.walk(direction(light), direction(np.array([-70, 0, 70])), paths=10**6)
    # The tolerances are those of the other walk, which had a million paths.
    assert found.albedo.mean() == pytest.approx(albedo, abs=0.001)
    assert_allclose(found.brdf[:, 0], brdf, atol=0.0005, rtol=0.01)


@pytest.mark.parametrize(
    ("n", "alpha", "reflected", "mean", "trapped"),
    [
        (4 / 3, 0.1, (0.0203, 0.0590, 0.2377), 0.0557, 0.4694),
        (4 / 3, 0.5, (0.0154, 0.0302, 0.0671), 0.0265, 0.4525),
        (1.5, 0.1, (0.0399, 0.0877, 0.2736), 0.0807, 0.5917),
        (1.5, 0.5, (0.0301, 0.0486, 0.0905), 0.0436, 0.5753),
        (1.5, 1, (0.0155, 0.0278, 0.0556), 0.0248, 0.5669),
    ],
)
def test_rough_surfaces_match_an_independent_walk(n, alpha, reflected, mean, trapped):
    lights, top = direction(np.array([0, 60, 80])), Surface(n, alpha)
    bare = Stack([top]).walk(lights, paths=2 * 10**6)
    assert_allclose(bare.albedo[:, 0], reflected, atol=0.001)
    assert_allclose(bare.albedo + bare.transmittance, 1, rtol=1e-12)
    assert Stack([top]).walk(paths=10**7).albedo[0] == pytest.approx(mean, abs=0.001)
    body = 0.6 * (1 - trapped) / (1 - 0.6 * trapped)
    found = Stack([top, Lambert(0.6)]).walk(lights, paths=10**6).albedo[:, 0]
    assert_allclose(found, body + (1 - body) * np.array(reflected), atol=0.0015)


@pytest.mark.parametrize("name", WHITE_STACKS)
def test_a_stack_that_absorbs_nothing_is_white_under_a_sky(name):
    stack, views = Stack(WHITE_STACKS[name]), direction(np.array([0, 45, 75, 88]), 30)
    assert_allclose(stack.walk(views, paths=999).albedo, 1, rtol=1e-12)
    top = WHITE_STACKS[name][0]
    is_smooth = isinstance(top, Surface) and top.alpha == 0
    mirror = optics.fresnel_dielectric(views[:, 2], top.ior) if is_smooth else 0
    found = stack.walk(None, views, paths=300_000)
    error = np.pi * found.brdf_error[:, 0]
    assert scores(np.pi * found.brdf[:, 0], 1 - mirror, error).max() < 4.5 and error.max() < 0.02


@pytest.mark.parametrize("name", WHITE_STACKS)
def test_every_stack_is_reciprocal(name):
    stack = Stack([*WHITE_STACKS[name][:-1], Ggx([0.9, 0.5, 0.1], 0.35)])
    u, v = random_hemisphere(12), random_hemisphere(12, seed=1)
    there, back = stack.walk(u, v, paths=60_000), stack.walk(v, u, paths=60_000, seed=1)
    assert scores(there.brdf, back.brdf, np.hypot(there.brdf_error, back.brdf_error)).max() < 4.5


def test_the_brdf_integrates_to_the_albedo():
    views, shares = sphere_rule(16, lowest_z=0.0)
    stack = Stack([Surface(1.5, 0.5), Medium(0.4, 0.7, 0.3), Ggx(0.6, 0.5)])
    found = stack.walk(direction(40), views, paths=10_000)
    # Five million paths give about 4e-4.
    total = np.sum(found.brdf[..., 0] * shares * views[..., 2])
    assert total == pytest.approx(found.albedo.mean(), abs=0.0015)


def test_a_smooth_absorbing_film_has_its_closed_form():
    u, v, base = random_hemisphere(10), random_hemisphere(10, seed=1), np.array([0.9, 0.5, 0.2])
    found = Stack([Surface(4 / 3), Medium(0.2, 0), Lambert(base)]).walk(u, v)
    exact = wet.film_brdf(u[:, 2:], v[:, 2:], base, 0.2)
    assert scores(found.brdf, exact, found.brdf_error).max() < 4.5
    exact = wet.film_directional_albedo(u[:, 2:], base, 0.2)
    assert scores(found.albedo, exact, found.albedo_error).max() < 4.5


def test_a_ggx_base_starts_from_single_scattering():
    u, v = direction(50), direction(np.array([50, 35, 70, 0]), 180)
    found, single = Stack([Ggx(0.02, 0.1)]).walk(u, v), optics.ggx_brdf(N, u, v, 0.02, 0.1)
    assert np.all(found.brdf > single - 4 * found.brdf_error)
    # A hundredth of the light bounces twice, and it spreads far wider than the highlight.
    assert_allclose(found.brdf[0], single[0], rtol=0.002)


def test_a_thick_medium_has_chandrasekhars_albedo():
    found = Stack([Medium(50, [0.5, 0.9, 0])]).walk(N, paths=2_000_000)
    exact = 1 - np.sqrt([0.5, 0.1, 1]) * [1.2512596, 1.8500985, 1]
    assert scores(found.albedo, exact, found.albedo_error).max() < 4


def test_a_forward_scattering_slab_has_van_de_hulsts_values():
    # Table 35 of Multiple Light Scattering (1980), the usual check of tissue codes.
    found = Stack([Medium(2, 0.9, 0.75)]).walk(N, paths=2_000_000)
    assert scores(found.albedo, 0.09739, found.albedo_error).max() < 4
    assert scores(found.transmittance, 0.66096, found.transmittance_error).max() < 4


DIGEST = """
from shadefit.slab import *
stack = Stack([Fibres(0.4, 0.3, 0.8), Surface(1.5, 0.2), Medium(3, 0.9, 0.5), Ggx(0.5)])
print(stack.walk(None, [0.6, 0, 0.8], paths=20_000, seed=4).brdf.tobytes().hex())
"""


def test_a_seed_gives_one_result_on_any_threads_and_instruction_set():
    variants = [{"SHADEFIT_THREADS": "1"}, {"SHADEFIT_THREADS": "3"}, {"SHADEFIT_ISA": "baseline"}]
    variants += [{"SHADEFIT_ISA": "avx2"}] * (shadefit.instruction_set() == "avx512")
    digests = {
        subprocess.check_output([sys.executable, "-c", DIGEST], env=os.environ | variant)
        for variant in variants
    }
    assert len(digests) == 1


def test_numbers_broadcast_and_the_far_side_is_black():
    stack = Stack([Surface(1.5, [[0], [0.3]]), Lambert([[0.5], [0.2], [0.0]])])
    found = stack.walk(N, N, paths=20_000)
    assert found.brdf.shape == (2, 3, 3) and not found.brdf[0, 2].any() and found.brdf[1, 2].all()
    assert (
        not stack.walk(-N, N, paths=99).albedo.any() and not stack.walk(N, -N, paths=99).brdf.any()
    )
    assert Stack([Lambert()]).walk(np.empty((0, 3))).albedo.shape == (0, 3)


@pytest.mark.parametrize(
    ("layers", "light", "message"),
    [
        ([], N, "number of layers"),
        ([Lambert(), Surface()], N, "must be the last"),
        ([Fibres(np.nan)], N, "density is nan"),
        ([Fibres(extinction="talk")], N, "one of physical, constant"),
        ([Lambert([1, 1])], N, "last axis"),
        ([Lambert()], [0, 0, 2], "light must be a unit vector"),
        ([Surface([1.2, 1.3], [0, 0.1, 0.2])], N, "do not broadcast"),
    ],
)
def test_a_faulty_stack_is_refused_by_name(layers, light, message):
    with pytest.raises(ValueError, match=message):
        Stack(layers).walk(light)
