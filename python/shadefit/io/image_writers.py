"""(height, width, channels) arrays as PNG and EXR."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray


def encode_png(image: NDArray[Any]) -> bytes:
    """From uint8 or uint16, with no colour chunk."""
    import imagecodecs

    # Two channels would be read as grey and alpha.
    if image.shape[2] == 2:
        image = np.insert(image, 2, 0, axis=2)
    # libpng's defaults take six times as long, to save a third at most.
    options: dict[str, Any] = {"level": 1, "filter": imagecodecs.PNG.FILTER.UP}
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(image), **options))


def encode_exr(image: NDArray[Any]) -> bytes:
    """From float16 or float32, losslessly. A volume's slices are stacked downwards, and counted."""
    import OpenEXR

    count = {"slices": len(image)} if image.ndim == 4 else {}
    image = image.reshape(-1, *image.shape[-2:])
    # Godot refuses a file that has red and green alone.
    if image.shape[2] == 2:
        image = np.insert(image, 2, 0, axis=2)
    names = "Y" if image.shape[2] == 1 else "RGBA"[: image.shape[2]]
    channels = {name: np.ascontiguousarray(image[..., i]) for i, name in enumerate(names)}
    stream = io.BytesIO()
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage, **count}
    OpenEXR.File(header, channels).write(stream)
    return stream.getvalue()
