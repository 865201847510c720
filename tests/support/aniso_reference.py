"""The published SGGX filter in NumPy, with whole 3x3 matrices."""

import numpy as np


def frames(n):
    x, y, z = np.moveaxis(n, -1, 0)
    k = 1 / (1 + z)
    rows = [1 - k * x * x, -k * x * y, x, -k * x * y, 1 - k * y * y, y, -x, -y, z]
    return np.stack(rows, axis=-1).reshape(*x.shape, 3, 3)


def halved(values, axis):
    count = values.shape[axis]
    if count % 2 == 0:
        return values.reshape(*values.shape[:axis], -1, 2, *values.shape[axis + 1 :]).mean(axis + 1)
    size = max(1, count // 2)
    return np.stack(
        [part.mean(axis) for part in np.split(values.repeat(size, axis), size, axis)], axis
    )


def published_filter(normal, alpha_t, alpha_b, angle):
    cosine, sine = np.cos(angle), np.sin(angle)
    local = np.zeros((*normal.shape, 3), normal.dtype)
    local[..., 0, 0] = (alpha_t * cosine) ** 2 + (alpha_b * sine) ** 2
    local[..., 1, 1] = (alpha_t * sine) ** 2 + (alpha_b * cosine) ** 2
    local[..., 0, 1] = local[..., 1, 0] = (alpha_t**2 - alpha_b**2) * sine * cosine
    local[..., 2, 2] = 1
    levels = [(normal, local[..., [0, 0, 1], [0, 1, 1]])]
    frame = frames(normal)
    sggx = frame @ local @ frame.mT
    while sggx.shape[:2] != (1, 1):
        sggx = halved(halved(sggx, 0), 1)
        n = np.linalg.matrix_power(sggx, 32)[..., 2]
        n = n / np.linalg.norm(n, axis=-1, keepdims=True)
        frame = frames(n)
        local = frame.mT @ sggx @ frame
        levels.append((n, local[..., [0, 0, 1], [0, 1, 1]] / local[..., 2:, 2]))
    return levels
