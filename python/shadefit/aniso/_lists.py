"""Lists of materials, and the report on them."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from ..io.files import PathLike, reading, writing_in
from ..io.outputs import check_source, encode_record, listing_of, publish, read_record, record_of
from ..io.schema import Schema, check_version
from ._compile import Compiled, name_of, separate_materials
from ._settings import Material

REPORT = "report.json"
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


def earlier_reports(folder: Path) -> dict[str, Any]:
    """By name, the materials of the folder's report that still have a texture beside it."""

    def parse(data: Any) -> dict[str, Any]:
        reports = _Report.parse(data).materials
        return {r["name"]: r for r in reports if any((folder / f).exists() for f in r["files"])}

    return read_record(folder / REPORT, parse) or {}


def add_to_folder(compiled: Compiled, folder: Path, source: Path | None, is_named: bool) -> None:
    """Writes the textures, and adds them to the report. `source` is the material's first file."""
    # Another run may have added to the report while this one was compiling.
    with writing_in(folder):
        reports, files = earlier_reports(folder), compiled.pieces()
        earlier = reports.get(compiled.name, {"files": {}})
        record = record_of(folder, files, source, earlier, earlier["files"])
        if not is_named:
            check_source(folder, compiled.name, earlier, record)
        reports[compiled.name] = compiled.report | record
        listed = listing_of(earlier, earlier["files"]) | {REPORT: None}
        report = report_file(list(reports.values()))
        publish(folder, {**files, REPORT: report}, listed, compiled.inputs)


def report_file(reports: Sequence[Mapping[str, Any]]) -> bytes:
    report = {"version": VERSION, "materials": reports}
    return encode_record(report)
