"""Settings that name input files, in recipes, lists and command lines alike."""

import argparse
import re
import types
import typing
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from .images import split_channel
from .schema import Schema


def _beside_list(path: str, info: ValidationInfo) -> str:
    return str(Path((info.context or {}).get("folder", "")) / path)


def _path_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


def _unit_number_or_path(value: str | float, info: ValidationInfo) -> str | float:
    if isinstance(value, str):
        if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?", value):
            return _beside_list(value, info)
        value = float(value.replace(",", "."))
    if not 0 <= value <= 1:
        raise ValueError("a constant must be in [0, 1]")
    return value


def _file_stem(name: str) -> str:
    if not re.fullmatch(r'[^\x00-\x1f<>:"/\\|?*]{1,128}', name):
        raise ValueError('it starts file names, so use up to 128 characters and none of <>:"/\\|?*')
    return name


#: Relative to the file that names it.
File = Annotated[str, BeforeValidator(_path_text), AfterValidator(_beside_list)]
#: FILE, FILE:CHANNEL, or a number in [0, 1].
Map = Annotated[str | float, BeforeValidator(_path_text), AfterValidator(_unit_number_or_path)]
Stem = Annotated[str, AfterValidator(_file_stem)]


def named_files(settings: Any) -> list[Path]:
    """The existing files that settings name, at any depth."""
    if isinstance(settings, Schema):
        settings = list(vars(settings).values())
    if isinstance(settings, list):
        return [path for each in settings for path in named_files(each)]
    paths = [split_channel(settings)[0]] if isinstance(settings, str) else []
    return [path for path in paths if path.is_file()]


def _option_of(annotation: Any) -> dict[str, Any]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation in (File, Map):
        return {"metavar": "FILE" if annotation == File else "MAP"}
    if origin in (Annotated, typing.Union, types.UnionType):
        return _option_of(arguments[0])
    if origin is list:
        return _option_of(arguments[0]) | {"nargs": "+"}
    if origin is Literal:
        return {"choices": arguments}
    if annotation is bool:
        return {"action": argparse.BooleanOptionalAction}
    return {"type": annotation, "metavar": "N"} if annotation in (int, float) else {}


def add_options(parser: argparse.ArgumentParser, schema: type[Schema]) -> None:
    """An option for each described key. One that is not given stays out of the result."""
    hints = typing.get_type_hints(schema, include_extras=True)
    for key, field in schema.model_fields.items():
        if field.description:
            shown = (
                " ".join(map(str, field.default)) if type(field.default) is list else field.default
            )
            default = "" if field.is_required() or shown is None else f" (default: {shown})"
            parser.add_argument(
                f"--{key.replace('_', '-')}",
                default=argparse.SUPPRESS,
                help=field.description + default,
                **_option_of(hints[key]),
            )


def given_options(arguments: argparse.Namespace, schema: type[Schema]) -> dict[str, Any]:
    return {key: value for key, value in vars(arguments).items() if key in schema.model_fields}
