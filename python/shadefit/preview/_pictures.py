"""Rendering, comparing and showing."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import fuzz, skin
from .._images import linear_to_srgb, to_unorm8
from ..io.files import write_file
from ..io.image_writers import encode_png
from ._gpu import shade
from ._looks import Fuzz, Lighting, Look, Skin
from ._shapes import Shape

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Material = Look | Skin | fuzz.Material | skin.Profile
ShapeLike = Shape | str | os.PathLike[str]

_BACKGROUND = 0.012
_STUDIO = Lighting()


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    #: Linear RGB, shaped (height, width, 3).
    radiance: NDArray[np.float32]

    def srgb(self) -> NDArray[np.uint8]:
        return to_unorm8(linear_to_srgb(self.radiance.clip(0, 1)))

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"{path} must end in .png")
        write_file(path, self._repr_png_())

    def _repr_png_(self) -> bytes:
        return encode_png(self.srgb())


def _look(material: Material) -> Look | Skin:
    if isinstance(material, fuzz.Material):
        return Fuzz(material, step="deferred" if material.deferred else "full")
    if not isinstance(material, skin.Profile) and not hasattr(material, "shader"):
        raise TypeError(f"the material is {material!r}, but must be a Fuzz, Skin, Wet or Aniso")
    return Skin(material) if isinstance(material, skin.Profile) else material


def _image(mask: Any, colours: Any) -> NDArray[np.float32]:
    image = np.full((*mask.shape, 3), _BACKGROUND, np.float32)
    image[mask] = colours
    return image


def _shaded(
    look: Look | Skin, shape: ShapeLike, lighting: Lighting, size: int
) -> tuple[Any, Any, Any]:
    shader = look.shader()
    mask, pixels = Shape.of(shape).pixels(size, look if isinstance(look, Skin) else None)
    values = {**shader.values, **lighting.values()}
    return mask, pixels, shade(shader.header, shader.body, values, shader.textures, pixels)


def _checked_size(size: int) -> int:
    if not 8 <= size <= 1024:
        raise ValueError(f"size is {size}, but must be in [8, 1024]")
    return size


def render(
    material: Material, shape: ShapeLike = "sphere", lighting: Lighting = _STUDIO, size: int = 320
) -> Picture:
    """A material on "sphere", "cloth", "face", a mesh file or a Shape, at four samples a pixel."""
    mask, _, colours = _shaded(_look(material), shape, lighting, 2 * _checked_size(size))
    return Picture(_image(mask, colours).reshape(size, 2, size, 2, 3).mean(axis=(1, 3)))


def side_by_side(pictures: Mapping[str, Picture], columns: int | None = None) -> Figure:
    """Pictures under their titles."""
    from ..plot.figures import panels, plain

    columns = columns or len(pictures)
    figure, all_axes = panels(columns, math.ceil(len(pictures) / columns), size=(2.4, 2.65))
    for axes in all_axes:
        axes.set_axis_off()
    for axes, (title, picture) in zip(all_axes, pictures.items(), strict=False):
        axes.imshow(picture.srgb())
        axes.set_title(plain(title), fontsize=10)
    return figure


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    shader: Picture
    truth: Picture
    #: Of the linear radiance, over the pixels that the shape covers.
    rms_error: float

    def plot(self) -> Figure:
        difference = Picture(4 * np.abs(self.shader.radiance - self.truth.radiance))
        title = f"4 × difference, RMS {self.rms_error:.2g}"
        return side_by_side({"shader": self.shader, "ground truth": self.truth, title: difference})

    def _repr_png_(self) -> bytes:
        from ..plot.figures import png_of

        return png_of(self.plot())


def compare(
    material: Material, shape: ShapeLike = "sphere", lighting: Lighting = _STUDIO, size: int = 160
) -> Comparison:
    """The shader beside the ground truth. The sky is made uniform, as the references need."""
    look, lighting = _look(material), dataclasses.replace(lighting, gradient=0.0)
    shape = Shape.of(shape)
    mask, pixels, colours = _shaded(look, shape, lighting, _checked_size(size))
    values = lighting.values()
    lights = values["u"], values["light"], values["sky"]
    if isinstance(look, Skin):
        truth = look.truth_on(shape.mesh, shape.points(size), *lights)
    else:
        truth = look.truth(pixels, *lights)
    error = float(np.sqrt(np.mean((colours - truth) ** 2)))
    return Comparison(Picture(_image(mask, colours)), Picture(_image(mask, truth)), error)


_SLIDERS = {
    "azimuth": (-3.14, 3.14), "elevation": (-1.57, 1.57), "ambient": (0, 1), "density": (0, 1),
    "spread": (0, 1), "tilt": (0, 1.57), "crush": (0, 3), "wetness": (0, 1), "roughness": (0, 1),
    "porosity": (0, 1), "alpha": (0.02, 1),
}  # fmt: skip


def _numbers(value: Any) -> dict[str, float]:
    return {name: x for name, x in vars(value).items() if isinstance(x, int | float)}


def _with(value: Any, settings: Mapping[str, float]) -> Any:
    changes: dict[str, Any] = {name: settings[name] for name in _numbers(value) if name in settings}
    if isinstance(value, Fuzz):
        changes["material"] = _with(value.material, settings)
    return dataclasses.replace(value, **changes)


def interact(
    material: Material, shape: ShapeLike = "sphere", lighting: Lighting = _STUDIO, size: int = 256
) -> Any:
    """In Jupyter: the picture, with a slider for the light and for each of the material's numbers."""
    import ipywidgets

    look, loaded = _look(material), Shape.of(shape)
    now = (
        _numbers(lighting)
        | _numbers(look)
        | (_numbers(look.material) if isinstance(look, Fuzz) else {})
    )
    sliders = {
        name: ipywidgets.FloatSlider(
            now[name], min=low, max=max(high, now[name]), step=0.01, continuous_update=False
        )
        for name, (low, high) in _SLIDERS.items()
        if name in now
    }

    def draw(**settings: float) -> None:
        from IPython.display import display

        display(render(_with(look, settings), loaded, _with(lighting, settings), size))  # type: ignore[no-untyped-call]

    return ipywidgets.interactive(draw, **sliders)
