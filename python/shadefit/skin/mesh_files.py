"""From a mesh file to the same mesh with packed curvature."""

from pathlib import Path

import numpy as np

from .._arrays import choose
from ..io.files import PathLike, check_writable, reading, write_file
from ..io.meshes import Scene, encode_glb, encode_ply, joined, read_mesh
from ._curvature import Curvature, curvature
from ._frames import complete_frames, outward_curvature

MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}


def _by_part(scene: Scene) -> list[slice]:
    ends = np.cumsum([len(part.attributes["POSITION"]) for part in scene.parts])
    return [slice(start, end) for start, end in zip([0, *ends[:-1]], ends, strict=True)]


def bake_curvature(
    source: PathLike,
    destination: PathLike,
    units: str | None = None,
    blur: float = 2.7,
    max_curvature: float = 1.0,
    file_normals: bool = False,
) -> Curvature:
    """Reads OBJ, PLY, glTF or GLB, and writes GLB or PLY with four bytes of curvature a vertex.

    `units` is mm, cm, m, in or ft; glTF is in metres unless it is given. With `file_normals` the
    curvature is that of the file's normals, not of the geometry. Returns what was packed.
    """
    suffix = Path(destination).suffix.lower()
    is_glb = choose(f"the suffix of {destination}", suffix, {".glb": True, ".ply": False})
    if units is None and Path(source).suffix.lower() in (".obj", ".ply"):
        raise ValueError(f"{source} does not say its unit: give one of {', '.join(MILLIMETRES)}")
    scale = choose("units", units or "m", MILLIMETRES)
    if not is_glb and Path(destination).exists() and Path(destination).samefile(source):
        raise ValueError(f"writing {destination} would replace its polygons: choose another name")
    check_writable(Path(destination))
    scene = read_mesh(source)
    with reading(source):
        if file_normals and any("NORMAL" not in part.attributes for part in scene.parts):
            raise ValueError("it has no normals")
        for part in scene.parts:
            complete_frames(scene, part)
        whole = joined(scene.parts)
        normals, tangents = whole.attributes["NORMAL"], whole.attributes["TANGENT"]
        positions = whole.attributes["POSITION"].astype(float) * scale
        measure = curvature if file_normals else outward_curvature
        result = measure(positions, whole.triangles, normals)
    result = result.blurred(blur)
    packed = result.packed(tangents, normals, max_curvature)
    for part, rows in zip(scene.parts, _by_part(scene), strict=True):
        part.attributes["_CURVATURE"] = packed[rows]
    extras = {"max_curvature_per_mm": max_curvature}
    content = encode_glb(scene, scale / 1000, extras) if is_glb else encode_ply(scene, extras)
    write_file(destination, content)
    return result
