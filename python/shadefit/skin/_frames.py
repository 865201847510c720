"""The outside and the tangent frames of a mesh file."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import _mesh
from .._core import skin as _skin
from ..io.meshes import Part, Scene
from ..io.polygons import reversed_where

_DOUBTS = {
    _mesh.Doubt.open_and_concave: "it is open and concave, so its faces may be wound inwards: "
    "reverse them, or export it with normals",
    _mesh.Doubt.normals_point_inwards: "its normals point inwards, so all of it is concave: flip "
    "them, or give --file-normals to keep them",
}


def backward_faces(part: Part) -> tuple[NDArray[np.bool], str | None]:
    """Which are clockwise from outside, and any reason to doubt which side that is."""
    positions = part.attributes["POSITION"]
    normals = np.nan_to_num(part.attributes.get("NORMAL", 0 * positions), posinf=0, neginf=0)
    is_backward, doubt = _mesh.find_winding(positions, part.triangles, normals)
    return is_backward[:, 0], _DOUBTS.get(doubt)


def complete_frames(scene: Scene, part: Part, is_backward: NDArray[np.bool]) -> None:
    """Gives a part unit normals and tangents, where its file has none.

    Its faces are turned outwards too, unless it has normals that say which side is out.
    """
    attributes, uvs = part.attributes, scene.tangent_uvs(part)
    given: Any = attributes.get("NORMAL")
    sources, triangles, normals, tangents = _skin.complete_frames(
        attributes["POSITION"],
        reversed_where(is_backward, part.triangles),
        np.empty(0) if given is None else given,
        np.empty(0) if uvs is None else uvs,
        "TANGENT" in attributes,
    )
    triangles = triangles if given is None else reversed_where(is_backward, triangles)
    if not np.array_equal(triangles, part.triangles):
        scene.reindex(part, sources[:, 0], triangles)
    is_double = given is not None and given.dtype == np.float64
    attributes.setdefault("TANGENT", tangents.astype(np.float32))
    attributes["NORMAL"] = normals if is_double else normals.astype(np.float32)
