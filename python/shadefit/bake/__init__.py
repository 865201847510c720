"""From a recipe to a folder of headers, LUTs, a manifest and a report."""

from .folder import bake, stale_files
from .recipe import Recipe, load_recipe

__all__ = ["Recipe", "bake", "load_recipe", "stale_files"]
