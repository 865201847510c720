"""Levels that are read a strip at a time, so that the top one is never held whole as floats."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import _images
from .._core import _image
from .._core import aniso as _aniso
from .._images import Image, Shape
from ._filter import Level


@dataclass(frozen=True)
class Rows:
    shape: Shape
    read: Callable[[range], Level]

    @staticmethod
    def of(level: Level) -> "Rows":
        def read(rows: range) -> Level:
            parts = (level.normal[rows.start : rows.stop], level.matrix[rows.start : rows.stop])
            return Level(*(np.asarray(part, np.float32) for part in parts))

        return Rows((level.normal.shape[0], level.normal.shape[1]), read)

    @staticmethod
    def top(material: _aniso.Material) -> "Rows":
        shape = (material.size.height, material.size.width)
        return Rows(shape, lambda rows: Level(*_aniso.top_rows(material, rows.start, rows.stop)))

    def with_green_down(self) -> "Rows":
        def read(rows: range) -> Level:
            level, mirror = self.read(rows), np.array([1, -1, 1], np.float32)
            return Level(level.normal * mirror, level.matrix * mirror)

        return Rows(self.shape, read)

    def dilated(self, coverage: _image.Channel, wrap: list[_images.Wrap]) -> "Rows":
        """Empty texels copy a covered neighbour, since bilinear filtering reaches that far."""
        size, wraps = _images.size(self.shape), _images.wraps(wrap)

        def folded(index: Image, axis: int) -> Image:
            side = self.shape[axis]
            return index % side if wrap[1 - axis] == "repeat" else np.clip(index, 0, side - 1)

        def read(rows: range) -> Level:
            above, below = folded(np.array([rows.start - 1, rows.stop]), 0).tolist()
            strips = [range(above, above + 1), rows, range(below, below + 1)]
            parts = [self.read(strip) for strip in strips]
            normal = np.concatenate([part.normal for part in parts])
            matrix = np.concatenate([part.matrix for part in parts])
            weights = [_image.resize([coverage], size, wraps, s.start, s.stop) for s in strips]
            covered = np.concatenate(weights)[..., 0] > 0
            empty, columns = ~covered[1:-1], np.arange(self.shape[1])
            for dy, dx in ((0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)):
                beside = folded(columns + dx, 1)
                y, x = np.nonzero(empty & covered[1 + dy : 1 + dy + len(rows), beside])
                for values in (normal, matrix):
                    values[y + 1, x] = values[y + 1 + dy, beside[x]]
                empty[y, x] = False
            return Level(normal[1:-1], matrix[1:-1])

        return Rows(self.shape, read)
