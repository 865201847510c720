"""Meshes in and out, with the user's vertices in their own order."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import recfunctions
from numpy.typing import NDArray

from .._arrays import choose
from .._core._mesh import MAX_TRIANGLES
from .._images import srgb_to_linear
from .files import PathLike, reading
from .gltf import Gltf
from .polygons import PLY_TYPES, parse_obj, parse_ply
from .units import UNITS_HELP, millimetres

#: Each attribute by its name in glTF, with its properties in PLY.
_PROPERTIES = {
    "POSITION": ("x", "y", "z"),
    "NORMAL": ("nx", "ny", "nz"),
    "TEXCOORD_0": ("s", "t"),
    "TANGENT": ("tx", "ty", "tz", "tw"),
    "COLOR_0": ("red", "green", "blue", "alpha"),
    "_CURVATURE": ("curvature_e", "curvature_f", "curvature_g", "curvature_mean"),
    "_SCATTERING": ("scattering_x", "scattering_y", "scattering_spread", "scattering_mean"),
}


@dataclass
class Part:
    """Triangles over attributes that have glTF's names. In TEXCOORD_0, v rises upwards.

    COLOR_0 is as OBJ and PLY store it, in sRGB.
    """

    attributes: dict[str, NDArray[Any]]
    triangles: NDArray[np.int64]
    #: Places each of its instances in the scene.
    matrices: list[NDArray[np.float64]] = field(default_factory=lambda: [np.eye(4)])
    #: Where it came from, in a glTF document.
    primitive: dict[str, Any] | None = None
    #: Further properties of a PLY file's vertices.
    others: dict[str, NDArray[Any]] = field(default_factory=dict)

    def placed(self, instance: int = 0) -> "Part":
        """With a matrix applied, and still wound outwards if that mirrors it."""
        matrix = self.matrices[instance]
        if np.array_equal(matrix, np.eye(4)):
            return Part(self.attributes, self.triangles, others=self.others)
        linear = matrix[:3, :3]
        side = -1 if np.linalg.det(linear) < 0 else 1
        moved = dict(self.attributes)
        moved["POSITION"] = moved["POSITION"] @ linear.T + matrix[:3, 3]
        if "NORMAL" in moved:
            moved["NORMAL"] = _unit(moved["NORMAL"] @ np.linalg.inv(linear))
        if "TANGENT" in moved:
            along, signs = np.split(moved["TANGENT"], [3], axis=1)
            moved["TANGENT"] = np.hstack([_unit(along @ linear.T), signs * side])
        return Part(moved, self.triangles[:, ::side], others=self.others)


@dataclass
class Scene:
    parts: list[Part]
    #: A glTF source, which is written back with nothing but the new attributes changed.
    document: Gltf | None = None

    def tangent_uvs(self, part: Part) -> NDArray[Any] | None:
        """The UVs of a part's normal map, with v rising upwards."""
        if self.document and part.primitive:
            index = part.primitive["attributes"].get(self.document.normal_map_uvs(part.primitive))
            if index is not None:
                return _flipped("TEXCOORD_0", self.document.array(index))
        return part.attributes.get("TEXCOORD_0")

    def reindex(self, part: Part, rows: NDArray[np.int64], triangles: NDArray[np.int64]) -> None:
        """Makes a part `triangles` over these rows of its vertices."""
        part.triangles = triangles
        for arrays in (part.attributes, part.others):
            arrays.update({name: values[rows] for name, values in arrays.items()})
        if self.document and part.primitive:
            self.document.reindex(part.primitive, rows, triangles)


def _unit(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-300))


def _flipped(name: str, values: NDArray[Any]) -> NDArray[Any]:
    """glTF's v runs downwards."""
    return values * (1, -1) + (0, 1) if name == "TEXCOORD_0" else values


def _for_gltf(name: str, values: NDArray[Any]) -> NDArray[Any]:
    if name.startswith("_"):
        return values
    if name != "COLOR_0":
        return _flipped(name, values.astype(np.float64, copy=False))
    if not np.isfinite(values).all():
        raise ValueError("a vertex colour is NaN or infinite")
    is_bytes = values.dtype.kind in "iu" or values[:, :3].max() > 2
    colours = (values / (65535 if values.dtype == np.uint16 else 255 if is_bytes else 1)).clip(0, 1)
    colours[:, :3] = srgb_to_linear(colours[:, :3])
    return np.asarray(colours)


def _read_gltf(path: Path) -> Scene:
    document, parts = Gltf.read(path), []
    for mesh, matrices in document.meshes():
        for primitive in mesh["primitives"]:
            if (triangles := document.triangles(primitive)) is not None:
                attributes = {
                    name: _flipped(name, document.array(index))
                    for name, index in primitive["attributes"].items()
                    if name in _PROPERTIES and name != "COLOR_0"
                }
                parts.append(Part(attributes, triangles, matrices, primitive))
    return Scene(parts, document)


def _read_obj(path: Path) -> Scene:
    return Scene([Part(*parse_obj(path.read_bytes()))])


def _read_ply(path: Path) -> Scene:
    columns, triangles = parse_ply(path.read_bytes())
    for u, v in (("u", "v"), ("texture_u", "texture_v")):
        if u in columns and v in columns and "s" not in columns:
            columns["s"], columns["t"] = columns.pop(u), columns.pop(v)
    layout = _PROPERTIES | {"COLOR_0": _PROPERTIES["COLOR_0"][: 3 + ("alpha" in columns)]}
    attributes = {
        name: np.stack([columns.pop(column) for column in names], axis=1)
        for name, names in layout.items()
        if all(column in columns for column in names)
    }
    return Scene([Part(attributes, triangles, others=columns)])


def unit_of(path: PathLike, units: str | float | None) -> float:
    """The millimetres in one of a mesh file's units. Only glTF has its own."""
    if units is None and Path(path).suffix.lower() in (".obj", ".ply"):
        raise ValueError(f"{path} does not say its unit: give units, as {UNITS_HELP}")
    return millimetres("m" if units is None else units)


def read_mesh(path: PathLike) -> Scene:
    """OBJ, PLY, glTF or GLB. Polygons become triangles."""
    readers = {".obj": _read_obj, ".ply": _read_ply, ".gltf": _read_gltf, ".glb": _read_gltf}
    with reading(path) as file:
        reader = choose("its suffix", file.suffix.lower(), readers)
        try:
            scene = reader(file)
            scene.parts = [part for part in scene.parts if len(part.triangles)]
            counts = [len(part.attributes["POSITION"]) for part in scene.parts]
        except (LookupError, TypeError, AttributeError, OverflowError) as error:
            raise ValueError(f"it is corrupt or truncated ({error!r})") from None
        if not scene.parts:
            raise ValueError("it has no triangles")
        for part, count in zip(scene.parts, counts, strict=True):
            if not 0 <= part.triangles.min() <= part.triangles.max() < count:
                raise ValueError(f"a face uses a vertex that is not among its {count}")
        return scene


def encode_glb(
    scene: Scene,
    metres_per_unit: float,
    extras: dict[str, Any],
    aliases: dict[str, str] | None = None,
) -> bytes:
    """`extras` go on each primitive. A new document's node carries the unit.

    Each key of `aliases` becomes a second name for an attribute.
    """
    primitives = [part.primitive or {"attributes": {}} for part in scene.parts]
    document = scene.document or Gltf(
        {
            "asset": {"version": "2.0", "generator": "shadefit"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0, "scale": [metres_per_unit] * 3}],
            "meshes": [{"primitives": primitives}],
        }
    )
    for part, primitive in zip(scene.parts, primitives, strict=True):
        if part.primitive is None:
            primitive["indices"] = document.add_array(part.triangles.astype("<u4").ravel())
        for name, values in part.attributes.items():
            if name not in primitive["attributes"] or name.startswith("_"):
                primitive["attributes"][name] = document.add_array(_for_gltf(name, values))
        for alias, name in (aliases or {}).items():
            primitive["attributes"][alias] = primitive["attributes"][name]
        if isinstance(primitive.setdefault("extras", {}), dict):
            primitive["extras"].update(extras)
    return document.encode_glb()


def joined(parts: list[Part]) -> Part:
    """The first instances as one part, in the scene's axes. A missing attribute is 0."""
    if len(parts) == 1:
        return parts[0].placed()
    parts = [part.placed() for part in parts]
    counts = [len(part.attributes["POSITION"]) for part in parts]
    samples = {name: values for part in parts for name, values in part.attributes.items()}
    attributes = {
        name: np.concatenate(
            [
                part.attributes.get(name, np.zeros((count, sample.shape[1]), sample.dtype))
                for part, count in zip(parts, counts, strict=True)
            ]
        )
        for name, sample in samples.items()
    }
    starts = np.cumsum([0, *counts[:-1]])
    triangles = [part.triangles + start for part, start in zip(parts, starts, strict=True)]
    return Part(attributes, np.concatenate(triangles))


def every_instance(parts: list[Part]) -> Part:
    """The whole scene as one part."""
    count = sum(len(part.triangles) * len(part.matrices) for part in parts)
    if count > MAX_TRIANGLES:
        raise ValueError(f"the mesh's instances have {count} triangles, past the limit of 50 M")
    return joined([part.placed(i) for part in parts for i in range(len(part.matrices))])


def encode_ply(scene: Scene, extras: dict[str, Any]) -> bytes:
    """Binary PLY of the whole scene, with `extras` as comments."""
    whole = every_instance(scene.parts)
    columns = {
        column: values[:, i]
        for name, values in whole.attributes.items()
        for i, column in enumerate(_PROPERTIES[name][: values.shape[1]])
    } | whole.others
    layout = [(name, values.dtype.newbyteorder("<")) for name, values in columns.items()]
    vertices = np.rec.fromarrays(list(columns.values()), dtype=layout)
    faces = recfunctions.unstructured_to_structured(
        np.insert(whole.triangles, 0, 3, axis=1), np.dtype("u1, <i4, <i4, <i4")
    )

    header = [
        "ply",
        "format binary_little_endian 1.0",
        *(f"comment {name} {value}" for name, value in extras.items()),
        f"element vertex {len(vertices)}",
        *(f"property {PLY_TYPES[dtype.str[1:]]} {name}" for name, dtype in layout),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    return b"".join(["\n".join(header).encode(), vertices.tobytes(), faces.tobytes()])
