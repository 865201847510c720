"""A torus with UVs and normals, as each kind of file that artists export."""

import numpy as np

from shadefit.io.meshes import Part, Scene, encode_glb, encode_ply

from .meshes import torus


def _lines(pattern, rows):
    return ((pattern + "\n") * len(rows) % tuple(rows.ravel().tolist())).encode()


def torus_files(triangles):
    """By file name, a function that returns its bytes. The torus is about as large as a head."""
    around = round(triangles**0.5)
    vertices, faces, normals, _ = torus(around, around // 2, jitter=0.3)
    uvs = np.indices((around + 1, around // 2 + 1)).reshape(2, -1).T / (around, around // 2)
    values = {"POSITION": 4 * vertices, "NORMAL": normals, "TEXCOORD_0": uvs}
    values = {name: each.astype(np.float32) for name, each in values.items()}

    def obj():
        return b"".join(
            [
                _lines("v %.6f %.6f %.6f", values["POSITION"]),
                _lines("vt %.6f %.6f", uvs),
                _lines("vn %.4f %.4f %.4f", normals),
                _lines("f" + " %d/%d/%d" * 3, (faces + 1).repeat(3, axis=1)),
            ]
        )

    def ply():
        return encode_ply(Scene([Part(values, faces)]), {})

    def text_ply():
        header = b"".join(ply().partition(b"end_header\n")[:2])
        rows = _lines(" ".join(["%.6f"] * 8), np.hstack(list(values.values())))
        return (
            header.replace(b"binary_little_endian", b"ascii") + rows + _lines("3 %d %d %d", faces)
        )

    return {
        "torus.obj": obj,
        "binary.ply": ply,
        "text.ply": text_ply,
        "torus.glb": lambda: encode_glb(Scene([Part(values, faces)]), 0.001, {}),
    }
