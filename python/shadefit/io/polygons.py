"""OBJ and PLY. trimesh reorders or drops vertices at UV seams, and refuses binary PLY that mixes
triangles with quads."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.skin import MAX_TRIANGLES

Arrays = dict[str, NDArray[Any]]

PLY_TYPES = {
    "i1": "char", "u1": "uchar", "i2": "short", "u2": "ushort", "i4": "int", "u4": "uint",
    "f4": "float", "f8": "double",
}  # fmt: skip
_OBJ_ARRAYS = {"v": ("POSITION", 3), "vt": ("TEXCOORD_0", 2), "vn": ("NORMAL", 3)}
_DTYPES = {name: code for code, ply in PLY_TYPES.items() for name in (ply, np.dtype(code).name)}


def _fans(sizes: NDArray[Any]) -> NDArray[np.int64]:
    """Triangles over the corners of polygons that lie one after another."""
    sizes = sizes.astype(np.int64)
    counts = np.maximum(sizes - 2, 0)
    first = np.repeat(np.cumsum(sizes) - sizes, counts)
    step = np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.stack([first, first + step + 1, first + step + 2], axis=1)


def _split_seams(corners: NDArray[np.int64], count: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each vertex's (v, vt, vn), and each corner's vertex. Position i stays vertex i."""
    sources = np.zeros((count, 3), np.int64)
    sources[corners[::-1, 0]] = corners[::-1]
    sources[:, 0] = np.arange(count)
    vertex = corners[:, 0].copy()
    differs = (sources[vertex] != corners).any(axis=1)
    copies, which = np.unique(corners[differs], axis=0, return_inverse=True)
    vertex[differs] = count + which.ravel()
    return np.vstack([sources, copies]), vertex


def _corner_indices(faces: list[str]) -> NDArray[np.int64]:
    """Each corner's (v, vt, vn), with 0 for one that is left out."""
    words = " ".join(faces).split()
    # Padding every corner to three fields lets NumPy parse them all at once.
    padded = "/0/0\n".join([*words, ""]).replace("///", "//").replace("//", "/0/")
    try:
        return np.loadtxt(padded.splitlines(), np.int64, delimiter="/", usecols=range(3), ndmin=2)
    except ValueError as error:
        raise ValueError(f"a face has a faulty corner: {error}") from None


def parse_obj(content: bytes) -> tuple[Arrays, NDArray[np.int64]]:
    """Attributes by their glTF names, and triangles. Copies for seams follow the file's vertices."""
    text = content.decode("utf-8-sig", "replace").replace("\t", " ")
    lines = np.array(
        [line.lstrip() for line in re.sub(r"\\\r?\n|#.*", " ", text).splitlines()], object
    )
    keys = np.array([line[:3].partition(" ")[0] for line in lines])
    faces = [line[2:] for line in lines[keys == "f"]]
    if not faces:
        raise ValueError("it has no faces")
    sizes = np.array([len(face.split()) for face in faces])
    if sizes.min() < 3:
        raise ValueError(f"face {sizes.argmin() + 1} has fewer than three corners")
    given = _corner_indices(faces)
    defined = np.stack([np.cumsum(keys == key)[keys == "f"] for key in _OBJ_ARRAYS], axis=1)
    # Indices count from 1, or back from the latest; -1 stands for none from here on.
    corners = np.where(given < 0, given + np.repeat(defined, sizes, axis=0), given - 1)
    for column, key in enumerate(_OBJ_ARRAYS):
        used, count = (
            corners[:, column][(given[:, column] != 0) | (key == "v")],
            np.sum(keys == key),
        )
        if np.any((used < 0) | (used >= count)):
            raise ValueError(f"a face uses a {key} that is not among its {count}")
    sources, vertex = _split_seams(corners, int(np.sum(keys == "v")))
    attributes = {}
    for column, (key, (name, width)) in enumerate(_OBJ_ARRAYS.items()):
        if corners[:, column].min() >= 0 or (key == "vt" and corners[:, column].max() >= 0):
            try:
                values = np.loadtxt(lines[keys == key], usecols=range(1, 1 + width), ndmin=2)
            except ValueError as error:
                raise ValueError(f"each {key} line needs {width} numbers: {error}") from None
            attributes[name] = values[sources[:, column]]
    return attributes, vertex[_fans(sizes)]


class _PlyBody:
    """Reads values in order. Text is read as if it were a binary file of doubles."""

    def __init__(self, body: bytes, form: str) -> None:
        self.is_text = form == "ascii"
        self.order = ">" if "big" in form else "<"
        self.data = np.array(body.split(), "<f8").tobytes() if self.is_text else body
        self.at = 0

    def _dtype(self, name: str) -> np.dtype[Any]:
        return np.dtype(self.order + ("f8" if self.is_text else _DTYPES[name]))

    def _take(self, dtype: np.dtype[Any], count: int) -> NDArray[Any]:
        if count < 0 or self.at + count * dtype.itemsize > len(self.data):
            raise ValueError("it is truncated")
        values = np.frombuffer(self.data, dtype, count, self.at)
        self.at += values.nbytes
        return values

    def _row(self, properties: list[list[str]]) -> list[NDArray[Any]]:
        return [
            self._take(
                self._dtype(words[-2]),
                int(self._take(self._dtype(words[1]), 1)[0]) if words[0] == "list" else 1,
            )
            for words in properties
        ]

    def element(self, count: int, properties: list[list[str]]) -> list[tuple[Any, Any]]:
        """For each property: all its values, and how many of them each row has."""
        start, layout = self.at, []
        sizes = [len(values) for values in self._row(properties)]
        for i, (words, size) in enumerate(zip(properties, sizes, strict=True)):
            layout += [(f"n{i}", self._dtype(words[1]), ())] if words[0] == "list" else []
            layout.append((f"v{i}", self._dtype(words[-2]), (size,)))  # type: ignore[arg-type]
        self.at, dtype = start, np.dtype(layout)
        # Rows nearly always have one length, and are then read at once.
        if start + count * dtype.itemsize <= len(self.data):
            rows = self._take(dtype, count)
            if all(np.all(rows[n] == rows[n][0]) for n, *_ in layout if n[0] == "n"):
                return [(rows[f"v{i}"].ravel(), np.full(count, n)) for i, n in enumerate(sizes)]
        self.at = start
        columns = zip(*(self._row(properties) for _ in range(count)), strict=True)
        return [(np.concatenate(rows), np.array(list(map(len, rows)))) for rows in columns]


def parse_ply(content: bytes) -> tuple[Arrays, NDArray[np.int64]]:
    """The vertices' properties by name, and triangles. UVs stored on faces become s and t."""
    end = re.search(rb"end_header[ \t]*\r?\n", content)
    if not content.startswith(b"ply") or not end:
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
    body = _PlyBody(content[end.end() :], {w[0]: w for w in lines if w}["format"][1])
    found = {
        (name, words[-1]): (values.astype(_DTYPES[words[-2]]), sizes)
        for name, count, properties in elements
        if count
        for words, (values, sizes) in zip(properties, body.element(count, properties), strict=True)
    }
    columns = {
        key[1]: v for key, (v, n) in found.items() if key[0] == "vertex" and len(v) == len(n)
    }
    faces = found.get(("face", "vertex_indices")) or found.get(("face", "vertex_index"))
    if faces is None:
        raise ValueError("it has no faces")
    vertex = faces[0].astype(np.int64)
    if ("face", "texcoord") in found:
        uvs, which = np.unique(
            found["face", "texcoord"][0].reshape(-1, 2), axis=0, return_inverse=True
        )
        sources, vertex = _split_seams(np.c_[vertex, which.ravel(), 0 * vertex], len(columns["x"]))
        columns = {name: values[sources[:, 0]] for name, values in columns.items()}
        columns["s"], columns["t"] = uvs[sources[:, 1]].T
    return columns, vertex[_fans(faces[1])]
