"""The topics: each package with a `recipe` module. Its name is also its table in a recipe.

That module has a `Settings` schema whose defaults give the default bake, and a function
`bake(settings) -> list[Products]`.
"""

import importlib
from pathlib import Path
from types import ModuleType

_HERE = Path(__file__).parent
NAMES = sorted(p.parent.name for p in _HERE.parent.glob("*/recipe.py") if p.parent != _HERE)


def load(name: str) -> ModuleType:
    return importlib.import_module(f"shadefit.{name}.recipe")
