"""Pictures of materials, made by running the emitted shaders. It needs `shadefit[preview]`.

Calling the module is calling `render`. See docs/preview.md.
"""

import sys
import types
from typing import Any

from ._looks import Aniso, Fuzz, Lighting, Skin, Wet
from ._pictures import Comparison, Picture, compare, interact, render, side_by_side
from ._shapes import Shape

__all__ = [
    "Aniso",
    "Comparison",
    "Fuzz",
    "Lighting",
    "Picture",
    "Shape",
    "Skin",
    "Wet",
    "compare",
    "interact",
    "render",
    "side_by_side",
]


class _Callable(types.ModuleType):
    def __call__(self, *arguments: Any, **options: Any) -> Picture:
        return render(*arguments, **options)


sys.modules[__name__].__class__ = _Callable
