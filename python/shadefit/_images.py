"""Images on their way into C++, and work on them in strips of rows."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import choose
from ._core import _image, thread_count

Image = NDArray[Any]
#: Height and width.
Shape = tuple[int, int]
Wrap = Literal["repeat", "clamp"]
Result = TypeVar("Result")

MAX_SIDE = 16384
_STRIP_TEXELS = 1 << 16


def channel(
    values: ArrayLike, scale: float = 1.0, offset: float = 0.0, blends: bool = True
) -> _image.Channel:
    """A view of a number or a 2D array. uint8 and uint16 are read as [0, 1], then scaled."""
    array = np.atleast_2d(values)
    if array.dtype in (np.uint8, np.uint16):
        scale /= np.iinfo(array.dtype).max
    elif array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float32 if array.dtype.itemsize <= 2 else np.float64)
    return _image.Channel(np.require(array, requirements="A"), scale, offset, blends)


def channels(image: Image, scale: float = 1.0, offset: float = 0.0) -> list[_image.Channel]:
    return [channel(image[..., i], scale, offset) for i in range(image.shape[2])]


def size(shape: Sequence[int]) -> _image.Size:
    return _image.Size(shape[1], shape[0])


def wraps(wrap: Wrap | Sequence[Wrap]) -> _image.Wraps:
    """From one mode, or one for u and one for v."""
    modes = [wrap, wrap] if isinstance(wrap, str) else wrap
    if len(modes) != 2:
        raise ValueError(f"wrap is {wrap!r}, but must be one mode, or one for u and one for v")
    return _image.Wraps(*(choose("wrap", m, {"repeat": True, "clamp": False}) for m in modes))


def mip_shapes(shape: Sequence[int]) -> list[Shape]:
    return [(level.height, level.width) for level in _image.mip_sizes(size(shape))]


def resize(
    image: Image, shape: Shape, wrap: Wrap | Sequence[Wrap] = "repeat", rows: range | None = None
) -> NDArray[np.float32]:
    """Shrinks by area and magnifies bilinearly. Integers come out in [0, 1]."""
    rows = range(shape[0]) if rows is None else rows
    return _image.resize(channels(image), size(shape), wraps(wrap), rows.start, rows.stop)


def to_unorm(image: Image, dtype: type, count: int = 0) -> Image:
    """Rounded to uint8 or uint16 codes, with channels of 1 added up to `count`."""
    parts = channels(image) + [channel(1.0)] * (count - image.shape[2])
    convert = _image.resize_to_uint8 if dtype is np.uint8 else _image.resize_to_uint16
    return convert(parts, size(image.shape), wraps("clamp"), 0, len(image))


def to_unorm8(values: Image) -> NDArray[np.uint8]:
    return to_unorm(np.atleast_3d(values), np.uint8).reshape(values.shape)


def in_parallel(work: Callable[[Any], Result], items: Sequence[Any]) -> list[Result]:
    """For work that releases the GIL. The results keep their order."""
    if min(len(items), thread_count()) <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, items))


def in_strips(work: Callable[[range], Result], shape: Sequence[int]) -> list[Result]:
    """Calls `work` on whole rows of 4x4 blocks, in strips that no thread count changes."""
    step = 4 * max(1, _STRIP_TEXELS // (4 * shape[1]))
    return in_parallel(work, [range(y, min(y + step, shape[0])) for y in range(0, shape[0], step)])
