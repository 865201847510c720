"""Lists of materials, and the report on them."""

import json
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from ..io.files import PathLike, reading
from ..io.schema import Schema, check_version
from ._compile import name_of, separate_materials
from ._settings import Material

VERSION = 1
_MAX_BYTES = 16 << 20


class _List(Schema):
    version: Literal[1] = 1
    defaults: dict[str, Any] = {}
    materials: list[dict[str, Any]] = Field(min_length=1)


def load_materials(path: PathLike, overrides: Mapping[str, Any]) -> list[Material]:
    """From TOML: `[[materials]]` tables over a `[defaults]` table."""
    with reading(path) as file:
        if file.stat().st_size > _MAX_BYTES:
            raise ValueError("it is over 16 MB, which is too large for a list")
        data = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        check_version(data, VERSION)
        listed = _List.parse(data)
        return [
            Material.parse(
                {**listed.defaults, **entry, **overrides}, f"materials[{i}]", folder=file.parent
            )
            for i, entry in enumerate(listed.materials)
        ]


def distinct_materials(materials: Iterable[Material]) -> list[Material]:
    """With glTF files opened out, and a check that no two would write the same files."""
    separate = [each for material in materials for each in separate_materials(material)]
    seen = set()
    for name in map(name_of, separate):
        if name.lower() in seen:
            raise ValueError(f"two materials are called {name!r}: give each its own name")
        seen.add(name.lower())
    return separate


class _Report(Schema):
    version: Literal[1]
    materials: list[dict[str, Any]]


def earlier_reports(path: Path) -> dict[str, Any]:
    """By name, the materials of a report whose textures are still beside it."""
    if not path.is_file():
        return {}
    try:
        reports = _Report.parse(json.loads(path.read_bytes())).materials
        return {
            r["name"]: r for r in reports if all((path.parent / f).exists() for f in r["files"])
        }
    except (ValueError, LookupError):
        raise ValueError(
            f"{path} is another program's: move it, or choose another folder"
        ) from None


def report_file(reports: Sequence[Mapping[str, Any]]) -> bytes:
    report = {"version": VERSION, "materials": reports}
    text = json.dumps(report, indent=1, ensure_ascii=False) + "\n"
    # Under an ASCII locale, a name from the command line holds its bytes as surrogates.
    return text.encode(errors="surrogateescape").decode(errors="replace").encode()
