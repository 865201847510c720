"""Whole commands, start-up included, and the readers that they wait for."""

import tempfile
from pathlib import Path

import igl
import numpy as np
import trimesh

from shadefit.io.meshes import read_mesh
from shadefit.io.tables import read_table
from support.maps import aniso_maps, aniso_options, painted_target, write_png
from support.mesh_files import torus_files
from support.processes import run_measured
from support.tables import write_table
from support.timing import Row, best_time, compare, once

_LIBIGL_SCRIPT = "import igl, sys; igl.principal_curvature(*igl.read_triangle_mesh(sys.argv[1]), 2)"


def command_row(task, words, peer_name, peer):
    seconds, megabytes = run_measured("shadefit", *words)
    return Row(f"shadefit {words[0]}, {task}", seconds, peer_name, peer, note=f"{megabytes:.0f} MB")


def tiny_rows(folder):
    numpy = min(run_measured("python", "-c", "import numpy")[0] for _ in range(3))
    (folder / "a.obj").write_bytes(torus_files(100)["torus.obj"]())
    (folder / "a.toml").write_text("[wet]\n")
    target, _, tile = painted_target(64)
    target, tile = write_png(folder / "target.png", target), write_png(folder / "tile.png", tile)
    commands = {
        "100 triangles": ["curvature", folder / "a.obj", "--units", "mm"],
        "64² maps": ["aniso", *aniso_options(folder, aniso_maps(64))],
        "a 64² target": ["detail", "--target", target, "--detail", tile, "--tiling", "8"],
        "20 rows, 2,000 steps": ["fit", write_table(folder / "a.csv", 20), "--steps", "2000"],
        "the wet topic": ["bake", folder / "a.toml"],
    }
    for task, words in commands.items():
        output = folder / f"tiny_{words[0]}.glb"
        yield command_row(task, [*words, "-o", output], "Python importing NumPy", numpy)


def bake_rows(folder):
    seconds, megabytes = run_measured("shadefit", "bake", "-o", folder / "out")
    check, _ = run_measured("shadefit", "bake", "--check", "-o", folder / "out")
    peer_name, note = "the same with --check, which draws no report", f"{megabytes:.0f} MB"
    yield Row("shadefit bake, every topic", seconds, peer_name, check, note=note)


def mesh_rows(folder):
    for name, content in torus_files(10**6).items():
        (path := folder / name).write_bytes(content())
        peers = {"trimesh": once(lambda path=path: trimesh.load(path, process=False))}
        if path.suffix != ".glb":
            peers["libigl"] = once(lambda path=path: igl.read_triangle_mesh(path))
        fastest, ours = min(peers, key=peers.get), best_time(lambda path=path: read_mesh(path), 0.5)
        yield Row(f"read 10⁶ triangles, {name}", ours, fastest, peers[fastest], 2)
    peer, _ = run_measured("python", "-c", _LIBIGL_SCRIPT, folder / "torus.obj")
    words = ["curvature", folder / "torus.obj", "--units", "mm", "-o", folder / "a.glb"]
    yield command_row("an OBJ of 10⁶ triangles", words, "libigl, with no blur or output", peer)


def table_rows(folder):
    path = write_table(folder / "a.csv", 10**6)
    yield compare(
        "read a CSV of 10⁶ rows",
        lambda: read_table(path),
        "np.loadtxt",
        lambda: np.loadtxt(path, delimiter=",", skiprows=1),
    )


def rows():
    with tempfile.TemporaryDirectory() as name:
        for part in (tiny_rows, bake_rows, mesh_rows, table_rows):
            yield from part(Path(name))
