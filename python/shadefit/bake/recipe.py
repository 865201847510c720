"""Recipes: what to bake, and in which languages and formats."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from .._arrays import choose
from .._core import MAX_EMBEDDED_TEXELS, SUFFIXES
from ..io.engines import ENGINES, EngineName
from ..io.files import PathLike, reading
from ..io.schema import Schema, check_version, identifier, refuse_unknown_keys
from . import topics
from .own_jobs import OwnJobs

VERSION = 1
_MAX_BYTES = 1 << 20
_ENGINES_EMBED = 32 * 32
#: By language.
FILE_SUFFIXES = SUFFIXES | {"materialx": "mtlx"}


def _prefix(prefix: str) -> str:
    if prefix:
        identifier(prefix.removesuffix("_"))
    return prefix


def _language(name: str) -> str:
    choose("the language", name, FILE_SUFFIXES)
    return name


class LutOptions(Schema):
    formats: list[Literal["dds", "ktx2", "ktx", "exr", "png", "npy", "h"]] = Field(
        default=["dds", "ktx2", "exr", "npy"], min_length=1
    )
    #: By default each table keeps its own format.
    texel: Literal["float32", "float16", "unorm16", "unorm8"] | None = None
    #: Tables of up to this many texels are also written into their headers.
    embed: int = Field(default=0, ge=0, le=MAX_EMBEDDED_TEXELS)


class Options(Schema):
    version: Literal[1] = 1
    prefix: Annotated[str, AfterValidator(_prefix)] = "sf_"
    languages: list[Annotated[str, AfterValidator(_language)]] = Field(
        default=["hlsl", "glsl", "wgsl", "msl", "cpp"], min_length=1
    )
    luts: LutOptions = LutOptions()
    engine: EngineName = None

    @model_validator(mode="before")
    @classmethod
    def _engine_gives_defaults(cls, data: Any) -> Any:
        engine, luts = ENGINES.get(str(data.get("engine"))), data.get("luts", {})
        if engine is None or not isinstance(luts, dict):
            return data
        luts = {"formats": [engine.lut_format], "embed": _ENGINES_EMBED} | luts
        return {"languages": list(engine.languages)} | data | {"luts": luts}


@dataclass(frozen=True)
class Recipe:
    options: Options
    #: Each topic to bake, with its settings.
    topics: dict[str, Schema]
    own: OwnJobs
    #: Where searched formulas are kept.
    folder: Path = field(compare=False)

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
                name: topics.load(name).Settings.parse(
                    data.get(name, {}), name, folder=folder, engine=data.get("engine")
                )
                for name in (named if named or own else topics.NAMES)
            },
            OwnJobs.parse(own, folder=folder),
            Path(folder),
        )


def load_recipe(path: PathLike | None = None, engine: str | None = None) -> Recipe:
    """Read a TOML recipe. With no path: every topic, with its defaults. `engine` replaces its own."""
    given = {"engine": engine} if engine else {}
    if path is None:
        return Recipe.parse(given)
    with reading(path) as file:
        if file.stat().st_size > _MAX_BYTES:
            raise ValueError("it is over 1 MB, which is too large for a recipe")
        return Recipe.parse(
            tomllib.loads(file.read_text(encoding="utf-8-sig")) | given, file.parent
        )
