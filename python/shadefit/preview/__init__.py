"""Pictures of materials, made by running the emitted shaders. It needs `shadefit[preview]`.

Calling the module is calling `render`. See docs/preview.md.
"""

import sys
import types
from typing import Any

from ._lighting import Lighting
from ._materials import Aniso, Fuzz, Skin, Wet
from ._pictures import Comparison, Picture, compare, interact, render, side_by_side
from ._scenes import Eye, Layers, Rain, Ripples, WetRoad
from ._shapes import Shape

__all__ = [
    "Aniso",
    "Comparison",
    "Eye",
    "Fuzz",
    "Layers",
    "Lighting",
    "Picture",
    "Rain",
    "Ripples",
    "Shape",
    "Skin",
    "Wet",
    "WetRoad",
    "compare",
    "interact",
    "render",
    "side_by_side",
]


class _Callable(types.ModuleType):
    def __call__(self, *arguments: Any, **options: Any) -> Picture:
        return render(*arguments, **options)


sys.modules[__name__].__class__ = _Callable
