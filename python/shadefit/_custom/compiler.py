"""Compiles GLSL and HLSL to SPIR-V, with glslang."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_SECONDS = 60
_ENTRY = "shadefit_entry"
#: Uniforms need no bindings, no function is dropped or optimised, and the syntax tree is printed.
_FLAGS = ["-V", "--keep-uncalled", "-g", "-Od", "-i", "--auto-map-bindings", "--auto-map-locations"]

# The compiler needs an entry point, which the shader may or may not have, so its own is renamed.
_FRAMES = {
    "glsl": (
        "#version 460\n#extension GL_GOOGLE_include_directive : enable\n#define main shadefit_main\n"
        '#line 1 "{name}"\n{text}\n#undef main\nvoid main() {{}}\n'
    ),
    "hlsl": '#line 1 "{name}"\n{text}\nvoid ' + _ENTRY + "() {{}}\n",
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


def _direction(declaration: str) -> str:
    qualifiers = declaration.partition("' (")[2].partition("structure")[0].split()
    return next((word for word in qualifiers if word in ("out", "inout")), "in")


def compile_shader(
    text: str, name: str, language: str, folders: Sequence[Path], defines: Mapping[str, object]
) -> Compiled:
    """`name` stands for the text in messages, and `folders` are searched for its includes."""
    program = shutil.which("glslangValidator")
    if not program:
        raise OSError(
            "importing a shader needs glslangValidator on the PATH. It comes with the Vulkan SDK, "
            "Debian's glslang-tools and conda-forge's glslang"
        )
    # The newest version of GLSL accepts the functions of the older ones.
    text = re.sub(r"(?m)^[ \t]*#[ \t]*version\b.*", "", text)
    stage = {".vert": "vert", ".comp": "comp"}.get(Path(name).suffix, "frag")
    with tempfile.TemporaryDirectory() as scratch:
        source, binary = Path(scratch, "shadefit_source"), Path(scratch, "module.spv")
        source.write_text(_FRAMES[language].format(name=name, text=text), encoding="utf-8")
        command = [program, *_FLAGS, *_LANGUAGE_FLAGS[language], "-S", stage, "-o", str(binary)]
        command += [f"-I{folder}" for folder in folders]
        command += [f"-D{key}={value}" for key, value in defines.items()]
        try:
            run = subprocess.run(
                [*command, str(source)],
                capture_output=True, encoding="utf-8", errors="replace", timeout=_SECONDS,
            )  # fmt: skip
        except subprocess.TimeoutExpired:
            raise ValueError(f"{name} did not compile within {_SECONDS} seconds") from None
        if run.returncode:
            faults = re.findall(r"(?m)^(?:ERROR|Error):? (.*)", run.stdout + run.stderr)
            raise ValueError(faults[0].strip() if faults else f"{name} does not compile")
        words = np.fromfile(binary, np.uint32)
    found = _DEFINITION.findall(run.stdout)
    return Compiled(words, {s: list(map(_direction, lines.splitlines())) for s, lines in found})
