"""Recipes: what to bake, and in which languages and formats."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from .._arrays import choose
from .._core import SUFFIXES
from ..io.files import PathLike, reading
from ..io.schema import Schema, check_version, identifier, refuse_unknown_keys
from . import topics
from .own_jobs import OwnJobs

VERSION = 1
_MAX_BYTES = 1 << 20


def _prefix(prefix: str) -> str:
    if prefix:
        identifier(prefix.removesuffix("_"))
    return prefix


def _language(name: str) -> str:
    choose("the language", name, SUFFIXES)
    return name


class LutOptions(Schema):
    formats: list[Literal["dds", "ktx2", "exr", "png", "npy", "h"]] = Field(
        default=["dds", "ktx2", "exr", "npy"], min_length=1
    )
    #: By default each table keeps its own format.
    texel: Literal["float32", "float16", "unorm16", "unorm8"] | None = None


class Options(Schema):
    version: Literal[1] = 1
    prefix: Annotated[str, AfterValidator(_prefix)] = "sf_"
    languages: list[Annotated[str, AfterValidator(_language)]] = Field(
        default=list(SUFFIXES), min_length=1
    )
    luts: LutOptions = LutOptions()


@dataclass(frozen=True)
class Recipe:
    options: Options
    #: Each topic to bake, with its settings.
    topics: dict[str, Schema]
    own: OwnJobs
    #: Where searched formulas are kept.
    folder: Path

    @staticmethod
    def parse(data: dict[str, Any], folder: PathLike = "") -> "Recipe":
        """From a recipe's tables. One that names no topic and no job bakes every topic."""
        check_version(data, VERSION)
        refuse_unknown_keys(data, [*Options.model_fields, *OwnJobs.model_fields, *topics.NAMES])
        own = {key: data[key] for key in OwnJobs.model_fields if key in data}
        named = [name for name in topics.NAMES if name in data]
        return Recipe(
            Options.parse({key: data[key] for key in data if key in Options.model_fields}),
            {
                name: topics.load(name).Settings.parse(data.get(name, {}), name, folder=folder)
                for name in (named if named or own else topics.NAMES)
            },
            OwnJobs.parse(own, folder=folder),
            Path(folder),
        )


def load_recipe(path: PathLike | None = None) -> Recipe:
    """Read a TOML recipe. With no path: every topic, with its defaults."""
    if path is None:
        return Recipe.parse({})
    with reading(path) as file:
        if file.stat().st_size > _MAX_BYTES:
            raise ValueError("it is over 1 MB, which is too large for a recipe")
        return Recipe.parse(tomllib.loads(file.read_text(encoding="utf-8-sig")), file.parent)
