import tempfile
from pathlib import Path

import numpy as np

from shadefit import _images, detail
from shadefit.io.blocks import block_encoder
from shadefit.io.images import read_image
from support.detail_reference import newton_inverse
from support.maps import painted_target, write_png
from support.processes import run_measured
from support.timing import Row, best_time, compare, once


def direct_bc1(path):
    level, encode = np.insert(read_image(path), 3, 255, axis=2), block_encoder()
    for shape in _images.mip_shapes(level.shape):
        level = (
            level if shape == level.shape[:2] else _images.to_unorm8(_images.resize(level, shape))
        )
        if min(shape) >= 4:
            encode(1, level)


def rows():
    t, d, tile = painted_target(4096)
    small = t[:64, :64].copy(), d[:64, :64].copy()
    yield compare(
        "invert smooth overlay, 64² RGB",
        lambda: detail.invert_smooth_overlay(*small),
        "NumPy Newton",
        lambda: newton_inverse(*small),
    )
    newton = once(lambda: newton_inverse(t, d))
    ours = best_time(lambda: detail.invert_smooth_overlay(t, d))
    yield Row("invert smooth overlay, 4096² RGB", ours, "NumPy Newton", newton, target=10)
    with tempfile.TemporaryDirectory() as name:
        target, source = write_png(Path(name, "t.png"), t), write_png(Path(name, "d.png"), tile)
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
