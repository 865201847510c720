"""Writes tests/stored/v1. Run it in that folder, with the Python of an installation of release 0.1.0."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import shadefit
from shadefit import aniso
from shadefit.io.images import read_image

RECIPE = """\
version = 1
prefix = "game_"
languages = ["hlsl"]
luts = { formats = ["dds", "ktx2"], texel = "float16" }

[[aniso.materials]]
normal = "normal.png"
name = "steel"
alpha = 0.4
alpha_b = 0.15
angle_degrees = 30.0
convention = "opengl"
compress = true

[[detail.materials]]
target = "wall.png"
size = [16]
layers = [{ detail = "tile.png", tiling = 2 }]

[skin]
size = [4, 8]
ambient_size = 4
shadow = { size = [4, 8] }
materials = [{ name = "wax", burley = [0.5] }]
"""


def save(name, values):
    Image.fromarray(np.rint(255 * values).astype(np.uint8)).save(name)


def run(words):
    subprocess.run([sys.executable, "-m", "shadefit", *words.split()], check=True)


y, x = np.mgrid[16:0:-1, :16] * (np.pi / 8)
normal = np.dstack([-0.4 * np.cos(x) * np.sin(y), -0.4 * np.sin(x) * np.cos(y), 1 + 0 * x])
save("normal.png", 0.5 + 0.5 * normal / np.linalg.norm(normal, axis=2, keepdims=True))
tile = 0.5 + 0.2 * np.dstack([np.sin(x + y), np.sin(x + y), np.cos(2 * x)])
save("tile.png", tile)
save("wall.png", 0.7 * np.tile(tile, (2, 2, 1)) + 0.3 * np.sin(np.c_[:32] * np.pi / 32)[..., None])
Path("recipe.toml").write_text(RECIPE)
corners = "".join(f"v {a} {b} {c}\n" for a, b, c in [(0, 0, 0), *(9 * np.eye(3))])
Path("mesh.obj").write_text(corners + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")

run("bake recipe.toml -o bake")
run("aniso --normal normal.png --alpha 0.4 --alpha-b 0.15 --angle-degrees 30 -o aniso")
run("detail --target wall.png --detail tile.png --tiling 2 --size 32 -o detail")
run("curvature mesh.obj --units mm -o mesh.glb")
# These would only add bulk.
for pattern in ("report.html", "*_error?.png", "*.wgsl", "*.metal", "*.glsl", "*.h"):
    for path in Path().rglob(pattern):
        path.unlink()

points = np.linspace(0, 1, 9)
fit = shadefit.fit(
    lambda x, a, b: a * np.exp2(b * x), (points, 1 / (1 + points)), params={"a": 1, "b": 0}
)
fit.save("fit.json")
lobe = aniso.decode(
    read_image("aniso/normal_normal.dds")[5, :4] / 255,
    read_image("aniso/normal_matrix.dds")[5, :4, :3] / 255,
)
results = {"fit": fit(points).tolist(), "lobes": {k: v.tolist() for k, v in vars(lobe).items()}}
Path("results.json").write_text(json.dumps(results) + "\n")
