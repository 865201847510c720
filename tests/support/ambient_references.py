"""Generated environments, and the light that GGX and a prefiltered probe take from them."""

import numpy as np

from .lobe_references import ggx_samples, unit, view_at


class Spots:
    """A sky of coloured spots, from wide to small, whose radiance is known in every direction."""

    def __init__(self, seed, count=12, sharpest=300):
        random = np.random.default_rng(seed)
        self.axes = unit(random.normal(size=(count, 3)))
        self.sharpness = np.exp(random.uniform(0, np.log(sharpest), count))
        self.colours = random.uniform(0.2, 1, (count, 3)) * np.sqrt(self.sharpness)[:, None]

    def __call__(self, directions):
        return 0.05 + np.exp(self.sharpness * (directions @ self.axes.T - 1)) @ self.colours


def lobe_mean(sky, view, alpha_x, alpha_y, frame=None, power=11):
    light, weights = ggx_samples(view, alpha_x, alpha_y, power)
    return weights @ sky(light if frame is None else light @ frame) / weights.sum()


def probe_value(sky, direction, roughness, power=11):
    """What an exactly prefiltered probe holds."""
    x = unit(np.cross(direction, [0.3, 0.5, 0.8]))
    frame = np.array([x, np.cross(direction, x), direction])
    return lobe_mean(sky, view_at(1.0), roughness**2, roughness**2, frame, power)


def bent_normal_fetch(view, alpha_x, alpha_y):
    """McAuley 2015, with Filament's strength: the direction and the roughness."""
    roughness = np.sqrt((alpha_x + alpha_y) / 2)
    grain = np.where((alpha_x > alpha_y)[:, None], [0, 1, 0], [1, 0, 0])
    bend = (abs(alpha_x - alpha_y) / (alpha_x + alpha_y) * np.minimum(5 * roughness, 1))[:, None]
    normal = unit((1 - bend) * [0, 0, 1] + bend * np.cross(np.cross(grain, view), grain))
    return 2 * np.vecdot(normal, view)[:, None] * normal - view, roughness


def anisotropic_views(count, seed=0):
    """The views and alphas that the specification scores anisotropic LTCs on, in every quadrant."""
    random = np.random.default_rng(seed)
    root, roughness, ratio, turn = random.uniform([0, 0.2, 0.15, 0], [0.97, 1, 1, 7], (count, 4)).T
    alphas = random.permuted(np.array([roughness**2, roughness**2 * ratio]), axis=0)
    return view_at(1 - root**2, turn), *alphas


def fetch_errors(fetches, view, alpha_x, alpha_y):
    """For each (directions, roughnesses): the RMS error over new skies, relative to the mean light."""
    misses, total = [], 0
    for i in range(len(view)):
        sky = Spots(i)
        exact = lobe_mean(sky, view[i], alpha_x[i], alpha_y[i])
        misses.append([probe_value(sky, w[i], r[i]) - exact for w, r in fetches])
        total += exact.mean() / len(view)
    return np.sqrt(np.mean(np.square(misses), axis=(0, 2))) / total


def texel_lights(image):
    """The direction, solid angle and radiance of each texel of a latitude-longitude map."""
    height, width, _ = image.shape
    edges = np.linspace(0, np.pi, height + 1)[:, None]
    polar, turn = (edges[1:] + edges[:-1]) / 2, 2 * np.pi * ((np.arange(width) + 0.5) / width - 0.5)
    lanes = np.sin(polar) * np.cos(turn), np.cos(polar), np.sin(polar) * np.sin(turn)
    areas = np.repeat(-np.diff(np.cos(edges), axis=0) * 2 * np.pi / width, width)
    return np.stack(np.broadcast_arrays(*lanes), -1).reshape(-1, 3), areas, image.reshape(-1, 3)


def ggx_from_above(cosine, roughness):
    """f cos with v = n, without its constant factor."""
    alpha2, cosine = roughness**4, cosine.clip(0)
    normals = 1 + (alpha2 - 1) * (1 + cosine) / 2
    return cosine / (normals**2 * (cosine + np.sqrt(alpha2 + (1 - alpha2) * cosine**2)))


def convolved(image, directions, kernel):
    """The mean of every texel of a map under a kernel of the cosine, at each direction."""
    light, areas, radiance = texel_lights(image)
    weights = (kernel(light @ w) * areas for w in directions)
    return np.array([each @ radiance / each.sum() for each in weights])


def sunny_sky(height, seed=0):
    """Spots, and a sun of one texel that gives as much light as all the rest."""
    light, areas, _ = texel_lights(np.zeros((height, 2 * height, 3)))
    radiance = Spots(seed)(light)
    sun = (height // 3) * 2 * height + height // 2 + seed
    radiance[sun] = areas @ radiance / areas[sun]
    return radiance.reshape(height, 2 * height, 3).astype(np.float32)


def cube_areas(size):
    """The solid angle of each texel of a face."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, size + 1)] * 2)
    return np.diff(np.diff(np.arctan2(x * y, np.sqrt(x * x + y * y + 1)), axis=0), axis=1)
