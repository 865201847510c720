"""Prefiltered environment maps."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import Floats, choose
from .._core import probes as _probes
from ..io.containers import CONTAINERS, Texture
from ..io.environments import read_environment, unfolded
from ..io.files import PathLike, write_file
from ..lobes import GGX, Lobe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Source = ArrayLike | PathLike | Sequence[PathLike]

#: Smaller faces cannot hold even a rough lobe's picture of a sun.
_SMALLEST_SIDE = 8
#: A lobe whose mean cosine is below this shows no detail of an environment.
_SHARP = 0.8
_FACE_AXES = np.array(_probes.face_axes())


def _texels_of(source: Any) -> tuple[NDArray[np.float32], bool]:
    """The rows of all faces, and whether they are a cube's."""
    paths = source if isinstance(source, list | tuple) else [source]
    is_files = all(isinstance(path, str | os.PathLike) for path in paths)
    image = read_environment(paths) if is_files else unfolded(source)
    return image.reshape(-1, *image.shape[-2:]), image.ndim == 4


def spherical_harmonics(environment: Source, bands: int = 3) -> Floats:
    """The radiance on the real harmonics, shaped (bands^2, 3).

    Harmonic (l, m) is row l (l + 1) + m. Rows 1 to 3 are 0.4886 times y, z and x.
    """
    return np.array(_probes.spherical_harmonics(*_texels_of(environment), bands))


def cube_directions(size: int) -> Floats:
    """The unit vector through each texel of a cube, shaped (6, size, size, 3)."""
    v, u = np.meshgrid(*[(2 * np.arange(size) + 1) / size - 1] * 2, indexing="ij")
    rays = np.einsum("rck,fkd->frcd", np.stack([np.ones_like(u), u, v], axis=-1), _FACE_AXES)
    return np.asarray(rays / np.linalg.norm(rays, axis=-1, keepdims=True))


def _place(side: int, directions: Floats) -> tuple[Any, Any]:
    """The face, and the column and row as fractions."""
    face = (directions @ _FACE_AXES[:, 0].T).argmax(axis=-1)
    local = np.matvec(_FACE_AXES[face], directions)
    return face, (local[..., 1:] / local[..., :1] + 1) * side / 2 - 0.5


def _bilinear(cube: NDArray[np.float32], directions: Floats) -> Any:
    """As on a GPU, a tap past the edge of a face reads the next face."""
    side, total = cube.shape[1], 0
    face, place = _place(side, directions)
    for corner in np.ndindex(2, 2):
        tap = np.floor(place) + corner
        through = np.vecmat(np.insert((2 * tap + 1) / side - 1, 0, 1, axis=-1), _FACE_AXES[face])
        read_face, read_at = _place(side, through)
        x, y = np.moveaxis(np.rint(read_at).astype(int).clip(0, side - 1), -1, 0)
        total += cube[read_face, y, x] * (1 - np.abs(place - tap)).prod(axis=-1, keepdims=True)
    return total


@dataclass(frozen=True, eq=False, repr=False)
class Probe:
    """A cube whose mip levels hold an environment under ever wider lobes."""

    #: Each is shaped (6, side, side, 3), with the faces +x, -x, +y, -y, +z and -z.
    levels: list[NDArray[np.float32]]
    #: The name of the lobe's parameter, and its value at each level.
    parameter: str
    values: list[float]

    def __call__(self, direction: ArrayLike, value: ArrayLike) -> Any:
        """The colour that trilinear filtering gives, at a value of the lobe's parameter."""
        order = np.argsort(self.values)
        level = np.interp(np.asarray(value, float), np.take(self.values, order), order)[..., None]
        directions = np.asarray(direction, float)
        sizes = np.abs(directions).max(axis=-1) if directions.shape[-1:] == (3,) else np.nan
        if not np.all(np.isfinite(sizes) & (sizes > 0)):
            raise ValueError("direction must hold finite vectors of 3, and none may be zero")
        if not np.all(np.isfinite(level)):
            raise ValueError("value must be a number")
        return sum(
            (1 - np.abs(level - k)).clip(0) * _bilinear(cube, directions)
            for k, cube in enumerate(self.levels)
            if np.any(np.abs(level - k) < 1)
        )

    def encode(self, container: str = "dds") -> bytes:
        """A cube map of RGBA halves, or of floats if it is too bright for those."""
        fits_half = max(level.max() for level in self.levels) < np.finfo(np.float16).max
        faces = [level.astype(np.float16 if fits_half else np.float32) for level in self.levels]
        choose("container", container, dict.fromkeys(("dds", "ktx2")))
        return b"".join(CONTAINERS[container](Texture.from_cubes(faces)))

    def save(self, path: PathLike) -> None:
        """Writes .dds or .ktx2, by the suffix."""
        write_file(path, self.encode(Path(path).suffix.lower().removeprefix(".")))

    def plot(self) -> Figure:
        from .plot import plot_probe

        return plot_probe(self, self.parameter, self.values)

    def __repr__(self) -> str:
        return f"<Probe: {len(self.levels)} levels from {self.levels[0].shape[1]} texels a side>"

    def _repr_png_(self) -> bytes:
        from ..plot.figures import png_of

        return png_of(self.plot())


def _sharpness(lobe: Lobe, ends: list[float]) -> Floats:
    """The mean of n.l under the lobe with v = n, which is 1 for a mirror."""
    sums = (
        lobe.zonal_harmonics(1, ends, bands=2, return_error=True)[0].reshape(2, 2, -1).sum(axis=-1)
    )
    return np.asarray(sums[:, 1] / np.maximum(3**0.5 * sums[:, 0], 1e-30))


def prefilter(
    environment: Source,
    lobe: Lobe = GGX,
    size: int | None = None,
    levels: int | None = None,
    values: Sequence[float] | None = None,
) -> Probe:
    """The mean of an environment under an isotropic lobe's f cos with v = n, for each mip level.

    environment: an EXR, HDR or other image file, six of them, or their texels. y is up.
    size: of the top level's faces. The default is 256, or 64 for a lobe that is always broad.
    levels: how many. By default they go down to 8 texels a side.
    values: the lobe's one parameter at each level. By default they are evenly spaced over its
        range, which counts as starting at 0 if it nearly does.
    """
    if len(lobe.parameters) != 1:
        raise ValueError(
            f"a probe needs a lobe with one parameter, and {lobe!r} is not: use `within`"
        )
    ((name, (low, high)),) = lobe.parameters.items()
    at_low, at_high = _sharpness(lobe, [low, high])
    if size is None:
        size = 256 if max(at_low, at_high) > _SHARP else 64
    if values is None:
        count = max((size // _SMALLEST_SIDE).bit_length(), 1) if levels is None else levels
        steps = np.linspace(0 if 0 < low <= 0.05 * high else low, high, max(count, 0)).clip(low)
        # The narrowest lobe needs the largest level, as with an exponent or a smoothness.
        is_reversed = at_high > max(at_low, _SHARP)
        values = (steps[::-1] if is_reversed else steps).tolist()
    elif levels not in (None, len(values)):
        raise ValueError(f"there are {len(values)} values for {levels} levels")
    columns = [np.array(values, float)]
    chain = _probes.prefilter(*_texels_of(environment), lobe._core, size, len(values), columns)
    cubes = [texels.reshape(6, size >> k, size >> k, 3) for k, texels in enumerate(chain)]
    return Probe(cubes, name, list(values))
