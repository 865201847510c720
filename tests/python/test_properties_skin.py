"""Invariants of skin on seeded random profiles and meshes."""

import numpy as np
import pytest

from shadefit import skin
from support.draws import Draws, ordered, same
from support.meshes import torus

#: Of the integrals, as the manual states it.
ACCURACY = 1e-7
KINDS = ("gaussians", "burley", "dipole", "tabulated")


def random_profile(kind, seed, scale=1.0):
    """Three channels that fall with the radius, with every length times `scale`."""
    draw = Draws(3, seed)
    lengths, weights = scale * draw.decades(0.01, 20), draw.between(lanes=[3])
    if kind == "gaussians":
        return skin.Profile.gaussians(lengths**2, weights)
    if kind == "burley":
        return skin.Profile.burley(lengths)
    if kind == "dipole":
        return skin.Profile.dipole(1 / lengths, draw.decades(1e-4, 10) / lengths)
    return skin.Profile.tabulated(np.sort(lengths), np.sort(weights, axis=0)[::-1])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS)
def test_scattering_moves_light_and_keeps_it(kind, seed):
    profile, curvature = random_profile(kind, seed), Draws(6, seed).decades(1e-4, 10)
    mu = np.linspace(-1, 1, 41)[:, None]
    light = skin.diffuse(profile, mu, curvature)
    ordered(0, *light, 1, slack=ACCURACY)
    same(light - light[::-1], mu[..., None] * (light[-1] - light[0]), ACCURACY)
    # Nodes gather at the terminator, where a nearly flat surface has its kink.
    nodes, weights = np.polynomial.legendre.leggauss(200)
    away = np.sin(np.pi / 4 * (nodes + 1))[:, None]
    both = skin.diffuse(profile, away, curvature) + skin.diffuse(profile, -away, curvature)
    same(np.tensordot(weights, both, 1) / 4, 1 / np.pi, ACCURACY)
    same(skin.ambient(profile, 0, curvature), 1)
    ordered(-1, skin.ambient(profile, [[1], [2]], curvature), 1)


@pytest.mark.parametrize("kind", KINDS)
def test_light_does_not_depend_on_the_unit_of_length(kind):
    draw = Draws(20)
    mu, per_length, lit = draw.with_ends(-1), draw.decades(1e-3, 3), draw.with_ends()
    for scale in (1e-3, 254.0):
        profile, scaled = random_profile(kind, 7), random_profile(kind, 7, scale)
        for light, x in ((skin.diffuse, mu), (skin.ambient, 2), (skin.shadow, lit)):
            same(light(scaled, x, per_length / scale), light(profile, x, per_length), ACCURACY)


@pytest.mark.parametrize("filter", ["smoothstep", "box"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_shadows_edge_is_odd_about_its_middle(kind, filter):
    lit, inverse_width = np.linspace(0, 1, 21)[:, None], Draws(8).decades(1e-3, 2)
    for fade in (0, 0.04):
        light = skin.shadow(random_profile(kind, 1), lit, inverse_width, 4.0, filter, fade)
        same(light + light[::-1], 1, ACCURACY)
        ordered(0, *light, 1, slack=ACCURACY)


@pytest.mark.parametrize("seed", range(3))
def test_curvature_belongs_to_the_shape_alone(seed):
    vertices, faces, _, _ = torus(24, 12, jitter=0.3)
    draw = Draws(1, seed)
    turn, scale, shift = draw.rotation(), draw.decades(1e-3, 1e3), draw.between(-99, 99, [3])
    order = draw.rng.permutation(len(vertices))
    moved = ((vertices @ turn + shift) * scale)[order]
    own = skin.curvature(vertices, faces)
    other = skin.curvature(moved, draw.rng.permutation(np.argsort(order)[faces]))
    for a, b in ((own, other), (own.blurred(8.0), other.blurred(8.0 * scale.item()))):
        same(b.tensor * scale, (turn.T @ a.tensor @ turn)[order])
    same(skin.curvature(vertices, faces[:, ::-1]).tensor, -own.tensor)
    blurred = own.blurred(8.0)
    ordered(0, blurred.k2, blurred.k1, own.k1.max())


def test_packed_curvature_is_within_a_step_in_any_direction():
    vertices, faces, _, _ = torus(24, 12, jitter=0.3)
    found, draw = skin.curvature(vertices, faces).blurred(), Draws(len(vertices))
    tangent = np.cross(found.normals, draw.unit())
    tangent /= np.linalg.norm(tangent, axis=1, keepdims=True)
    side, light = np.sign(draw.between(-1, 1, [1])), draw.unit()
    packed = found.packed(np.hstack([tangent, side]), max_curvature=0.2)
    cosines = np.vecdot(light, [tangent, side * np.cross(found.normals, tangent)])
    got = skin.directional_curvature(skin.unpack_curvature(packed / 255, 0.2).tensor, *cosines)
    assert np.abs(got - np.einsum("ni,nij,nj->n", light, found.tensor, light)).max() <= 0.2 / 254
