"""Each command at about ten times its usual size, against its usual time scaled by as much."""

import tempfile
from pathlib import Path

from support.maps import aniso_maps, aniso_options, painted_target, write_png
from support.mesh_files import torus_files
from support.processes import run_measured
from support.tables import write_table
from support.timing import Row

_LUT_SCRIPT = """
import sys
from shadefit import skin
table = skin.diffuse_lut(skin.Profile.deon_luebke(), int(sys.argv[1]))
table.save(sys.argv[2])
print(table.max_error)
"""


def growth(task, factor, command, usual, large):
    """`command(size)` writes the inputs, and returns the program and its arguments."""
    (before, small_peak), (after, peak) = (run_measured(*command(size)) for size in (usual, large))
    note = f"{small_peak:.0f} MB grows to {peak:.0f} MB"
    return Row(task, after, f"{factor}× the smaller's time", factor * before, 0.8, note)


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def aniso(repeats):
            options = aniso_options(folder, aniso_maps(4096), repeats)
            return "shadefit", "aniso", *options, "-o", folder / "aniso"

        def detail(repeats):
            target, _, tile = painted_target(4096)
            words = ["--target", write_png(folder / "target.png", target, repeats)]
            words += [
                "--detail",
                write_png(folder / "tile.png", tile),
                "--tiling",
                str(8 * repeats),
            ]
            return "shadefit", "detail", *words, "-o", folder / "detail"

        def curvature(triangles):
            (folder / "a.ply").write_bytes(torus_files(triangles)["binary.ply"]())
            return "shadefit", "curvature", folder / "a.ply", "--units=mm", "-o", folder / "a.glb"

        def lut(side):
            return "python", "-c", _LUT_SCRIPT, str(side), folder / "a.dds"

        def fit(count):
            table = write_table(folder / "a.csv", count)
            return "shadefit", "fit", table, "--steps", "2000", "-o", folder / "fit"

        yield growth("shadefit aniso, 4096² to 12288²", 9, aniso, 1, 3)
        yield growth("shadefit detail, 4096² to 12288²", 9, detail, 1, 3)
        yield growth("shadefit curvature, 10⁶ to 10⁷ triangles", 10, curvature, 10**6, 10**7)
        yield growth("a skin LUT, its error and its file, 1024² to 3238²", 10, lut, 1024, 3238)
        yield growth("shadefit fit, 10⁵ to 10⁶ rows", 10, fit, 10**5, 10**6)
