"""Curvature of meshes."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import unmasked
from .._core import _mesh
from .._core import skin as _skin
from ..io.polygons import reversed_where
from ._profile import Profile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Doubles = NDArray[np.float64]

#: In mm. It smooths a scan's noise, and leaves the LUT within 2% of its least error on a mesh.
BLUR = 1.5

_formulas = {formula.name: formula for formula in _skin.mesh_formulas()}


def _rows(name: str, values: ArrayLike, width: int, count: int | None = None) -> Doubles:
    rows = np.ascontiguousarray(unmasked(name, values), float)
    if rows.shape[1:] != (width,) or count not in (None, len(rows)):
        raise ValueError(f"{name} has shape {rows.shape}, but must be ({count or 'n'}, {width})")
    return rows


def _triangles(positions: Doubles, faces: ArrayLike) -> NDArray[np.int64]:
    corners = unmasked("faces", faces)
    if corners.ndim != 2 or corners.shape[1] < 3 or corners.dtype.kind not in "iu":
        raise ValueError(
            f"faces are {corners.dtype} of shape {corners.shape}, but must be integers of shape "
            "(n, 3), or (n, 4) for quads"
        )
    if corners.shape[1] > 3:
        return _mesh.triangulate(positions, corners, np.full(len(corners), corners.shape[1]))
    return np.ascontiguousarray(corners, np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class Curvature:
    """A row for each input vertex, in 1/mm. Convex is positive, and k1 >= k2."""

    vertices: Doubles
    triangles: NDArray[np.int64]
    #: The unit normals that the tensors belong to.
    normals: Doubles
    #: The tensor in each normal's own frame, then the area.
    _entries: Doubles = field()
    #: The first vertex at the same position.
    welded: NDArray[np.uint32] = field()
    #: On an open edge, where the estimate is one-sided.
    boundary: NDArray[np.bool] = field()

    @functools.cached_property
    def _principal(self) -> Any:
        return _formulas["principal_curvatures"](self._entries[:, :3])

    @property
    def k1(self) -> Doubles:
        return np.asarray(self._principal.k1)

    @property
    def k2(self) -> Doubles:
        return np.asarray(self._principal.k2)

    @property
    def mean(self) -> Doubles:
        return np.asarray(self._principal.mean)

    @property
    def area(self) -> Doubles:
        """In mm². Welded vertices each report their common area."""
        return self._entries[:, 3]

    @functools.cached_property
    def direction(self) -> Doubles:
        """The unit direction of k1; that of k2 is its cross product with the normal."""
        return np.asarray(_formulas["principal_direction"](self._entries[:, :3], self.normals))

    @functools.cached_property
    def tensor(self) -> Doubles:
        """(vertices, 3, 3), in the mesh's axes: d @ tensor @ d is the curvature along a tangent d."""
        entries, normals = self._entries[:, None, :3], self.normals[:, None]
        return np.asarray(_formulas["shape_operator"](entries, normals, np.eye(3)))

    def blurred(self, sigma: float = BLUR) -> Curvature:
        """With concave curvature clamped to 0, then blurred along the surface by `sigma` mm."""
        arrays = (self.normals, self._entries, self.welded, self.boundary)
        entries = _skin.clamp_and_blur(self.vertices, self.triangles, arrays, sigma)
        return replace(self, _entries=entries)

    def _normals_or_own(self, normals: ArrayLike | None) -> Doubles:
        return self.normals if normals is None else _rows("normals", normals, 3, len(self.normals))

    def tangents(self, uvs: ArrayLike | None = None, normals: ArrayLike | None = None) -> Doubles:
        """(vertices, 4), for a mesh that has none: along u, with the bitangent's sign last.

        The bitangent points to rising v. Without UVs, the tangents are arbitrary.
        """
        count = len(self.normals)
        uvs = np.zeros((count, 2)) if uvs is None else _rows("uvs", uvs, 2, count)
        normals = self._normals_or_own(normals)
        return _skin.tangents_from_uvs(self.vertices, self.triangles, normals, uvs)

    def in_frames(self, tangents: ArrayLike, normals: ArrayLike | None = None) -> Doubles:
        """(vertices, 3): the tensor's (e, f, g) in each vertex's tangent and bitangent.

        `tangents` is (vertices, 4), and the bitangent is w * cross(normal, xyz).
        """
        frame = self._normals_or_own(normals), _rows("tangents", tangents, 4, len(self.normals))
        return np.asarray(_formulas["in_tangent_frame"](self._entries[:, :3], self.normals, *frame))

    def packed(
        self, tangents: ArrayLike, normals: ArrayLike | None = None, max_curvature: float = 1.0
    ) -> NDArray[np.uint8]:
        """(vertices, 4): the bytes that `unpack_curvature` reads."""
        values = _formulas["pack_tensor"](self.in_frames(tangents, normals), max_curvature)
        return np.asarray(values, np.uint8)

    def packed_scattering(
        self,
        profile: Profile,
        tangents: ArrayLike,
        normals: ArrayLike | None = None,
        max_curvature: float = 1.0,
    ) -> NDArray[np.uint8]:
        """(vertices, 4): the three bytes that `scattered_light` reads, then the mean curvature's."""
        own = self._normals_or_own(normals)
        arrays = self.vertices, self.triangles, own
        packed = self.packed(tangents, own, max_curvature)
        # A vertex that no face uses may lie anywhere, and no light reaches it.
        used = self.area > 0
        means = own.copy()
        means[used] = np.transpose(_skin.mean_normals(profile._core, *arrays, self.vertices[used]))
        packed[:, :3] = _formulas["pack_scattering"](means, own, tangents)
        return packed

    def plot(self) -> Figure:
        """k1, k2 and the mean, seen from +z."""
        from .plot import plot_curvature

        return plot_curvature(self)

    def __repr__(self) -> str:
        return (
            f"<Curvature of {len(self.vertices)} vertices: median k1 {np.median(self.k1):.3g}/mm>"
        )

    def _repr_png_(self) -> bytes:
        from ..plot.figures import png_of

        return png_of(self.plot())


def curvature(
    vertices: ArrayLike,
    faces: ArrayLike,
    normals: ArrayLike | None = None,
    refinements: int = _skin.REFINEMENTS,
) -> Curvature:
    """Unblurred curvature by Rusinkiewicz's method, from vertices in mm.

    Faces are triangles or quads, counter-clockwise from outside, and a minority that is not is
    turned. Vertices at one position are welded, so seams do not show. Without `normals`, each
    refinement corrects the estimated ones by the curvature. 0 gives the method as published.
    """
    positions = _rows("vertices", vertices, 3)
    triangles = _triangles(positions, faces)
    given = np.empty(0) if normals is None else _rows("normals", normals, 3, len(positions))
    result = Curvature(
        positions, triangles, *_skin.estimate_curvature(positions, triangles, given, refinements)
    )
    # An edge between faces that are wound against each other looks open.
    on_edge = result.boundary[triangles].T if result.boundary.any() else np.zeros((3, 0), bool)
    near = np.flatnonzero(on_edge[0] & (on_edge[1] | on_edge[2]) | on_edge[1] & on_edge[2])
    used, corners = np.unique(triangles[near], return_inverse=True)
    if not _mesh.dissenting_faces(positions[used], corners).any():
        return result
    triangles = reversed_where(_mesh.dissenting_faces(positions, triangles), triangles)
    return Curvature(
        positions, triangles, *_skin.estimate_curvature(positions, triangles, given, refinements)
    )
