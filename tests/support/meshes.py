"""Meshes whose curvature is known."""

import numpy as np


def grid_triangles(rows, columns):
    i = np.arange(rows * columns).reshape(rows, columns)
    quads = np.stack([i[:-1, :-1], i[1:, :-1], i[1:, 1:], i[:-1, 1:]], axis=-1).reshape(-1, 4)
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def torus(around, across, jitter=0.0, seams=True):
    """Radii 30 and 10. Returns vertices, triangles, exact normals, and k1 and k2 side by side."""
    cells = np.stack(np.indices((around + 1, across + 1)), axis=-1)
    shift = np.random.default_rng(0).uniform(-jitter, jitter, (around, across, 2))
    wrapped = cells % (around, across)
    turns = (wrapped + shift[wrapped[..., 0], wrapped[..., 1]]) / (around, across)
    if not seams:
        turns = turns[:-1, :-1]
    u, v = 2 * np.pi * turns.reshape(-1, 2).T
    normals = np.c_[np.cos(v) * np.cos(u), np.cos(v) * np.sin(u), np.sin(v)]
    vertices = 30 * np.c_[np.cos(u), np.sin(u), 0 * u] + 10 * normals
    faces = grid_triangles(around + 1, across + 1)
    if not seams:
        faces = (wrapped @ (across, 1)).ravel()[faces]
    return vertices, faces, normals, np.c_[0.1 + 0 * v, np.cos(v) / (30 + 10 * np.cos(v))]
