"""Rendered pictures for the report."""

from typing import Any

from matplotlib.figure import Figure

from .. import fuzz, preview
from .._recipes import settings_of
from .recipe import Recipe


def _fuzz_figure(material: Any) -> Figure:
    if material.deferred or material.phase != "sggx":
        lambert = preview.render(preview.Fuzz(material, step="base"), "cloth", size=160)
        fuzzy = preview.render(material, "cloth", size=160)
        return preview.side_by_side({"Lambert": lambert, "shader": fuzzy})
    return preview.compare(material, "cloth").plot()


def previews_of(recipe: Recipe) -> dict[str, Figure]:
    """By caption: each material of the recipe, beside its ground truth where it has one."""
    topics: dict[str, Any] = recipe.topics
    figures = {}
    for entry in topics["fuzz"].materials if "fuzz" in topics else []:
        figures[f"fuzz: {entry.name}"] = _fuzz_figure(fuzz.Material(**settings_of(entry)))
    for entry in topics["skin"].materials if "skin" in topics else []:
        if (profile := entry.build()).channels in (1, 3):
            figures[f"skin: {entry.name}"] = preview.compare(profile, "face").plot()
    if "wet" in topics:
        figures["wet: water on clay"] = preview.compare(preview.Wet()).plot()
    if "aniso" in topics:
        figures["aniso: brushed metal"] = preview.compare(preview.Aniso()).plot()
    if "effects" in topics:
        scenes = preview.Eye(), preview.Rain(), preview.Ripples(), preview.Layers()
        pictures = {type(scene).__name__: preview.render(scene, size=200) for scene in scenes}
        figures["effects: with their default settings"] = preview.side_by_side(pictures)
    if "lights" in topics:
        road = preview.render(preview.WetRoad(), size=200)
        figures["lights: the default GGX table"] = preview.side_by_side({"a wet road": road})
    return figures
