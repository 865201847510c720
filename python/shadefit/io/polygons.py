"""OBJ and PLY. trimesh reorders or drops vertices at UV seams, and refuses binary PLY that mixes
triangles with quads. tinyobjloader reads a faulty number as 0."""

import codecs
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import _mesh
from .._core._mesh import MAX_TRIANGLES

Arrays = dict[str, NDArray[Any]]
#: Where a PLY property's lengths are read, if it is a list, and where its values are.
_Field = tuple[NDArray[Any] | None, NDArray[Any]]
#: All its values, and how many of them each row has.
_Property = tuple[NDArray[Any], NDArray[Any]]

PLY_TYPES = {
    "i1": "char", "u1": "uchar", "i2": "short", "u2": "ushort", "i4": "int", "u4": "uint",
    "f4": "float", "f8": "double",
}  # fmt: skip
_DTYPES = {name: code for code, ply in PLY_TYPES.items() for name in (ply, np.dtype(code).name)}


def _ranks(counts: NDArray[Any]) -> NDArray[np.int64]:
    """0 to count - 1, for each count in turn."""
    firsts: NDArray[np.int64] = np.repeat(np.cumsum(counts) - counts, counts)
    return np.arange(len(firsts)) - firsts


def triangulate(
    positions: NDArray[Any], vertex: NDArray[Any], sizes: NDArray[Any]
) -> NDArray[np.int64]:
    """Triangles over the corners of polygons that lie one after another."""
    if np.all(sizes == 3):
        return np.ascontiguousarray(vertex, np.int64).reshape(-1, 3)
    return _mesh.triangulate(positions, vertex, sizes)


def reversed_where(
    is_backward: NDArray[np.bool], triangles: NDArray[np.int64]
) -> NDArray[np.int64]:
    if not is_backward.any():
        return triangles
    return np.where(is_backward.reshape(-1, 1), triangles[:, ::-1], triangles)


def strip_triangles(order: NDArray[np.int64]) -> NDArray[np.int64]:
    """Of triangle strips, with -1 between one and the next."""
    places = np.arange(len(order))
    starts = np.maximum.accumulate(np.where(order < 0, places + 1, 0))[:-2]
    i, odd = places[:-2], (places[:-2] - starts) % 2
    triangles = order[np.transpose([i, i + 1 + odd, i + 2 - odd])]
    return np.asarray(triangles[(triangles >= 0).all(axis=1)])


def parse_obj(content: bytes) -> tuple[Arrays, NDArray[np.int64]]:
    """Attributes by their glTF names, and triangles. Copies for seams follow the file's vertices.

    A UV or normal that only some corners have is 0 at the others.
    """
    (positions, uvs, normals, colours), corners, sizes = _mesh.parse_obj(content)
    if not len(sizes):
        raise ValueError("it has no faces")
    sources, vertex = _mesh.split_seams(corners, len(positions))
    attributes: Arrays = {"POSITION": positions.take(sources[:, 0], axis=0)}
    for i, name, values in ((1, "TEXCOORD_0", uvs), (2, "NORMAL", normals)):
        if corners[:, i].max() >= 0:
            attributes[name] = values.take(sources[:, i], axis=0)
            attributes[name][sources[:, i] < 0] = 0
    if len(colours) == len(positions):
        attributes["COLOR_0"] = colours.astype(np.float32).take(sources[:, 0], axis=0)
    return attributes, triangulate(attributes["POSITION"], vertex, sizes[:, 0])


class _PlyBody:
    """Reads elements in order. Text is read as if it were a binary file of doubles."""

    def __init__(self, content: bytes, start: int, form: str) -> None:
        self.is_text = form == "ascii"
        self.order = ">" if "big" in form else "<"
        if self.is_text:
            self.data = _mesh.parse_numbers(content, start).ravel().view(np.uint8)
        else:
            self.data = np.frombuffer(content, np.uint8, offset=start)
        self.at = 0

    def _at_each_byte(self, name: str) -> NDArray[Any]:
        """A view whose item i is the value of this type that starts at byte i."""
        dtype = np.dtype("f8" if self.is_text else self.order + _DTYPES[name])
        return np.ndarray(max(len(self.data) - dtype.itemsize + 1, 0), dtype, self.data, 0, (1,))

    def _row_starts(self, count: int, fields: list[_Field]) -> NDArray[np.int64]:
        """Of `count` rows and what follows them, found by reading each list's length in turn."""
        steps, fixed = [], 0
        for lengths, values in fields:
            if lengths is None:
                fixed += values.itemsize
            else:
                steps.append((fixed, lengths.item, lengths.itemsize, values.itemsize))
                fixed = 0
        at, starts = self.at, [self.at]
        for _ in range(count):
            for skipped, length_at, head, item in steps:
                at += skipped + head + item * abs(int(length_at(at + skipped)))
            at += fixed
            starts.append(at)
        return np.array(starts)

    def _even_rows(self, count: int, fields: list[_Field]) -> list[_Property] | None:
        """Rows nearly always have one length, and are then views of the file."""
        at, stride = self.at, int(self._row_starts(1, fields)[1]) - self.at
        if at + count * stride > len(self.data):
            return None
        found = []
        for lengths, values in fields:
            size = 1
            if lengths is not None:
                size = int(lengths[at])
                if np.any(lengths[at::stride][:count] != size):
                    return None
                at += lengths.itemsize
            rows = np.ndarray((count, size), values.dtype, self.data, at, (stride, values.itemsize))
            found.append((rows, np.broadcast_to(size, count)))
            at += size * values.itemsize
        self.at += count * stride
        return found

    def _uneven_rows(self, count: int, fields: list[_Field]) -> list[_Property]:
        if count > len(self.data):
            raise IndexError
        starts, found = self._row_starts(count, fields), []
        at, self.at = starts[:-1], int(starts[-1])
        if self.at > len(self.data):
            raise IndexError
        for lengths, values in fields:
            sizes = np.ones(count, np.int64) if lengths is None else lengths[at].astype(np.int64)
            at = at + (0 if lengths is None else lengths.itemsize)
            found.append((values[np.repeat(at, sizes) + values.itemsize * _ranks(sizes)], sizes))
            at = at + sizes * values.itemsize
        return found

    def element(self, count: int, properties: list[list[str]]) -> list[_Property]:
        fields = [
            (
                self._at_each_byte(words[1]) if words[0] == "list" else None,
                self._at_each_byte(words[-2]),
            )
            for words in properties
        ]
        try:
            return self._even_rows(count, fields) or self._uneven_rows(count, fields)
        except IndexError:
            raise ValueError("it is truncated") from None


def parse_ply(content: bytes) -> tuple[Arrays, NDArray[np.int64]]:
    """The vertices' properties by name, and triangles. UVs stored on faces become s and t."""
    end = re.search(rb"end_header[ \t]*\r?\n", content)
    if not content.startswith((b"ply", codecs.BOM_UTF8 + b"ply")) or not end:
        raise ValueError("it has no PLY header")
    lines = [line.split() for line in content[: end.start()].decode("latin-1").splitlines()]
    elements: list[tuple[str, int, list[list[str]]]] = []
    for keyword, *words in filter(None, lines):
        if keyword == "element":
            elements.append((words[0], int(words[1]), []))
            if int(words[1]) > MAX_TRIANGLES * (3 if words[0] == "vertex" else 1):
                raise ValueError(
                    f"it has {words[1]} of {words[0]}, past the limit of 50 M triangles"
                )
        elif keyword == "property":
            elements[-1][2].append(words)
    body = _PlyBody(content, end.end(), {w[0]: w for w in lines if w}["format"][1])
    found = {
        (name, words[-1]): (values.astype(_DTYPES[words[-2]]).ravel(), sizes)
        for name, count, properties in elements
        if count > 0 and properties
        for words, (values, sizes) in zip(properties, body.element(count, properties), strict=True)
    }
    columns = {
        key[1]: v for key, (v, n) in found.items() if key[0] == "vertex" and len(v) == len(n)
    }
    faces = found.get(("face", "vertex_indices")) or found.get(("face", "vertex_index"))
    strips = found.get(("tristrips", "vertex_indices")) or found.get(("tristrips", "vertex_index"))
    if strips is not None:
        if ("face", "texcoord") in found:
            raise ValueError("it has UVs on its faces, and strips too: export it as faces alone")
        order = np.insert(strips[0].astype(np.int64), np.cumsum(strips[1]), -1)
        corners = strip_triangles(order)
        # Strips turn corners with triangles that have no area.
        corners = corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]
        given = faces or (order[:0], order[:0])
        faces = np.append(given[0], corners), np.append(given[1], np.full(len(corners), 3))
    if faces is None:
        raise ValueError("it has no faces")
    vertex = faces[0].astype(np.int64)
    if ("face", "texcoord") in found:
        # The UVs' bits are the keys. Adding 0 makes one of the two zeros.
        keys = (found["face", "texcoord"][0].astype(np.float32) + 0).view(np.int32).reshape(-1, 2)
        corners = np.column_stack([vertex.astype(np.int32), keys])
        sources, vertex = _mesh.split_seams(corners, len(columns["x"]))
        columns = {name: values[sources[:, 0]] for name, values in columns.items()}
        columns["s"], columns["t"] = sources[:, 1:].view(np.float32).T
    positions = np.column_stack([columns[axis] for axis in "xyz"])
    return columns, triangulate(positions, vertex, faces[1])
