"""shadefit.shader"""

import difflib
import functools
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._arrays import choose
from .._core import _shader
from .._formulas import documented
from ..io.files import PathLike, note_read, reading
from .compiler import Compiled, compile_shader

ShaderDomain = Mapping[str, tuple[float, float] | Literal["unit"]]

_LARGEST_SOURCE = 8 << 20
_HLSL_SUFFIXES = {".hlsl", ".hlsli", ".fx", ".fxh", ".usf", ".ush", ".cginc"}


def language_of(path: Path) -> Literal["glsl", "hlsl"]:
    return "hlsl" if path.suffix.lower() in _HLSL_SUFFIXES else "glsl"


def _type_names(symbol: str) -> list[str]:
    """The types in a symbol such as "f(vf3;f1;", as HLSL spells them."""
    scalars = {"f": "float", "i": "int", "u": "uint", "b": "bool", "d": "double"}

    def spelt(code: str) -> str:
        parts = re.fullmatch(r"[vm]?([fiubd])(\d)(\d?)(\[\d+\])?", code)
        if not parts:
            return code.removeprefix("struct-").partition("-")[0]
        kind, first, second, array = parts.groups("")
        return scalars[kind] + first.replace("1", "") + (second and f"x{second}") + array

    return [spelt(code) for code in symbol.partition("(")[2].split(";")[:-1]]


def _symbol_of(function: str, compiled: Compiled) -> str:
    name, _, types = re.sub(r"\s", "", function).partition("(")
    names = {symbol: symbol.partition("(")[0] for symbol in compiled.functions}
    overloads = {",".join(_type_names(s)): s for s in names if names[s] == name}
    if not overloads:
        close = difflib.get_close_matches(name, set(names.values()), n=1)
        hint = f"; did you mean {close[0]}?" if close else ""
        raise ValueError(f"the shader has no function {name}{hint}")
    wanted = re.sub(r"\b(vec|half)(?=\d)|\bhalf\b", "float", types.removesuffix(")"))
    if wanted in overloads or (len(overloads) == 1 and not types):
        return overloads.get(wanted) or next(iter(overloads.values()))
    choices = " or ".join(f'"{name}({key.replace(",", ", ")})"' for key in overloads)
    raise ValueError(f"say which {name} you mean: {choices}")


def _range(name: str, ends: Any) -> _core.Range | None:
    if isinstance(ends, str) and ends == "unit":
        return None
    if np.shape(ends) != (2,) or not -math.inf < ends[0] < ends[1] < math.inf:
        raise ValueError(f'the domain of {name} is {ends!r}: give (low, high), or "unit"')
    return _core.Range(*ends)


def _formula(
    words: NDArray[np.uint32],
    symbol: str,
    directions: list[str],
    origin: str,
    domain: ShaderDomain,
    constants: Mapping[str, ArrayLike],
) -> _core.Formula:
    name = symbol.partition("(")[0]
    formula = _shader.import_function(
        words,
        symbol,
        name,
        _core.About(f"The function {name}, from {origin}.", _core.Provenance.ours, ""),
        [_shader.Direction.__members__[direction.upper()] for direction in directions],
        {key: _range(key, ends) for key, ends in domain.items()},
        {key: np.ravel(value).astype(float) for key, value in constants.items()},
    )
    arguments = (words, symbol, directions, origin, dict(domain), dict(constants))
    vars(formula)["_remake"] = functools.partial(_formula, *arguments)
    vars(formula)["domain"] = {
        argument.name: domain[argument.name]
        for argument in formula.arguments
        if len(domain) == len(formula.arguments)
    }
    return documented(formula)


def shader(
    source: PathLike,
    function: str,
    language: Literal["glsl", "hlsl"] | None = None,
    *,
    domain: ShaderDomain | None = None,
    constants: Mapping[str, ArrayLike] | None = None,
    defines: Mapping[str, object] | None = None,
    include: Sequence[PathLike] = (),
) -> _core.Formula:
    """Import a GLSL or HLSL function, to call on arrays, fit, integrate or emit in any language.

    >>> schlick = shader("float f(float c) { return pow(1.0 - c, 5.0); }", "f")

    Its arguments are its parameters and then the uniforms that it uses. Structs, arrays and matrices
    give one argument for each scalar or vector in them. With `out` parameters it returns a struct.

    source: a file's path, or the code itself.
    function: its name. For an overloaded one, add the types: "F(vec3, float)".
    language: by default, HLSL for a file with one of HLSL's suffixes, and otherwise GLSL.
    domain: each argument's (low, high), or "unit" for a unit vector. By default, any finite value.
    constants: values for parameters and uniforms, which then are not arguments.
    defines, include: macros, and folders to search after the file's own.
    """
    folders = [Path(folder).expanduser() for folder in include]
    if isinstance(source, str) and ("{" in source or "\n" in source):
        text, path, origin = source, Path("<source>"), "shader code"
    else:
        with reading(Path(source).expanduser()) as path:
            if path.stat().st_size > _LARGEST_SOURCE:
                raise ValueError("it is over 8 MB, which is too large for a shader")
            # Bytes that are not UTF-8 can only be in comments, such as a name in a copyright line.
            text, origin = path.read_text(encoding="utf-8-sig", errors="replace"), path.name
    chosen = language or language_of(path)
    choose("language", chosen, dict.fromkeys(("glsl", "hlsl")))
    compiled = compile_shader(text, path.as_posix(), chosen, [path.parent, *folders], defines or {})
    for name in filter(Path.is_file, map(Path, _shader.source_files(compiled.words))):
        note_read(name)
    symbol = _symbol_of(function, compiled)
    directions = compiled.functions[symbol]
    return _formula(compiled.words, symbol, directions, origin, domain or {}, constants or {})
