"""Images on their way into C++."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import choose
from ._core import _texture

Image = NDArray[Any]
#: Height and width.
Shape = tuple[int, int]
Wrap = Literal["repeat", "clamp"]
Result = TypeVar("Result")

MAX_SIDE: int = _texture.MAX_SIDE

_CURVES = {formula.name: formula for formula in _texture.srgb_formulas()}
srgb_to_linear, linear_to_srgb = _CURVES["srgb_to_linear"], _CURVES["linear_to_srgb"]


def channel(
    values: ArrayLike, scale: float = 1.0, offset: float = 0.0, blends: bool = True
) -> _texture.Channel:
    """A view of a number or a 2D array. uint8 and uint16 are read as [0, 1], then scaled."""
    array = np.atleast_2d(values)
    if array.dtype in (np.uint8, np.uint16):
        scale /= np.iinfo(array.dtype).max
    elif array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float32 if array.dtype.itemsize <= 2 else np.float64)
    return _texture.Channel(np.require(array, requirements="A"), scale, offset, blends)


def channels(image: Image, scale: float = 1.0, offset: float = 0.0) -> list[_texture.Channel]:
    return [channel(image[..., i], scale, offset) for i in range(image.shape[2])]


def size(shape: Sequence[int]) -> _texture.Size:
    return _texture.Size(shape[1], shape[0])


def wraps(wrap: Wrap | Sequence[Wrap]) -> _texture.Wraps:
    """From one mode, or one for u and one for v."""
    modes = [wrap, wrap] if isinstance(wrap, str) else wrap
    if len(modes) != 2:
        raise ValueError(f"wrap is {wrap!r}, but must be one mode, or one for u and one for v")
    return _texture.Wraps(*(choose("wrap", m, _texture.Wrap.__members__) for m in modes))


def mip_shapes(shape: Sequence[int]) -> list[Shape]:
    return [(level.height, level.width) for level in _texture.mip_sizes(size(shape))]


def resize(
    image: Image, shape: Shape, wrap: Wrap | Sequence[Wrap] = "repeat"
) -> NDArray[np.float32]:
    """Shrinks by area and magnifies bilinearly. Integers come out in [0, 1]."""
    return _texture.resize(channels(image), size(shape), wraps(wrap))


def to_unorm8(values: Image) -> NDArray[np.uint8]:
    image = np.atleast_3d(values)
    codes = _texture.resize_to_uint8(channels(image), size(image.shape), wraps("clamp"))
    return codes.reshape(values.shape)


def in_parallel(work: Callable[[Any], Result], items: Sequence[Any]) -> list[Result]:
    """On the core's threads, for work that releases the GIL. The results keep their order."""
    results: dict[int, Result] = {}
    _texture.for_each(len(items), lambda index: results.update({index: work(items[index])}))
    return [results[index] for index in range(len(items))]
