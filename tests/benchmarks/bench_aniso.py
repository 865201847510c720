import tempfile
from pathlib import Path

import OpenImageIO as oiio

from shadefit import aniso
from support.aniso_reference import published_filter
from support.maps import aniso_maps, aniso_options
from support.processes import run_measured
from support.timing import Row, best_time, compare


def rows():
    for side in (64, 1024):
        maps = aniso_maps(side)
        yield compare(
            f"SGGX chain, {side}²",
            lambda maps=maps: aniso.filter_mips(*maps, method="sggx"),
            "the same in NumPy",
            lambda maps=maps: published_filter(*maps),
            target=10,
        )
    yield compare(
        "SGGX parameter estimation, 1024²",
        lambda: aniso.filter_mips(*maps, method="estimation"),
        "our default filter",
        lambda: aniso.filter_mips(*maps),
        note="it reads the top level again for each of 10 levels",
    )
    maps = aniso_maps(4096)
    ours = best_time(lambda: aniso.filter_mips(*maps), budget=2)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = aniso_options(folder, maps)

        def box_chain():
            level = oiio.ImageBuf(maps[0])
            while (side := level.spec().width // 2) > 0:
                area = oiio.ROI(0, side, 0, side, 0, 1, 0, 3)
                level = oiio.ImageBufAlgo.resize(level, "box", roi=area)

        task = "our filter's chain, 4096², in memory"
        yield Row(task, ours, "OpenImageIO box resize, normals only", best_time(box_chain))
        bumpslopes = ["--bumpslopes", "--bumpformat", "normal", inputs[1], "-o", folder / "a.tx"]
        maketx, _ = run_measured("maketx", *bumpslopes)
        yield Row(task, ours, "maketx --bumpslopes, with its I/O", maketx, target=6)
        for label, options in (("BC5 and BC7", []), ("16 bits", ["--no-compress"])):
            seconds, megabytes = run_measured("shadefit", "aniso", *inputs, *options, "-o", folder)
            task = f"shadefit aniso, 4096² PNG to {label}"
            yield Row(task, seconds, "maketx --bumpslopes", maketx, 2, f"{megabytes:.0f} MB")
