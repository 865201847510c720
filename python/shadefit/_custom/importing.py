"""shadefit.shader"""

import difflib
import functools
import math
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._arrays import choose
from .._core import _shader
from .._formulas import documented
from ..io.files import PathLike
from .compiler import Compiled, compile_shader
from .includes import read_source

ShaderDomain = Mapping[str, tuple[float, float] | Literal["unit"]]

_HLSL_SUFFIXES = {".hlsl", ".hlsli", ".fx", ".fxh", ".usf", ".ush", ".cginc", ".compute"}
#: From other names of types to HLSL's.
_SPELLINGS = [
    (r"\bmat(\d)\b", r"mat\1x\1"),
    (r"\b(vec|mat)(?=\d)", "float"),
    (r"\bivec", "int"),
    (r"\buvec", "uint"),
    (r"\bbvec", "bool"),
    (r"\b(min16float|float16_t|f16vec)", "half"),
]


def language_of(path: Path) -> Literal["glsl", "hlsl"]:
    return "hlsl" if path.suffix.lower() in _HLSL_SUFFIXES else "glsl"


def _type_names(symbol: str, has_half_overloads: bool) -> list[str]:
    """The types in a symbol such as "f(vf3;f1;", as HLSL spells them."""
    scalars = {"f": "float", "i": "int", "u": "uint", "b": "bool", "f16": "half"}
    scalars["d"] = "half" if has_half_overloads else "double"

    def spelt(code: str) -> str:
        parts = re.fullmatch(r"[vm]?(f16|[fiubd])(\d)(\d?)(\[\d+\])?", code)
        if not parts:
            return code.removeprefix("struct-").partition("-")[0]
        kind, first, second, array = parts.groups("")
        return scalars[kind] + first.replace("1", "") + (second and f"x{second}") + array

    return [spelt(code) for code in symbol.partition("(")[2].split(";")[:-1]]


def _symbol_of(function: str, compiled: Compiled) -> str:
    name, _, types = re.sub(r"\s", "", function).partition("(")
    names = {symbol: symbol.partition("(")[0] for symbol in compiled.functions}
    overloads = {
        ",".join(_type_names(s, compiled.has_half_overloads)): s for s in names if names[s] == name
    }
    if not overloads:
        close = difflib.get_close_matches(name, set(names.values()), n=1)
        hint = f"; did you mean {close[0]}?" if close else ""
        raise ValueError(f"the shader has no function {name}{hint}")
    wanted = types.removesuffix(")")
    for pattern, spelling in _SPELLINGS:
        wanted = re.sub(pattern, spelling, wanted)
    for key in (wanted, re.sub(r"\bhalf", "float", wanted)):
        if key in overloads and types:
            return overloads[key]
    if len(overloads) == 1 and not types:
        return next(iter(overloads.values()))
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
    written = symbol.partition("(")[0]
    try:
        formula = _shader.import_function(
            words,
            symbol,
            # Emitted names have no namespaces, and no underscores that some language reserves.
            "_".join(re.findall(r"[A-Za-z0-9]+", written)),
            _core.About(f"The function {written}, from {origin}.", _core.Provenance.ours, ""),
            [_shader.Direction.__members__[direction.upper()] for direction in directions],
            {key: _range(key, ends) for key, ends in domain.items()},
            {key: np.ravel(value).astype(float) for key, value in constants.items()},
        )
    except ValueError as error:
        raise ValueError(unquote(str(error))) from None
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
    include: Sequence[PathLike] | PathLike = (),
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
    folders = [include] if isinstance(include, str | os.PathLike) else include
    # A path may hold braces too, but a function has a statement.
    if isinstance(source, str) and ("\n" in source or re.search(r"\{.*;|\)\s*\{", source)):
        text, path, origin = source, Path("<source>"), "shader code"
    else:
        path = Path(source).expanduser()
        text, origin = read_source(path), path.name
    chosen = language or language_of(path)
    choose("language", chosen, dict.fromkeys(("glsl", "hlsl")))
    compiled = compile_shader(
        text, path, chosen, [Path(folder).expanduser() for folder in folders], defines or {}
    )
    symbol = _symbol_of(function, compiled)
    directions = compiled.functions[symbol]
    return _formula(compiled.words, symbol, directions, origin, domain or {}, constants or {})
