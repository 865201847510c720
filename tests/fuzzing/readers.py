"""Fuzzes the Python side of our OBJ, PLY and DDS readers: see scripts/check_portability.sh.

    readers.py seeds FOLDER      writes a small corpus of each format
    readers.py SUFFIX CORPUS ... runs Atheris, with libFuzzer's options

Any file must be read, or refused with a ValueError that names it.
"""

import io
import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np
import PIL.Image

with atheris.instrument_imports(include=["shadefit.io"]):
    from shadefit.io.containers import FORMATS, Texture, encode_dds
    from shadefit.io.images import read_image
    from shadefit.io.meshes import encode_ply, read_mesh

OBJ = b"""\
v 0 0 0 1 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nv 2 1 -1e1 # apex\nvt 0 0\nvt 1\nvn 0 0 1
f 1/1/1 2/2/1 3/1/1 4//1\nf -1 2 \\\n 1\nf 5/2 3/1 2/1
"""
PLY = b"""\
ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z
property uchar red\nelement %s\nend_header\n0 0 0 1\n1 0 0 2\n1 1 0 3\n0 1 1 4\n%s
"""
INDICES = b"\nproperty list uchar int vertex_indices"


def write_seeds(folder):
    seeds = {
        "obj": [OBJ],
        "ply": [
            PLY % (b"face 2" + INDICES, b"3 0 1 2\n4 0 1 2 3"),
            PLY % (b"tristrips 1" + INDICES, b"8 0 1 2 3 -1 3 2 1"),
            PLY
            % (
                b"face 1" + INDICES + b"\nproperty list uchar float texcoord",
                b"3 0 1 2 6" + b" 0" * 6,
            ),
        ],
        "dds": [
            encode_dds(
                Texture(name, 4, 4, [bytes(layout.level_bytes(side, side)) for side in (4, 2)])
            )
            for name, layout in FORMATS.items()
        ],
    }
    for mode, options in (("RGBA", {}), ("LA", {}), ("RGB", {"pixel_format": "DXT1"})):
        PIL.Image.new(mode, (4, 4)).save(stream := io.BytesIO(), "dds", **options)
        seeds["dds"].append(stream.getvalue())
    for suffix, contents in seeds.items():
        (folder / suffix).mkdir(parents=True, exist_ok=True)
        for index, content in enumerate(contents):
            (folder / suffix / f"{index}.{suffix}").write_bytes(content)
    (folder / "ply/binary.ply").write_bytes(encode_ply(read_mesh(folder / "obj/0.obj"), {}))


def check(path, content):
    # The other formats' readers are not ours.
    if path.suffix == ".dds" and not content.startswith(b"DDS "):
        return
    path.write_bytes(content)
    try:
        found = read_image(path) if path.suffix == ".dds" else read_mesh(path)
    except ValueError as error:
        assert str(path) in str(error)
        return
    if path.suffix == ".dds":
        assert found.ndim == 3 and found.size > 0
        return
    for part in found.parts:
        assert len({len(values) for values in part.attributes.values()}) == 1
        assert part.triangles.min() >= 0 and part.triangles.max() < len(part.attributes["POSITION"])


if sys.argv[1] == "seeds":
    write_seeds(Path(sys.argv[2]))
else:
    np.seterr(all="ignore")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, f"input.{sys.argv.pop(1)}")
        atheris.Setup(sys.argv, lambda content: check(file, content))
        atheris.Fuzz()
