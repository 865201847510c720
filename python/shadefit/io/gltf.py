"""glTF 2.0, edited in place. Mesh libraries rebuild a scene and lose its tangents, skins and morphs."""

import base64
import copy
import json
import struct
import urllib.parse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .polygons import strip_triangles

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_IMAGE_TYPES = {b"\x89P": "png", b"\xff\xd8": "jpeg", b"RI": "webp", b"\xabK": "ktx2"}
_MAX_ROWS = 150_000_000


def _resource(uri: str, folder: Path) -> bytes:
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    path = folder / urllib.parse.unquote(uri)
    if not path.is_file():
        raise ValueError(f"it refers to {uri}, which is not a file beside it")
    return path.read_bytes()


def _chunks(content: bytes) -> tuple[bytes, bytes]:
    """The JSON and the binary chunk."""
    if not content.startswith(b"glTF"):
        return content, b""
    if len(content) < 20 or struct.unpack_from("<I", content, 8)[0] > len(content):
        raise ValueError("it is truncated")
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    return content[20:end], content[end + 8 :]


def _local_matrix(node: dict[str, Any]) -> NDArray[np.float64]:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    *axis, w = node.get("rotation", [0, 0, 0, 1])
    spin = np.cross(np.eye(3), axis)
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * spin + 2 * spin @ spin) * node.get("scale", [1, 1, 1])
    matrix[:3, 3] = node.get("translation", [0, 0, 0])
    return matrix


def _is_same_size(a: NDArray[np.float64], b: NDArray[np.float64]) -> bool:
    """Within 5% in every direction."""
    stretch = np.linalg.svdvals(b[:3, :3] @ np.linalg.inv(a[:3, :3]))
    return bool(np.all(np.abs(stretch - 1) <= 0.05))


def placement(reference: dict[str, Any]) -> tuple[Any, ...]:
    """Of a material's textureInfo, UV set first. Two with the same one lie texel on texel."""
    transform = reference.get("extensions", {}).get("KHR_texture_transform", {})
    return (
        transform.get("texCoord", reference.get("texCoord", 0)),
        *transform.get("offset", (0, 0)),
        transform.get("rotation", 0),
        *transform.get("scale", (1, 1)),
    )


class Gltf:
    """A document with all its buffers and images in one block, as GLB stores them."""

    def __init__(self, tree: dict[str, Any]) -> None:
        self.tree = tree
        self._block = bytearray()

    @staticmethod
    def read(path: Path) -> "Gltf":
        text, binary = _chunks(path.read_bytes())
        document = Gltf(json.loads(text))
        tree = document.tree
        if not tree["asset"]["version"].startswith("2."):
            raise ValueError(f"it is glTF {tree['asset']['version']}, and only 2.0 is read")
        for extension in set(_COMPRESSIONS) & set(tree.get("extensionsUsed", [])):
            raise ValueError(f"it uses {extension}: export it without mesh compression")
        starts = []
        for buffer in tree.get("buffers", []):
            content = _resource(buffer["uri"], path.parent) if "uri" in buffer else binary
            if len(content) < buffer["byteLength"]:
                raise ValueError("one of its buffers is truncated")
            starts.append(document._append(content))
        for view in tree.get("bufferViews", []):
            view.update(byteOffset=starts[view["buffer"]] + view.get("byteOffset", 0), buffer=0)
        for image in tree.get("images", []):
            # An image that is missing stays a link: curvature does not need it.
            uri = image.get("uri", "")
            if uri.startswith("data:") or (path.parent / urllib.parse.unquote(uri)).is_file():
                content = _resource(image.pop("uri"), path.parent)
                image["bufferView"] = document._add_view(content)
                image.setdefault("mimeType", f"image/{_IMAGE_TYPES.get(content[:2], 'png')}")
        return document

    def _append(self, content: bytes) -> int:
        start = len(self._block)
        self._block += content + bytes(-len(content) % 4)
        return start

    def _add_view(self, content: bytes, **fields: int) -> int:
        views = self.tree.setdefault("bufferViews", [])
        views.append(
            {"buffer": 0, "byteOffset": self._append(content), "byteLength": len(content), **fields}
        )
        return len(views) - 1

    def _view(self, place: dict[str, Any], component: int, rows: int, width: int) -> NDArray[Any]:
        view, dtype = (
            self.tree["bufferViews"][place["bufferView"]],
            np.dtype(_COMPONENTS[component]),
        )
        strides = view.get("byteStride", width * dtype.itemsize), dtype.itemsize
        content = memoryview(self._block)[view["byteOffset"] :][: view["byteLength"]]
        return np.ndarray((rows, width), dtype, content, place.get("byteOffset", 0), strides).copy()

    def _stored(self, index: int) -> NDArray[Any]:
        accessor = self.tree["accessors"][index]
        component, rows = accessor["componentType"], accessor["count"]
        width = _WIDTHS[accessor["type"]]
        if rows > _MAX_ROWS:
            raise ValueError(f"an accessor has {rows} rows, but the limit is {_MAX_ROWS}")
        if "bufferView" in accessor:
            values = self._view(accessor, component, rows, width)
        else:
            values = np.zeros((rows, width), _COMPONENTS[component])
        if sparse := accessor.get("sparse"):
            indices, count = sparse["indices"], sparse["count"]
            changed = self._view(indices, indices["componentType"], count, 1)[:, 0]
            values[changed] = self._view(sparse["values"], component, count, width)
        return values

    def array(self, index: int) -> NDArray[Any]:
        """An accessor's values, shaped (rows, width)."""
        values = self._stored(index)
        if self.tree["accessors"][index].get("normalized"):
            return np.asarray(np.maximum(values / np.iinfo(values.dtype).max, -1))
        return values

    def add_array(self, values: NDArray[Any]) -> int:
        """A new accessor of (rows, width) floats, of unorm bytes, or of flat uint32 indices."""
        values = values.astype("<f4") if values.dtype.kind == "f" else values
        is_indices = values.ndim == 1
        accessor = {
            "bufferView": self._add_view(values.tobytes(), target=34963 if is_indices else 34962),
            "componentType": next(k for k, name in _COMPONENTS.items() if values.dtype == name),
            "count": len(values),
            "type": "SCALAR" if is_indices else f"VEC{values.shape[1]}",
        }
        if values.dtype == np.uint8:
            accessor["normalized"] = True
        elif not is_indices:
            # NumPy reduces a narrow array far more quickly one column at a time.
            accessor["min"] = [float(column.min()) for column in values.T]
            accessor["max"] = [float(column.max()) for column in values.T]
        self.tree.setdefault("accessors", []).append(accessor)
        return len(self.tree["accessors"]) - 1

    def _add_rows(self, index: int, rows: NDArray[np.int64]) -> int:
        """A new accessor of these rows of a vertex attribute, stored as it is."""
        values = self._stored(index)[rows].view(np.uint8)
        values = np.pad(values, ((0, 0), (0, -values.shape[1] % 4)))
        view = self._add_view(values.tobytes(), target=34962, byteStride=values.shape[1])
        accessor = self.tree["accessors"][index] | {"bufferView": view, "count": len(rows)}
        self.tree["accessors"].append(
            {key: value for key, value in accessor.items() if key not in ("byteOffset", "sparse")}
        )
        return len(self.tree["accessors"]) - 1

    def reindex(
        self, primitive: dict[str, Any], rows: NDArray[np.int64], triangles: NDArray[np.int64]
    ) -> None:
        """Makes it `triangles` over these rows of its attributes and morph targets."""
        for attributes in (primitive["attributes"], *primitive.get("targets", [])):
            attributes.update({k: self._add_rows(index, rows) for k, index in attributes.items()})
        primitive.update(mode=4, indices=self.add_array(triangles.astype("<u4").ravel()))

    def meshes(self) -> Iterator[tuple[dict[str, Any], list[NDArray[np.float64]]]]:
        """Each mesh, with the matrix of each of its instances. One that has none is not moved.

        Curvature depends on scale, so instances of another size get a copy of their mesh.
        """
        nodes = self.tree.get("nodes", [])
        parents = {child: i for i, node in enumerate(nodes) for child in node.get("children", [])}

        def world(index: int) -> NDArray[np.float64]:
            matrix = np.eye(4)
            for _ in nodes:
                matrix = _local_matrix(nodes[index]) @ matrix
                if index not in parents:
                    return np.asarray(matrix, np.float64)
                index = parents[index]
            raise ValueError("one of its nodes is its own ancestor")

        def instance(index: int) -> NDArray[np.float64]:
            if "skin" not in nodes[index]:
                return world(index)
            # A skinned mesh is placed by its joints, not by its node.
            skin = self.tree["skins"][nodes[index]["skin"]]
            matrix = world(skin["joints"][0])
            if "inverseBindMatrices" in skin:
                matrix = matrix @ self.array(skin["inverseBindMatrices"])[0].reshape(4, 4).T
            return matrix

        instances: dict[int, list[NDArray[np.float64]]] = defaultdict(list)
        copies: dict[int, list[int]] = defaultdict(list)
        for index, node in enumerate(nodes):
            # Animators hide a node by scaling it to nothing.
            if "mesh" not in node or np.linalg.det(matrix := instance(index)) == 0:
                continue
            versions = copies[original := node["mesh"]]
            alike = next((i for i in versions if _is_same_size(instances[i][0], matrix)), None)
            if alike is None:
                versions.append(alike := len(self.tree["meshes"]) if versions else original)
                if alike != original:
                    self.tree["meshes"].append(copy.deepcopy(self.tree["meshes"][original]))
            node["mesh"] = alike
            instances[alike].append(matrix)
        for index, mesh in enumerate(self.tree.get("meshes", [])):
            yield mesh, instances[index] or [np.eye(4)]

    def normal_map_uvs(self, primitive: dict[str, Any]) -> str:
        """The name of the attribute that its tangents must follow."""
        material = self.tree["materials"][primitive["material"]] if "material" in primitive else {}
        return f"TEXCOORD_{placement(material.get('normalTexture', {}))[0]}"

    def triangles(self, primitive: dict[str, Any]) -> NDArray[np.int64] | None:
        """(triangles, 3), or None for points and lines."""
        mode, position = primitive.get("mode", 4), primitive["attributes"].get("POSITION")
        if mode < 4 or position is None:
            return None
        groups = primitive["attributes"], *primitive.get("targets", [])
        if len({self.tree["accessors"][i]["count"] for each in groups for i in each.values()}) > 1:
            raise ValueError("a primitive's attributes differ in their number of vertices")
        if "indices" in primitive:
            order = self.array(primitive["indices"])[:, 0].astype(np.int64)
        else:
            order = np.arange(len(self.array(position)))
        if mode == 4:
            return order.reshape(-1, 3)
        i = np.arange(len(order) - 2)
        return strip_triangles(order) if mode == 5 else order[np.transpose([i + 1, i + 2, 0 * i])]

    def encode_glb(self) -> bytes:
        text = json.dumps(self.tree | {"buffers": [{"byteLength": len(self._block)}]}).encode()
        text += b" " * (-len(text) % 4)
        size = 28 + len(text) + len(self._block)
        if size >= 1 << 32:
            raise ValueError("the mesh is over 4 GB, which GLB cannot hold: write PLY")
        header = struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON")
        return header + text + struct.pack("<I4s", len(self._block), b"BIN") + self._block
