"""The lobes table of a recipe, which has no keys."""

from .._core import lobes as _lobes
from .._products import Products
from .._recipes import schema_of
from ..io.schema import Schema

Settings = schema_of({})


def bake(settings: Schema) -> list[Products]:
    return [Products(_lobes.products())]
