"""Seeded random inputs, and the assertions of the property tests."""

import numpy as np
from numpy.testing import assert_allclose

from .directions import direction


class Draws:
    def __init__(self, count, seed=0):
        self.count, self.rng = count, np.random.default_rng(seed)

    def between(self, low=0.0, high=1.0, lanes=()):
        return self.rng.uniform(low, high, (self.count, *lanes))

    def with_ends(self, low=0.0, high=1.0):
        """One value in ten is an end of the range."""
        margin = (high - low) / 18
        return self.between(low - margin, high + margin).clip(low, high)

    def decades(self, low, high, lanes=()):
        return np.exp(self.between(np.log(low), np.log(high), lanes))

    def unit(self, lowest_z=-1.0):
        return direction(np.degrees(np.arccos(self.between(lowest_z))), self.between(0, 360))

    def rotation(self):
        matrix = np.linalg.qr(self.rng.normal(size=(3, 3)))[0]
        return matrix * np.linalg.det(matrix)


def same(got, expected, tolerance=1e-10):
    """Absolute below 1, and relative above it."""
    got, expected = np.broadcast_arrays(got, expected)
    assert_allclose(got, expected, rtol=tolerance, atol=tolerance, equal_nan=False)


def ordered(*values, slack=1e-12):
    """Each is at most the next."""
    assert np.diff(np.broadcast_arrays(*values), axis=0).min() >= -slack
