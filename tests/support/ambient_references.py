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
