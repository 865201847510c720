"""Finds a shader's includes, and copies them into a form that glslang reads.

glslang fails on byte-order marks and paths outside ASCII, ignores `#pragma once`, and does not
search for `<names>`. It still decides which includes are active, so a missing one is left to it.
"""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from ..io.files import reading

_LARGEST_SOURCE = 8 << 20
_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]')
_ONCE = re.compile(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b")
VERSION = re.compile(r"(?m)^[ \t]*#[ \t]*version[ \t]+(\d+)([ \t]+\w+)?")


def read_source(path: Path) -> str:
    with reading(path):
        if path.stat().st_size > _LARGEST_SOURCE:
            raise ValueError("it is over 8 MB, which is too large for a shader")
        with path.open("rb") as file:
            is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        # Bytes that are not UTF-8 can only be in comments, such as a name in a copyright line.
        return path.read_text("utf-16" if is_wide else "utf-8-sig", errors="replace")


def _found(name: str, folders: Sequence[Path]) -> Path | None:
    """Windows allows backslashes and any case, and Unreal's paths start with a slash."""
    written = Path(name.replace("\\", "/"))
    steps = written.relative_to(written.anchor).parts
    for path in (folder / written for folder in folders):
        if path.is_file():
            return path
    for path in folders:
        for step in steps:
            others = sorted(path.glob("*")) if not (path / step).exists() else []
            path = next((p for p in others if p.name.lower() == step.lower()), path / step)
        if path.is_file():
            return path
    return None


def gathered(text: str, path: Path, folders: Sequence[Path]) -> list[str]:
    """The text and all that it may include. They include each other by their place in this list.

    The compiler's messages name each by its path, quoted as in a URL.
    """
    files = [(text, path, [path.parent, *folders])]
    places = {path.resolve(): 0}

    def renamed(include: re.Match[str]) -> str:
        if not (found := _found(include[1], nearby)):
            return include[0]
        if found.resolve() not in places:
            places[found.resolve()] = len(files)
            files.append((read_source(found), found, [found.parent, *nearby]))
        return f'#include "{places[found.resolve()]}"'

    copies: list[str] = []
    while len(copies) < len(files):
        text, path, nearby = files[len(copies)]
        # The newest version of GLSL accepts the functions of the older ones.
        text = VERSION.sub("", _INCLUDE.sub(renamed, text))
        text = f'#line 1 "{quote(path.as_posix(), "/<>: ")}"\n{text}\n'
        if _ONCE.search(text):
            guard = f"SHADEFIT_INCLUDED_{len(copies)}"
            text = f"#ifndef {guard}\n#define {guard}\n{text}#endif\n"
        copies.append(text)
    return copies
