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
from ._gpu import PLACE, ROWS, shade
from ._lighting import Lighting
from ._materials import Aniso, Fuzz, Skin, Wet
from ._scenes import Scene
from ._shapes import Shape

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Look = Fuzz | Skin | Wet | Aniso | Scene
Material = Look | fuzz.Material | skin.Profile
ShapeLike = Shape | str | os.PathLike[str] | None

_BACKGROUND = 0.012
#: Below this radiance, tone mapping changes nothing.
_KNEE = 0.55


def _tone_mapped(radiance: Any) -> Any:
    """The shoulder of Khronos's PBR Neutral curve, which keeps hues and fades highlights to white."""
    peak = radiance.max(axis=-1, keepdims=True).clip(_KNEE)
    shown = 1 - (1 - _KNEE) ** 2 / (peak + 1 - 2 * _KNEE)
    colourful = 1 / (1 + 0.15 * (peak - shown))
    return shown * (1 + colourful * (radiance.clip(0) / peak - 1))


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    #: Linear RGB, shaped (height, width, 3).
    radiance: NDArray[np.float32]

    def srgb(self) -> NDArray[np.uint8]:
        """Tone mapped, for a display."""
        return to_unorm8(linear_to_srgb(_tone_mapped(self.radiance).clip(0, 1)))

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"{path} must end in .png")
        write_file(path, self._repr_png_())

    def _repr_png_(self) -> bytes:
        return encode_png(self.srgb())


def _look(material: Material) -> Look:
    if isinstance(material, fuzz.Material):
        return Fuzz(material, step="deferred" if material.deferred else "full")
    if not isinstance(material, Material):
        raise TypeError(f"the material is {material!r}, but must be one from shadefit.preview")
    return Skin(material) if isinstance(material, skin.Profile) else material


def _image(mask: Any, colours: Any) -> NDArray[np.float32]:
    image = np.full((*mask.shape, 3), _BACKGROUND, np.float32)
    image[mask] = colours
    return image


def _lighting_of(look: Look, lighting: Lighting | None) -> Lighting:
    return lighting or (look.lighting if isinstance(look, Scene) else Lighting())


def _pixels(look: Look, shape: ShapeLike, size: int) -> tuple[Any, Any]:
    """Which pixels are covered, and what the shader gets at each."""
    if not isinstance(look, Scene):
        mask, pixels = Shape.of(shape or "sphere").pixels(
            size, look if isinstance(look, Skin) else None
        )
        return mask, look.dressed(pixels.copy())
    if shape is not None:
        raise ValueError(f"{type(look).__name__} is a whole scene, and takes no shape")
    down, across = (2 * np.indices((size, size)).reshape(2, -1) + 1) / size - 1
    pixels = np.zeros((size * size, len(ROWS), 3), np.float32)
    pixels[:, PLACE, 0], pixels[:, PLACE, 1] = across, -down
    return np.ones((size, size), bool), pixels


def _checked_size(size: int) -> int:
    if not 8 <= size <= 1024:
        raise ValueError(f"size is {size}, but must be in [8, 1024]")
    return size


def render(
    material: Material, shape: ShapeLike = None, lighting: Lighting | None = None, size: int = 320
) -> Picture:
    """A scene, or a material on "sphere", "cloth", "face", a mesh file or a Shape.

    It takes four samples a pixel.
    """
    look = _look(material)
    mask, pixels = _pixels(look, shape, 2 * _checked_size(size))
    colours = shade(look.shader(_lighting_of(look, lighting)), pixels)
    return Picture(_image(mask, colours).reshape(size, 2, size, 2, 3).mean(axis=(1, 3)))


def side_by_side(
    pictures: Mapping[str, Picture], columns: int | None = None, inches: float = 2.4
) -> Figure:
    """Pictures under their titles, each this many inches wide."""
    from ..plot.figures import panels, plain

    columns = columns or len(pictures)
    figure, all_axes = panels(
        columns, math.ceil(len(pictures) / columns), size=(inches, inches + 0.25)
    )
    for axes in all_axes:
        axes.set_axis_off()
    for axes, (title, picture) in zip(all_axes, pictures.items(), strict=False):
        axes.imshow(picture.srgb())
        axes.set_title(plain(title), fontsize=9)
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
    material: Material, shape: ShapeLike = None, lighting: Lighting | None = None, size: int = 160
) -> Comparison:
    """The shader beside the ground truth, which sums the exact material over all the light."""
    look = _look(material)
    if isinstance(look, Scene):
        raise ValueError(f"{type(look).__name__} is a whole scene, and has no ground truth")
    shape, lighting = Shape.of(shape or "sphere"), _lighting_of(look, lighting)
    mask, pixels = _pixels(look, shape, _checked_size(size))
    colours = shade(look.shader(lighting), pixels)
    if isinstance(look, Skin):
        truth = look.truth_on(shape.mesh, shape.points(size), pixels, lighting)
    else:
        truth = look.truth(pixels, lighting)
    error = float(np.sqrt(np.mean((colours - truth) ** 2)))
    return Comparison(Picture(_image(mask, colours)), Picture(_image(mask, truth)), error)


_SLIDERS = {
    "azimuth": (-3.14, 3.14), "elevation": (-1.57, 1.57), "ambient": (0, 1), "density": (0, 1),
    "spread": (0, 1), "tilt": (0, 1.57), "crush": (0, 3), "wetness": (0, 1), "roughness": (0, 1),
    "porosity": (0, 1), "alpha": (0.02, 1), "time": (0, 4), "gaze": (-0.7, 0.7), "pupil": (0.1, 0.7),
    "opening": (0, 0.8), "mist": (0, 1), "intensity": (0, 1), "mud": (0, 1), "moss": (0, 1),
    "water_level": (-2, 4), "puddles": (0, 1),
}  # fmt: skip


def _numbers(value: Any) -> dict[str, float]:
    return {name: x for name, x in vars(value).items() if isinstance(x, int | float)}


def _with(value: Any, settings: Mapping[str, float]) -> Any:
    changes: dict[str, Any] = {name: settings[name] for name in _numbers(value) if name in settings}
    if isinstance(value, Fuzz):
        changes["material"] = _with(value.material, settings)
    return dataclasses.replace(value, **changes)


def interact(
    material: Material, shape: ShapeLike = None, lighting: Lighting | None = None, size: int = 256
) -> Any:
    """In Jupyter: the picture, with a slider for the light and for each of the material's numbers."""
    import ipywidgets

    look = _look(material)
    loaded, lighting = shape and Shape.of(shape), _lighting_of(look, lighting)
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
