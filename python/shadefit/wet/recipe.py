"""The wet table of a recipe."""

from .._core import wet as _wet
from .._products import Products
from .._recipes import schema_of, settings_of
from ..io.schema import Schema

Settings = schema_of(_wet.liquid_settings())


def bake(settings: Schema) -> list[Products]:
    return [Products(_wet.products(settings_of(settings)))]
