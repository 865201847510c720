"""The fuzz table of a recipe."""

from .._core import fuzz as _fuzz
from .._products import Products
from .._recipes import schema_of, settings_of
from ..io.schema import Schema

Settings = schema_of(_fuzz.settings())


def bake(settings: Schema) -> list[Products]:
    return [Products(_fuzz.products(settings_of(settings)))]
