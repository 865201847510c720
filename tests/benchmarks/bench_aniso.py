import tempfile
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

from shadefit import _images, aniso
from shadefit.io.image_writers import encode_png
from support.aniso_reference import published_filter
from support.processes import run_measured
from support.timing import Row, best_time, compare


def material(side):
    rng = np.random.default_rng(0)
    noise = _images.resize(rng.random((side // 4, side // 4, 4), np.float32), (side, side))
    normal = np.dstack([noise[..., :2] - 0.5, np.ones((side, side), np.float32)])
    normal /= np.linalg.norm(normal, axis=2, keepdims=True)
    return normal, 0.2 + 0.4 * noise[..., 2], 0.05 + 0.1 * noise[..., 2], 3 * noise[..., 3]


def rows():
    for side in (64, 1024):
        maps = material(side)
        yield compare(
            f"SGGX chain, {side}²",
            lambda maps=maps: aniso.filter_mips(*maps, method="sggx"),
            "the same in NumPy",
            lambda maps=maps: published_filter(*maps),
            target=10,
        )
    maps = material(4096)
    ours = best_time(lambda: aniso.filter_mips(*maps), budget=2)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        normal, roughness = folder / "normal.png", folder / "roughness.png"
        normal.write_bytes(encode_png(_images.to_unorm8(0.5 + 0.5 * maps[0])))
        roughness.write_bytes(encode_png(_images.to_unorm8(np.sqrt(maps[1][..., None]))))

        def box_chain():
            level = oiio.ImageBuf(maps[0])
            while (side := level.spec().width // 2) > 0:
                area = oiio.ROI(0, side, 0, side, 0, 1, 0, 3)
                level = oiio.ImageBufAlgo.resize(level, "box", roi=area)

        task = "our filter's chain, 4096², in memory"
        yield Row(task, ours, "OpenImageIO box resize, normals only", best_time(box_chain))
        bumpslopes = ["--bumpslopes", "--bumpformat", "normal", normal, "-o", folder / "a.tx"]
        maketx, _ = run_measured("maketx", *bumpslopes)
        yield Row(task, ours, "maketx --bumpslopes, with its I/O", maketx, target=6)
        for label, options in (("BC5 and BC7", []), ("16 bits", ["--no-compress"])):
            inputs = ["--normal", normal, "--roughness", roughness, *options]
            seconds, megabytes = run_measured("shadefit", "aniso", *inputs, "-o", folder)
            task = f"shadefit aniso, 4096² PNG to {label}"
            yield Row(task, seconds, "maketx --bumpslopes", maketx, note=f"{megabytes:.0f} MB")
