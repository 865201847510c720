"""The effects table of a recipe."""

from .._core import effects as _effects
from .._products import Products
from .._recipes import schema_of, settings_of
from ..io.schema import Schema

Settings = schema_of(_effects.settings())


def bake(settings: Schema) -> list[Products]:
    return [Products(each) for each in _effects.products(settings_of(settings))]
