"""Validation of what users store: recipes, saved fits and manifests."""

import difflib
import re
from collections.abc import Mapping, Sequence
from types import UnionType
from typing import Annotated, Any, Self, Union, get_args, get_origin

import pydantic
from pydantic import AfterValidator

_TYPE_NAME = re.compile(r"str|float|int|.*\[.*")


class Schema(pydantic.BaseModel):
    """Refuses unknown keys, NaN, and values of another type, such as "0.5" for a number."""

    model_config = pydantic.ConfigDict(
        extra="forbid", allow_inf_nan=False, strict=True, frozen=True
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _suggest_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            refuse_unknown_keys(data, list(cls.model_fields))
            return {key: cls._as_declared(key, value) for key, value in data.items()}
        return data

    @classmethod
    def _as_declared(cls, key: str, value: Any) -> Any:
        """A tuple is as good as a list, and so is one item alone."""
        declared = cls.model_fields[key].annotation
        options = get_args(declared) if get_origin(declared) in (Union, UnionType) else [declared]
        if value is None or not any(get_origin(option) is list for option in options):
            return value
        return list(value) if isinstance(value, list | tuple) else [value]

    @classmethod
    def parse(cls, data: Any, where: str = "", **context: Any) -> Self:
        """Validate, or raise one ValueError that names the first faulty key."""
        try:
            return cls.model_validate(data, context=context)
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            # The alternatives of a union are steps too, and are named after their types.
            places = (step for step in fault["loc"] if not _TYPE_NAME.fullmatch(str(step)))
            steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in places)
            key = (where + "".join(steps)).lstrip(".")
            message = fault["msg"].removeprefix("Value error, ")
            if isinstance(fault["input"], str | int | float):
                message += f" (got {fault['input']!r})"
            raise ValueError(f"{key}: {message}" if key else message) from None


def refuse_unknown_keys(data: Mapping[str, Any], known: list[str]) -> None:
    for key in data:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
            raise ValueError(f"unknown key {key!r}; {hint}")


def check_version(data: Any, newest: int) -> None:
    """A later format may have other keys, so this comes before the rest of the validation."""
    version = data.get("version") if isinstance(data, Mapping) else None
    if isinstance(version, int) and version > newest:
        raise ValueError(f"its format version is {version}, and this shadefit reads up to {newest}")


def identifier(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name) or len(name) > 64:
        raise ValueError(
            "it becomes a name in shader code, so use up to 64 ASCII letters, digits and single "
            "underscores, and start with a letter"
        )
    return name


def _distinct_names(items: Sequence[Any]) -> Sequence[Any]:
    # Names become file names too, and most users' disks ignore case.
    names = [item.name.lower() for item in items]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"two are called {name!r}")
    return items


#: For topics' settings: a name that goes into shader code, and a list of things with such names.
Name = Annotated[str, AfterValidator(identifier)]
DistinctNames = AfterValidator(_distinct_names)
