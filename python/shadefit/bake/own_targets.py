"""The user's own function in a recipe: a table, a shader's function or a Python one."""

import contextlib
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from .._arrays import choose
from .._custom.importing import shader
from .._custom.model_text import identifiers
from ..io.schema import Name, Schema
from ..io.sources import File
from ..io.tables import read_table

Ends = Annotated[list[float], Field(min_length=2, max_length=2)]


def ranges_of(table: dict[str, list[float]]) -> dict[str, tuple[float, float]]:
    return {name: (low, high) for name, (low, high) in table.items()}


@contextlib.contextmanager
def running(path: Path) -> Iterator[None]:
    """Lets a Python file import its neighbours, and reports its faults by their line."""
    folder, loaded = path.parent.absolute(), set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        if not lines and not isinstance(error, SyntaxError):
            raise
        place = f"{path}:{lines[-1]}" if lines else path
        raise ValueError(f"{place}: {type(error).__name__}: {error}") from None
    finally:
        # Another job's folder may hold other modules of the same names.
        new = set(sys.modules) - loaded
        neighbours = {name for name in new if _is_found_in(folder, sys.modules[name])}
        for name in new:
            if name.partition(".")[0] in neighbours:
                del sys.modules[name]
        sys.path.remove(str(folder))


def _is_found_in(folder: Path, module: ModuleType) -> bool:
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
    return any(Path(place).parent == folder for place in places)


def _python_function(path: Path, name: str) -> Callable[..., Any]:
    names = runpy.run_path(str(path))
    functions = {key: value for key, value in names.items() if callable(value)}
    return choose(f"the function in {path}", name, functions)  # type: ignore[no-any-return]


class OwnFunction(Schema):
    """The keys that say where a function is."""

    name: Name
    shader: File | None = None
    python: File | None = None
    function: str | None = None
    language: Literal["glsl", "hlsl"] | None = None
    include: list[File] = []
    defines: dict[str, str | bool | int | float] = {}
    constants: dict[str, bool | float | list[float]] = {}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        keys = [key for key in ("table", "shader", "python") if key in type(self).model_fields]
        given = [key for key in keys if getattr(self, key)]
        if len(given) != 1:
            raise ValueError(f"give just one of {', '.join(keys)}")
        if (given == ["table"]) != (self.function is None):
            raise ValueError("`function` goes with `shader` and `python`, and they need it")
        for key in {"language", "include", "defines", "constants"} & self.model_fields_set:
            if not self.shader:
                raise ValueError(f"`{key}` goes only with `shader`")
        return self

    def load(self) -> Callable[..., Any]:
        if self.python:
            return _python_function(Path(self.python), self.function or "")
        return shader(
            Path(self.shader or ""), self.function or "", self.language,
            constants=self.constants, defines=self.defines, include=self.include,
        )  # fmt: skip


class OwnTarget(OwnFunction):
    """A function over a domain, or a table's rows."""

    table: File | None = None
    inputs: list[str] = []
    outputs: list[str] = []
    domain: dict[str, Ends] = {}

    def target(self) -> tuple[Any, dict[str, tuple[float, float]]]:
        """The target and the domain, as `fit` takes them."""
        if not self.table:
            if self.inputs or self.outputs:
                raise ValueError("`inputs` and `outputs` go only with `table`")
            if not self.domain:
                raise ValueError("a function needs a domain, as in `domain = { x = [0, 1] }`")
            return self.load(), ranges_of(self.domain)
        columns, domain, _, _ = table_target(Path(self.table), self.inputs, self.outputs)
        for name in self.domain:
            low, high = choose("the domain's input", name, domain)
            if self.domain[name][0] < low or self.domain[name][1] > high:
                raise ValueError(f"the table covers {name} only from {low:g} to {high:g}")
        return columns, domain | ranges_of(self.domain)


def table_target(
    path: Path, inputs: list[str] | None, outputs: list[str] | None
) -> tuple[tuple[Any, ...], dict[str, tuple[float, float]], list[str], list[str]]:
    """The chosen columns, the domain that they span, and the titles of the inputs and outputs."""
    table = read_table(path)
    outputs = outputs or [title for title in table if title not in (inputs or list(table)[:-1])]
    inputs = inputs or [title for title in table if title not in outputs]
    if not inputs or not outputs:
        raise ValueError(f"{path} needs at least one input and one output column")
    if len({*inputs, *outputs}) < len(inputs + outputs):
        raise ValueError("a column is named twice among the inputs and outputs")
    columns = tuple(choose("a column", title, table) for title in inputs + outputs)
    domain = {
        name: (float(column.min()), float(column.max()))
        for name, column in zip(identifiers(inputs), columns, strict=False)
    }
    return columns, domain, inputs, outputs
