"""What a material is shown on."""

from __future__ import annotations

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import skin
from .._arrays import choose
from ..io.files import reading
from ._gpu import rasterise
from ._materials import Skin
from ._surfaces import unit


def _grid_quads(rows: int, columns: int) -> NDArray[np.int64]:
    index = np.arange(rows * columns).reshape(rows, columns)
    corners = [index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]]
    return np.stack(corners, axis=-1).reshape(-1, 4)


def _from_grid(x: Any, y: Any, z: Any) -> Shape:
    """Rows run downwards and columns rightwards, as seen from outside."""
    v, u = np.indices(x.shape)
    uvs = np.stack([u, -v], axis=-1).reshape(-1, 2)
    return Shape(np.stack([x, y, z], axis=-1).reshape(-1, 3), _grid_quads(*x.shape), uvs)


def _sphere() -> Shape:
    """10 mm in radius, so that skin shows its scattering."""
    polar, turn = np.meshgrid(
        np.linspace(0, np.pi, 97), np.linspace(-np.pi, np.pi, 193), indexing="ij"
    )
    radius = 10 * np.sin(polar)
    return _from_grid(radius * np.sin(turn), 10 * np.cos(polar), radius * np.cos(turn))


def _cloth() -> Shape:
    """A round cloth, draped over a ball."""
    down, turn = np.meshgrid(np.linspace(0, 1, 140), np.linspace(-np.pi, np.pi, 481), indexing="ij")
    arc = np.minimum(3.4 * down, 1.4)
    hang = 3.4 * down - arc
    folds = np.sin(9 * turn + 1.3 * np.sin(2 * turn) + 0.5 * hang) + 0.45 * np.sin(14 * turn + 1)
    depth = np.logaddexp(0, 5 * (3.4 * down - 1.2)) / 5 * np.sin(arc)
    radius = np.sin(arc) + hang * np.cos(1.4) + 0.115 * depth * folds
    y, z = np.cos(arc) - hang * np.sin(1.4), radius * np.cos(turn)
    return _from_grid(
        100 * radius * np.sin(turn), 100 * (0.96 * y - 0.28 * z), 100 * (0.28 * y + 0.96 * z)
    )


def _face() -> Shape:
    from ..skin.plot import face_relief

    return _from_grid(*face_relief(200)[0].T.reshape(3, 200, 200))


_BUILT_IN = {"sphere": _sphere, "cloth": _cloth, "face": _face}


class Shape:
    """A mesh in millimetres, seen from +z with y up. Tangents follow u, and fibres lean along -v."""

    def __init__(self, vertices: ArrayLike, faces: ArrayLike, uvs: ArrayLike | None = None) -> None:
        self.mesh = skin.curvature(vertices, faces)
        self._tangents = self.mesh.tangents(uvs)
        self._images: dict[Any, Any] = {}
        #: Why its curvature cannot be trusted.
        self._doubt: str | None = None

    @staticmethod
    def load(path: str | os.PathLike[str], units: str | float | None = None) -> Shape:
        """From OBJ, PLY, glTF or GLB. Skin needs the `units` of any but glTF, which is in metres."""
        from ..io.meshes import every_instance, read_mesh, unit_of
        from ..io.polygons import reversed_where
        from ..skin._frames import backward_faces

        is_known = units is not None or Path(path).suffix.lower() in (".gltf", ".glb")
        scale, scene = unit_of(path, units) if is_known else 1.0, read_mesh(path)
        with reading(path):
            part = every_instance(scene.parts)
            is_backward, doubt = backward_faces(part)
            triangles = reversed_where(is_backward, part.triangles)
            shape = Shape(
                part.attributes["POSITION"] * scale, triangles, part.attributes.get("TEXCOORD_0")
            )
        doubt = doubt if is_known else 'it does not say its unit: use Shape.load(path, units="mm")'
        shape._doubt = doubt and f"{path}: {doubt}"
        return shape

    @staticmethod
    def of(shape: Shape | str | os.PathLike[str]) -> Shape:
        if isinstance(shape, Shape):
            return shape
        return Shape.load(shape) if Path(shape).suffix else _built_in(str(shape))

    def pixels(
        self, size: int, look: Skin | None = None
    ) -> tuple[NDArray[np.bool], NDArray[np.float32]]:
        """Which pixels it covers, and the vectors that a shader gets at each."""
        if look and self._doubt:
            raise ValueError(self._doubt)
        key = size, look and (look.curvature == "scattered" and look.profile)
        if key not in self._images:
            data = look.vertex_data(self.mesh, self._tangents) if look else 0 * self.mesh.normals
            self._images[key] = self._frames(size, data, look is None)
        mask, pixels = self._images[key]
        return mask, pixels

    def points(self, size: int) -> NDArray[np.float64]:
        """Where each covered pixel lies on the mesh."""
        # Float32 would lose a small mesh that lies far from the origin.
        middle = self.mesh.vertices.mean(axis=0)
        image = self._rasterised(np.insert(self.mesh.vertices - middle, 3, 1, axis=1), size)
        return np.asarray(image[image[..., 3] > 0, :3] + middle)

    def _rasterised(self, values: Any, size: int) -> Any:
        vertices = self.mesh.vertices
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        clip = (vertices - (low + high) / 2) * (1.9 / max((high - low)[:2].max(), 1e-30))
        clip[:, 2] = 0.01 + 0.98 * (high[2] - vertices[:, 2]) / max(high[2] - low[2], 1e-30)
        return rasterise(clip, self.mesh.triangles, values, size)

    def _frames(self, size: int, data: Any, is_two_sided: bool) -> tuple[Any, Any]:
        low, high = self.mesh.vertices.min(axis=0), self.mesh.vertices.max(axis=0)
        places = (2 * self.mesh.vertices - low - high) / max((high - low).max(), 1e-30)
        normal, tangent, tensor, place = (
            self._rasterised(values, size)
            for values in (
                np.insert(self.mesh.normals, 3, 1, axis=1),
                self._tangents,
                np.insert(data, 3, 0, axis=1),
                np.insert(places, 3, 0, axis=1),
            )
        )
        mask = normal[..., 3] > 0
        if not mask.any():
            raise ValueError("the shape covers no pixel when seen from +z")
        n, t = normal[mask, :3], tangent[mask]
        # The inside of a cloth is lit like its outside.
        n = unit(np.where(is_two_sided & (n[:, 2:] < 0), -n, n) + np.array([0, 0, 1e-4]))
        b = unit(np.cross(n, t[:, :3] + np.array([1e-4, 2e-4, 0])))
        sign = np.where(t[:, 3:] < 0, -1, 1)
        return mask, np.stack(
            [n, np.cross(b, n), b * sign, tensor[mask, :3], place[mask, :3], n, np.ones_like(n)],
            axis=1,
            dtype=np.float32,
        )


@functools.cache
def _built_in(name: str) -> Shape:
    return choose("shape", name, _BUILT_IN)()
