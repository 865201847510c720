"""Our coat and OpenPBR's, scored against the slab."""

import numpy as np

from shadefit import optics, slab
from support.directions import N, direction

F0 = np.array([0.95, 0.55, 0.1])


def views_around(light, alpha, side):
    """Views that mirror the light in a grid of GGX facets, and their shares of the solid angle."""
    share, weights = np.polynomial.legendre.leggauss(side)
    share, turn = (share[:, None] + 1) / 2, (np.arange(side) + 0.5) * 180 / side
    h = direction(np.degrees(np.arctan(alpha * np.sqrt(share / (1 - share)))), turn)
    views = 2 * (h @ light)[..., None] * h - light
    solid = (
        weights[:, None] / 2 / side * 4 * (h @ light) / (optics.ggx_d(h[..., 2], alpha) * h[..., 2])
    )
    return views[views[..., 2] > 0], solid[views[..., 2] > 0]


def lobe_rule(cosine, roughness, coat_roughness, side):
    """A light, and views with the weights of an albedo. They resolve a narrow and a wide lobe at once."""
    light = direction(np.degrees(np.arccos(cosine)))
    alphas = min(np.sqrt(3 * roughness**4 + 0.3 * coat_roughness**4), 1), 0.7
    views, solid = map(
        np.concatenate, zip(*(views_around(light, a, side) for a in alphas), strict=True)
    )
    h = (views + light) / np.linalg.norm(views + light, axis=1, keepdims=True)
    narrow, wide = (optics.ggx_d(h[:, 2].clip(0, 1), alpha) for alpha in alphas)
    first = len(views_around(light, alphas[0], side)[1])
    own = np.where(np.arange(len(views)) < first, narrow, wide)
    return light, views, solid * views[:, 2] * own / (narrow + wide)


def furnace_error(coat, cosine, roughness, coat_roughness):
    """What a white glossy base returns, less what enters the coat."""
    light, views, weights = lobe_rule(cosine, roughness, coat_roughness, 48)
    gloss = coat.gloss(cosine, views[:, 2], views @ light, 1, roughness, coat_roughness)
    return weights @ gloss[:, 0] - (1 - coat.reflectance(cosine, coat_roughness))


def openpbr_albedo(ior, cosine, roughness, reflected):
    returns = optics.fresnel_dielectric(cosine, ior) * (1 - roughness)
    returns += optics.mean_fresnel(1 / ior) * roughness
    return reflected + (1 - reflected) * F0 * (1 - returns) / (1 - F0 * returns)


def plain_ggx(light, views, roughness):
    """With the light that single scattering loses, as OpenPBR asks. The rival gets this for free."""
    lit, seen = (np.minimum(sum(optics.dfg(w[..., 2], roughness)), 1) for w in (light, views))
    mean = min(optics.mean_ggx_albedo(roughness), 1)
    rest = optics.multiple_scattering_lobe(lit, seen, mean, optics.mean_schlick(F0))
    return optics.ggx_brdf(N, light, views, F0, roughness**2) + rest


def errors_of(coat, cosine, roughness, coat_roughness, side=10):
    """By model: the error of the albedo, and the total variation between the base's normalised lobes."""
    light, views, weights = lobe_rule(cosine, roughness, coat_roughness, side)
    top = slab.Surface(coat.ior, coat_roughness**2)
    whole = slab.Stack([top, slab.Ggx(F0, roughness**2)]).walk(light, views, paths=2048)
    bare = slab.Stack([top]).walk(light, views, paths=2048)
    truth = (whole.brdf - bare.brdf).clip(0) * weights[:, None]

    def variation(lobe):
        shares = lobe * weights[:, None]
        return np.abs(shares / shares.sum(0) - truth / truth.sum(0)).sum(0).mean() / 2

    albedo, shape = whole.albedo.mean(0), (roughness, coat_roughness)
    ours = coat.reflectance(cosine, coat_roughness) + coat.gloss_albedo(cosine, F0, *shape)
    theirs = openpbr_albedo(coat.ior, cosine, roughness, bare.albedo.mean())
    lobes = {
        "ours": (ours, coat.gloss(cosine, views[:, 2], (views @ light).clip(-1, 1), F0, *shape)),
        "GGX at our roughness": (ours, plain_ggx(light, views, coat.roughness(*shape))),
    }
    # The second weight is what OpenPBR's authors propose for its next version.
    for name, weight in {"OpenPBR": 2, "OpenPBR, proposed": 1 - 1 / coat.ior}.items():
        widened = min(1, roughness**4 + weight * coat_roughness**4) ** 0.25
        lobes[name] = theirs, plain_ggx(light, views, widened)
    return {name: (np.abs(a - albedo).mean(), variation(lobe)) for name, (a, lobe) in lobes.items()}


def random_cases(count, seed):
    """Rows of (cosine, roughness, coat_roughness). A quarter of the coats are smooth."""
    return np.random.default_rng(seed).uniform([0.1, 0.1, -0.33], 1, (count, 3)).clip(0)
