import tempfile
import time
from pathlib import Path

import numpy as np

from shadefit import _images, detail
from shadefit.io.blocks import encode_level
from shadefit.io.image_writers import encode_png
from shadefit.io.images import read_image
from support.detail_reference import newton_inverse
from support.processes import run_measured
from support.timing import Row, best_time, compare


def direct_bc1(path):
    level = read_image(path)
    for shape in _images.mip_shapes(level.shape):
        level = (
            level if shape == level.shape[:2] else _images.to_unorm8(_images.resize(level, shape))
        )
        encode_level(level, "bc1-rgba-unorm")


def rows():
    rng = np.random.default_rng(0)
    tile = _images.resize(rng.random((128, 128, 3)), (512, 512)).clip(0, 1)
    d = np.tile(tile, (8, 8, 1))
    t = 0.6 * d + 0.39 * _images.resize(rng.random((32, 32, 3)), (4096, 4096))
    small = t[:64, :64].copy(), d[:64, :64].copy()
    yield compare(
        "invert smooth overlay, 64² RGB",
        lambda: detail.invert_smooth_overlay(*small),
        "NumPy Newton",
        lambda: newton_inverse(*small),
    )
    start = time.perf_counter()
    newton_inverse(t, d)
    newton = time.perf_counter() - start
    ours = best_time(lambda: detail.invert_smooth_overlay(t, d))
    yield Row("invert smooth overlay, 4096² RGB", ours, "NumPy Newton", newton, target=10)
    with tempfile.TemporaryDirectory() as name:
        target, source = Path(name, "target.png"), Path(name, "tile.png")
        target.write_bytes(encode_png(_images.to_unorm8(t)))
        source.write_bytes(encode_png(_images.to_unorm8(tile)))
        direct = best_time(lambda: direct_bc1(target))
        layers = [{"detail": source, "tiling": 8}]
        for size in (1024, 4096):
            words = ["--target", target, "--detail", source, "--tiling", "8", "--size", str(size)]
            seconds, megabytes = run_measured("shadefit", "detail", *words, "-o", name)
            ours = best_time(
                lambda n=size: detail.compile_map(target=target, layers=layers, size=[n])
            )
            note = f"the command: {seconds:.2f} s, {megabytes:.0f} MB"
            yield Row(
                f"compile 4096² to {size}²", ours, "read, and BC1 with mips", direct, 1 / 3, note
            )
