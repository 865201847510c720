"""Ground truth, fitted approximations, shader headers and LUTs for real-time shading models.

Each topic is a module, such as `shadefit.fuzz`, and loads on first use.
"""

import importlib
import pkgutil
from typing import Any

from ._core import Formula, __version__, instruction_set, set_thread_count, thread_count
from ._custom.families import polynomial, rational
from ._custom.fitting import fit
from ._custom.importing import shader
from ._custom.searching import search
from ._custom.simplifying import simplify
from ._custom.tabulating import tabulate
from ._fit import Fit
from ._lut import Lut

__all__ = [
    "Fit",
    "Formula",
    "Lut",
    "__version__",
    "fit",
    "instruction_set",
    "polynomial",
    "rational",
    "search",
    "set_thread_count",
    "shader",
    "simplify",
    "tabulate",
    "thread_count",
]


def _modules() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(__path__) if found.name[0] != "_"]


def __getattr__(name: str) -> Any:
    if name in _modules():
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_modules()])
