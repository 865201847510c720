"""From a mesh file to the same mesh with packed curvature."""

from pathlib import Path

import numpy as np

from .._arrays import choose
from ..io.engines import ENGINES
from ..io.files import PathLike, check_writable, reading, write_file
from ..io.meshes import Part, encode_glb, encode_ply, joined, read_mesh, unit_of
from ..io.outputs import SEAL, check_sealed, sealed
from ..io.polygons import reversed_where
from ._curvature import BLUR, Curvature, curvature
from ._frames import backward_faces, complete_frames
from ._profile import Profile

_SCALE_KEY = "max_curvature_per_mm"


def _has_own(part: Part, slot: str) -> bool:
    """Whether the attribute is there, and is not just another name for an earlier run's bytes."""
    given = part.primitive["attributes"] if part.primitive else {}
    ours = [given.get(name) for name in ("_CURVATURE", "_SCATTERING")]
    return slot in part.attributes or (slot in given and given[slot] not in ours)


def bake_curvature(
    source: PathLike,
    destination: PathLike,
    units: str | float | None = None,
    blur: float = BLUR,
    max_curvature: float = 1.0,
    file_normals: bool = False,
    scattering: Profile | None = None,
    engine: str | None = None,
) -> Curvature:
    """Reads OBJ, PLY, glTF or GLB, and writes GLB or PLY with four bytes of curvature a vertex.

    `units` is a unit's name, a length such as "2.5cm", or the millimetres in one unit. glTF is in
    metres unless it is given. With `file_normals` the curvature is that of the file's normals, not
    of the geometry. With a profile as `scattering`, each vertex also gets the four bytes of
    `Curvature.packed_scattering`. An `engine` that drops custom attributes gets the last of
    these in the vertex colours too. Returns the curvature that was packed.
    """
    suffix = Path(destination).suffix.lower()
    is_glb = choose(f"the suffix of {destination}", suffix, {".glb": True, ".ply": False})
    scale, output = unit_of(source, units), Path(destination).expanduser()
    slot = engine and choose("engine", engine, ENGINES).vertex_attribute
    if slot and not is_glb:
        raise ValueError(f"{engine} does not import PLY: write a GLB")
    check_writable(output)
    # A GLB loses nothing by gaining curvature, so it may be written in place.
    if not (output.exists() and output.samefile(source)):
        check_sealed(output, _SCALE_KEY.encode())
    elif not is_glb:
        raise ValueError(f"writing {destination} would replace its polygons: choose another name")
    scene = read_mesh(source)
    parts = scene.parts
    with reading(source):
        if file_normals and any("NORMAL" not in part.attributes for part in parts):
            raise ValueError("it has no normals")
        if slot and any(_has_own(part, slot) for part in parts):
            raise ValueError(
                f"{engine} takes the bytes in {slot}, which this mesh uses: remove its vertex colours"
            )
        is_backward, doubt = backward_faces(joined(parts))
        if doubt and not file_normals:
            raise ValueError(doubt)
        by_part = np.split(is_backward, np.cumsum([len(part.triangles) for part in parts])[:-1])
        for part, flags in zip(parts, by_part, strict=True):
            keeps_winding = "NORMAL" in part.attributes
            complete_frames(scene, part, flags)
            flags &= keeps_winding
        whole = joined(parts)
        normals, tangents = whole.attributes["NORMAL"], whole.attributes["TANGENT"]
        positions = whole.attributes["POSITION"].astype(float) * scale
        triangles = reversed_where(is_backward, whole.triangles)
        result = curvature(positions, triangles, normals if file_normals else None).blurred(blur)
        packed = {"_CURVATURE": result.packed(tangents, normals, max_curvature)}
        if scattering:
            packed["_SCATTERING"] = result.packed_scattering(
                scattering, tangents, normals, max_curvature
            )
        ends = np.cumsum([len(part.attributes["POSITION"]) for part in parts])
        for name, values in packed.items():
            for part, rows in zip(parts, np.split(values, ends[:-1]), strict=True):
                part.attributes[name] = rows
        extras = {_SCALE_KEY: max_curvature, **SEAL}
        aliases = {slot: list(packed)[-1]} if slot else {}
        content = (
            encode_glb(scene, scale / 1000, extras, aliases)
            if is_glb
            else encode_ply(scene, extras)
        )
    write_file(output, sealed(content))
    return result
