import numpy as np


def write_table(path, rows):
    """A measured curve, as CSV."""
    x = np.linspace(0, 1, rows)
    y = np.exp(-3 * x) / (1 + x * x) + np.random.default_rng(0).normal(0, 1e-4, rows)
    path.write_text("x,y\n" + "%.7g,%.7g\n" * rows % tuple(np.c_[x, y].ravel().tolist()))
    return path
