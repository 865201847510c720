"""A topic's table in a recipe, made from the settings that its C++ declares."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from . import _core
from ._settings import Declaration
from .io.schema import DistinctNames, Name, Schema

_DEGREES = "_degrees"


def _in_degrees(radians: float) -> float:
    # The rounding returns 60 for an angle that was declared as 60 degrees.
    return round(math.degrees(radians), 9)


def _bounded(number: type, rule: _core.SettingRule) -> Any:
    limits = rule.range
    ends = {"gt" if limits.open_low else "ge": limits.low}
    ends["lt" if limits.open_high else "le"] = limits.high
    convert = _in_degrees if rule.is_angle else number
    bounds: Any = {key: convert(end) for key, end in ends.items() if math.isfinite(end)}
    return Annotated[number, Field(**bounds)]


def _annotation(kind: Any, rule: _core.SettingRule) -> Any:
    match kind:
        case dict():
            return schema_of(kind)
        case tuple():
            return Literal[kind]
        case [item]:
            items: Any = list[_annotation(item, rule)]  # type: ignore[misc]
            return Annotated[items, DistinctNames] if isinstance(item, dict) else items
        case [item, *_]:
            sides: Any = list[_annotation(item, rule)]  # type: ignore[misc]
            return Annotated[sides, Field(min_length=len(kind), max_length=len(kind))]
        case bool():
            return bool
        case str():
            return Name
        case _:
            return _bounded(type(kind), rule)


def _as_written(kind: Any, value: Any) -> Any:
    """A default as a recipe would spell it."""
    if isinstance(kind, dict):
        written = {}
        for name, (inner, _, rule) in kind.items():
            if rule.is_angle:
                written[name + _DEGREES] = _in_degrees(value[name])
            else:
                written[name] = _as_written(inner, value[name])
        return written
    return [_as_written(kind[0], item) for item in value] if isinstance(kind, list) else value


def schema_of(declaration: Declaration, **own: Any) -> type[Schema]:
    """The recipe's table. `own` gives (type, default) for what a recipe spells in its own way.

    A default of None leaves the choice to C++.
    """
    fields: dict[str, Any] = {}
    for name, (kind, default, rule) in declaration.items():
        if name not in own:
            written = _in_degrees(default) if rule.is_angle else _as_written(kind, default)
            field = Field(... if rule.is_required else written, validate_default=True)
            fields[name + _DEGREES * rule.is_angle] = (_annotation(kind, rule), field)
    return create_model("Settings", __base__=Schema, **fields, **own)


def settings_of(table: Any) -> Any:
    """A recipe's table as C++ takes it. A table of the topic's own has a method `settings`."""
    if isinstance(table, list):
        return [settings_of(item) for item in table]
    if not isinstance(table, Schema):
        return table
    if hasattr(table, "settings"):
        return table.settings()
    return {
        key.removesuffix(_DEGREES): (math.radians if key.endswith(_DEGREES) else settings_of)(value)
        for key, value in table
        if value is not None
    }
