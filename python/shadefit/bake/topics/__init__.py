"""One module per topic, found by its name, which is also its table in a recipe.

Each has a `Settings` schema whose defaults give the default bake, and a function
`bake(settings) -> list[Header]`.
"""

import importlib
import pkgutil
from types import ModuleType

NAMES = sorted(found.name for found in pkgutil.iter_modules(__path__))


def load(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name}")
