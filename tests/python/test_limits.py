"""Input past a limit is refused from its header, in far less memory than it would take."""

import struct
import subprocess
import sys
import zlib

import pytest

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
from shadefit.cli import main
sys.exit(main(sys.argv[1:]))
"""


def png_header(side):
    chunk = b"IHDR" + struct.pack(">2I5B", side, side, 16, 6, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n\0\0\0\r"
        + chunk
        + struct.pack(">I", zlib.crc32(chunk))
        + b"\0\0\0\0IDAT5\xaf\x06\x1e"
    )


PLY = b"""ply
format binary_little_endian 1.0
element vertex 900000000
property float x
property float y
property float z
element face 1800000000
property list uchar int vertex_indices
end_header
"""


@pytest.mark.parametrize(
    ("name", "content", "command", "message"),
    [
        ("n.png", png_header(40_000), "aniso --normal n.png --roughness 0.5 -o out", "16384"),
        (
            "t.png",
            png_header(40_000),
            "detail --target t.png --detail t.png --tiling 2 -o out",
            "16384",
        ),
        ("m.ply", PLY, "curvature m.ply --units mm -o out.glb", "m.ply"),
        ("r.toml", b"[skin]\nsize = [16000, 16000]", "bake r.toml -o out", "limit is 67108864"),
    ],
    ids=["aniso", "detail", "curvature", "bake"],
)
def test_oversized_input_gets_one_line_under_a_memory_cap(
    name, content, command, message, tmp_path
):
    (tmp_path / name).write_bytes(content)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *command.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 2 and done.stderr.count("\n") == 1, done.stderr
    assert message in done.stderr and "out of memory" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == [name]
