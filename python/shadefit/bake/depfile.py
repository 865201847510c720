"""Tells a build system which files a bake depends on."""

import importlib.util
import re
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from .. import _core


def _source_of(path: Path) -> Path:
    """Python reads a module's cached form in place of the file that its author edits."""
    is_cached = path.suffix == ".pyc" and path.parent.name == "__pycache__"
    return Path(importlib.util.source_from_cache(str(path))) if is_cached else path


def users_files(read: Iterable[Path]) -> list[Path]:
    """Those that exist, and are not Python's, a package's or the system's."""
    others = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    others += [str(Path(__file__).parents[1]), "/proc", "/sys", "/dev"]
    # A report reads the list of fonts, which matplotlib rewrites whenever it likes.
    if matplotlib := sys.modules.get("matplotlib"):
        others.append(matplotlib.get_cachedir())
    return sorted(
        path
        for path in set(map(_source_of, read))
        if path.is_file() and not any(map(path.is_relative_to, others))
    )


def _escaped(path: Path) -> str:
    return re.sub(r"[ #]", r"\\\g<0>", path.absolute().as_posix()).replace("$", "$$")


def encode_depfile(stamp: Path, inputs: Iterable[Path], outputs: Iterable[Path]) -> bytes:
    """A rule in Make's syntax. It lists the outputs too, so that a deleted one is baked again."""
    needs = [*inputs, *outputs, Path(_core.__file__)]
    return " \\\n  ".join([f"{_escaped(stamp)}:", *map(_escaped, needs)]).encode() + b"\n"
