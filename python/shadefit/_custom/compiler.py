"""Compiles GLSL and HLSL to SPIR-V, with glslang."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from . import dialects
from .includes import VERSION, gathered

_SECONDS = 60
_ENTRY = "shadefit_entry"
#: Uniforms need no bindings, no function is dropped or optimised, and the syntax tree is printed.
_FLAGS = ["-V", "--keep-uncalled", "-g", "-Od", "-i", "--auto-map-bindings", "--auto-map-locations"]

# The compiler needs an entry point, which the shader may or may not have, so its own is renamed.
_FRAMES = {
    "glsl": (
        "#version 460\n#extension GL_GOOGLE_include_directive : enable\n#define main shadefit_main\n"
        "{text}#undef main\nvoid main() {{}}\n"
    ),
    "hlsl": "{text}void " + _ENTRY + "() {{}}\n",
}
_LANGUAGE_FLAGS = {"glsl": ["-R"], "hlsl": ["-D", "-e", _ENTRY]}

_DEFINITION = re.compile(
    r"Function Definition: (\S+) .*\n.*Function Parameters: *\n((?:\S+ {5,}'.*\n)*)"
)


@dataclass(frozen=True)
class Compiled:
    words: NDArray[np.uint32]
    #: By each function's symbol, as in "f(vf3;f1;": whether each parameter is in, out or inout.
    functions: dict[str, list[str]]
    #: Whether the symbols spell `half` as `double`.
    has_half_overloads: bool


def _direction(declaration: str) -> str:
    qualifiers = declaration.partition("' (")[2].partition("structure")[0].split()
    return next((word for word in qualifiers if word in ("out", "inout")), "in")


def _run(command: list[str], path: Path) -> tuple[str, str]:
    """The syntax tree, and the first error if there is one."""
    try:
        run = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise ValueError(f"{path} did not compile within {_SECONDS} seconds") from None
    faults = re.findall(r"(?m)^(?:ERROR|Error):? (.*)", run.stdout + run.stderr)
    faults.append(f"glslang crashed on {path}, as it does if a called function has no body")
    return run.stdout, unquote(faults[0]).strip() if run.returncode else ""


def compile_shader(
    text: str, path: Path, language: str, folders: Sequence[Path], defines: Mapping[str, object]
) -> Compiled:
    """`path` stands for the text in messages. Its folder and `folders` hold its includes."""
    program = shutil.which("glslangValidator")
    if not program:
        raise OSError(
            "importing a shader needs glslangValidator on the PATH. It comes with the Vulkan SDK, "
            "Debian's glslang-tools and conda-forge's glslang"
        )
    is_hlsl, version = language == "hlsl", VERSION.search(text)
    files = [
        dialects.repaired_hlsl(file) if is_hlsl else dialects.repaired_glsl(file, version)
        for file in gathered(text, path, folders)
    ]
    macros = "".join(
        f"#define {key} {int(value) if isinstance(value, bool) else value}\n"
        for key, value in defines.items()
    )
    calls_lit = is_hlsl and any(re.search(r"\blit\s*\(", file) for file in files)
    prelude = dialects.LIT * calls_lit
    stage = {".vert": "vert", ".comp": "comp"}.get(path.suffix, "frag")
    untried = [remedy for remedy in dialects.REMEDIES if remedy.language == language]
    with tempfile.TemporaryDirectory() as scratch:
        for place, file in enumerate(files):
            Path(scratch, str(place)).write_text(file, encoding="utf-8")
        source, binary = Path(scratch, "source"), Path(scratch, "module.spv")
        command = [program, *_FLAGS, *_LANGUAGE_FLAGS[language], "-o", str(binary), str(source)]
        while True:
            frame = _FRAMES[language].format(text=f'{prelude}{macros}#include "0"\n')
            source.write_text(frame, encoding="utf-8")
            tree, fault = _run([*command, "-S", stage], path)
            if fault:
                remedy = next((r for r in untried if re.search(r.message, fault)), None)
                if not remedy:
                    raise ValueError(fault)
                untried.remove(remedy)
                prelude, stage = prelude + remedy.prelude, remedy.stage or stage
            elif is_hlsl and "matrix-multiply" in tree and dialects.MARKED_MUL not in prelude:
                prelude += dialects.MARKED_MUL
            else:
                break
        words = np.fromfile(binary, np.uint32)
    if is_hlsl:
        dialects.repair_hlsl_instructions(words)
    functions = {
        symbol: list(map(_direction, lines.splitlines()))
        for symbol, lines in _DEFINITION.findall(tree)
        if not (calls_lit and symbol == dialects.LIT_SYMBOL)
    }
    return Compiled(words, functions, dialects.HALF_OVERLOADS.prelude in prelude)
