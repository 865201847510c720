"""The tangent frames of a mesh file. The packed tensor means nothing without them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..io.meshes import Part, Scene
from ._curvature import Curvature, curvature


def _split_mirror_seams(scene: Scene, part: Part) -> None:
    """Copies the vertices where mirrored UVs meet, whose tangents would cancel."""
    rows, uvs = np.arange(len(part.attributes["POSITION"])), scene.tangent_uvs(part)
    if uvs is None:
        return
    u, v = (np.ascontiguousarray(axis, float)[part.triangles] for axis in uvs.T)
    turn = (u[:, 1] - u[:, 0]) * (v[:, 2] - v[:, 0]) - (u[:, 2] - u[:, 0]) * (v[:, 1] - v[:, 0])
    is_mirrored = turn < 0
    used = np.zeros((2, len(rows)), bool)
    used[0, part.triangles[is_mirrored]] = used[1, part.triangles[turn > 0]] = True
    shared = np.flatnonzero(used[0] & used[1])
    if len(shared):
        copies = rows.copy()
        copies[shared] = len(rows) + np.arange(len(shared))
        rows = np.concatenate([rows, shared])
        triangles = np.where(is_mirrored[:, None], copies[part.triangles], part.triangles)
        scene.reindex(part, rows, triangles)


def complete_frames(scene: Scene, part: Part) -> None:
    """Gives a part unit normals and tangents, where its file has none."""
    attributes = part.attributes
    if "TANGENT" not in attributes:
        _split_mirror_seams(scene, part)
    normals = attributes.get("NORMAL", np.zeros(attributes["POSITION"].shape, np.float32))
    lengths = np.sqrt(np.vecdot(normals, normals))[:, None]
    is_missing = ~((lengths > 0) & np.isfinite(lengths))
    # Scanners write normals of any length, which glTF forbids.
    normals = normals / np.where(is_missing | (abs(lengths - 1) < 5e-4), 1, lengths)
    if is_missing.any() or "TANGENT" not in attributes:
        local = curvature(attributes["POSITION"], part.triangles)
        normals = np.where(is_missing, local.normals.astype(normals.dtype), normals)
        if "TANGENT" not in attributes:
            tangents = local.tangents(scene.tangent_uvs(part), normals)
            attributes["TANGENT"] = tangents.astype(np.float32)
    attributes["NORMAL"] = normals


def outward_curvature(
    positions: NDArray[Any], triangles: NDArray[np.int64], normals: NDArray[Any]
) -> Curvature:
    """Of the geometry, with `normals` saying which side is out. Mirroring leaves faces clockwise."""
    result = curvature(positions, triangles)
    if np.vecdot(result.normals, normals).min() > -0.5:
        return result
    a, b, c = positions[triangles.T]
    areas = np.cross(b - a, c - a)
    is_inward = np.vecdot(areas, normals[triangles.T]).max(axis=0) < 0
    if not is_inward.any():
        return result
    return curvature(positions, np.where(is_inward[:, None], triangles[:, ::-1], triangles))
