"""Each topic's default bake, made once per test run."""

import functools

from shadefit.bake import Recipe
from shadefit.bake.products import headers_of


@functools.cache
def default_headers(topic):
    return headers_of(Recipe.parse({topic: {}}))
