"""OBJ and PLY, against files whose contents are known."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from shadefit.io.polygons import parse_obj, parse_ply

TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 1 0\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_long_obj_keeps_its_numbers_and_its_relative_indices(end):
    # Several megabytes, so that threads share it.
    points = np.random.default_rng(0).normal(size=(30000, 3, 3)) * [1e-7, 1, 1e5]
    lines = [
        line
        for index, triangle in enumerate(points.tolist())
        for line in (
            *(f"v {x!r} {y!r}\t{z:+.17g} 0.5 0.5 0.5" for x, y, z in triangle),
            "f -3 -2 -1" if end == "\r" else f"f -3 -2 \\{end} -1",
            f"f {-3 * index - 3} {3 * index + 2} -1 # from the first",
        )
    ]
    attributes, triangles = parse_obj(end.join(lines).encode())
    assert_array_equal(attributes["POSITION"], points.reshape(-1, 3))
    own = np.arange(90000).reshape(-1, 3)
    assert_array_equal(triangles[::2], own)
    assert_array_equal(triangles[1::2], own * [0, 1, 1])


def test_each_corner_keeps_its_attributes_across_seams():
    rng = np.random.default_rng(0)
    corners = rng.integers(0, [20, 3, 2], (100, 3, 3))
    text = "".join(f"v {i} 0 0\nvt {i}\nvn {i} 0 0\n" for i in range(21))
    text += "f %d/%d/%d %d/%d/%d %d/%d/%d\n" * 100 % tuple(corners.ravel() + 1)
    attributes, triangles = parse_obj(text.encode())
    got = np.column_stack([values[:, 0] for values in attributes.values()])
    assert_array_equal(got[triangles], corners)
    assert_array_equal(got[:21, 0], range(21))
    assert len(got) == len(np.unique(corners.reshape(-1, 3), axis=0)) + 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"v 1,5 2 3", "number is faulty or missing on line 4"),
        (b"vn 1 2", "number is faulty or missing on line 4"),
        (b"f 1 2", "fewer than three corners on line 4"),
        (b"f 1 2 x", "faulty corner on line 4"),
        (b"f 0 1 2", "faulty corner on line 4"),
        (b"f 1 2 99999999999", "faulty corner on line 4"),
        (b"f 1 2 -4", "a v that is not among its 3"),
        (b"f 1/-1 2 3", "a vt that is not among its 0"),
        (b"", "no faces"),
    ],
)
def test_a_faulty_obj_line_is_named(line, message):
    with pytest.raises(ValueError, match=message):
        parse_obj(TRIANGLE + line)


@pytest.mark.parametrize(("order", "name"), [("<", "little"), (">", "big")])
def test_a_binary_ply_of_mixed_polygons_with_uvs_on_its_faces(order, name):
    header = (
        f"ply\nformat binary_{name}_endian 1.0\nelement vertex 5\nproperty double x\n"
        "property uchar y\nproperty uchar z\n"
        "element face 2\nproperty uchar flag\nproperty list ushort int vertex_indices\n"
        "property list uchar float texcoord\nproperty short material\nend_header\n"
    )
    content = header.encode() + struct.pack(
        f"{order}{'d2x' * 5} BH3iB6fh BH4iB8fh",
        *range(5),
        *(9, 3, 1, 4, 2, 6, 0.5, 0, 1, 0, 1, 1, 7),
        *(9, 4, 0, 1, 2, 3, 8, 0, 0, 0.5, -0.0, 0.25, 1, 0, 1, 7),
    )
    columns, triangles = parse_ply(content)
    assert triangles.tolist() == [[1, 4, 2], [0, 1, 5], [0, 5, 3]]
    assert columns["x"].tolist() == [0, 1, 2, 3, 4, 2]
    assert columns["s"].tolist() == [0, 0.5, 1, 0, 1, 0.25]
    for length in range(len(header), len(content)):
        with pytest.raises(ValueError, match="truncated"):
            parse_ply(content[:length])
