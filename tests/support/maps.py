"""Generated maps of any size, for the benchmarks."""

import imagecodecs
import numpy as np

from shadefit import _images


def aniso_maps(side):
    """Normals, alpha_t, alpha_b and angles."""
    rng = np.random.default_rng(0)
    noise = _images.resize(rng.random((side // 4, side // 4, 4), np.float32), (side, side))
    normal = np.dstack([noise[..., :2] - 0.5, np.ones((side, side), np.float32)])
    normal /= np.linalg.norm(normal, axis=2, keepdims=True)
    return normal, 0.2 + 0.4 * noise[..., 2], 0.05 + 0.1 * noise[..., 2], 3 * noise[..., 3]


def painted_target(side):
    """A target, the detail under it, and the tile that this repeats 8 times."""
    rng = np.random.default_rng(0)
    tile = _images.resize(rng.random((side // 32, side // 32, 3)), (side // 8, side // 8)).clip(
        0, 1
    )
    detail = np.tile(tile, (8, 8, 1))
    return 0.6 * detail + 0.39 * _images.resize(rng.random((32, 32, 3)), (side, side)), detail, tile


def write_png(path, values, repeats=1):
    """With libpng's own choice of filters, as an artist's tool would."""
    codes = np.tile(_images.to_unorm8(np.atleast_3d(values)), (repeats, repeats, 1))
    path.write_bytes(imagecodecs.png_encode(codes, level=1))
    return path


def aniso_options(folder, maps, repeats=1):
    normal = write_png(folder / "normal.png", 0.5 + 0.5 * maps[0], repeats)
    return ["--normal", normal, "--roughness", write_png(folder / "r.png", maps[1] ** 0.5, repeats)]
