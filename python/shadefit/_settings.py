"""The settings that C++ declares: see cpp/include/shadefit/products/settings.h."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, Literal

#: By the name of a setting: its kind, its default and its rule.
Declaration = Mapping[str, Any]


def defaults_of(declaration: Declaration) -> Any:
    """An object with each setting's default as an attribute."""
    return SimpleNamespace(**{name: default for name, (_, default, _) in declaration.items()})


def choices_of(declaration: Declaration, name: str) -> Any:
    """The type of a setting that is an enum, as a Literal of its names."""
    return Literal[declaration[name][0]]
