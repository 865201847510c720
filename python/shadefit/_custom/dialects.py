"""Where glslang reads a shader otherwise than its engine's own compiler does."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_SHAPES = ["", *"1234", *(f"{rows}x{columns}" for rows in "234" for columns in "234")]


def _aliases(old: str, new: str) -> str:
    return "".join(f"#define {old}{shape} {new}{shape}\n" for shape in _SHAPES)


@dataclass(frozen=True)
class Remedy:
    """It is applied only after its message, because other shaders use the same names otherwise."""

    language: str
    message: str
    prelude: str = ""
    stage: str | None = None


#: To glslang `half` is `float`, so overloads for both collide. `double` keeps them apart.
HALF_OVERLOADS = Remedy(
    "hlsl", "already has a body", _aliases("half", "double") + _aliases("min16float", "double")
)
REMEDIES = [
    HALF_OVERLOADS,
    Remedy("hlsl", "'fixed", _aliases("fixed", "float")),
    Remedy("hlsl", "'float16_t", _aliases("float16_t", "float")),
    Remedy("hlsl", "'select'", "#define select(c, a, b) ((c) ? (a) : (b))\n"),
    Remedy("hlsl", "'(and|or)'", "#define and(a, b) ((a) && (b))\n#define or(a, b) ((a) || (b))\n"),
    Remedy("glsl", "'gl_(Position|Vertex|Instance)", stage="vert"),
    Remedy("glsl", "'attribute'", "#define attribute uniform\n"),
    Remedy("glsl", "'varying'", "#define varying\n"),
    Remedy("glsl", "'gl_FragColor'", "#define gl_FragColor shadefit_out\nvec4 gl_FragColor;\n"),
    Remedy("glsl", "'texture2D'|TEXTURE2D|sampler/image", "#define texture2D texture\n"),
    Remedy("glsl", "'textureCube'|TEXTURECUBE", "#define textureCube texture\n"),
    Remedy("glsl", "unexpected SAMPLE,", "#define sample sample_value\n"),
]

#: glslang's own multiplies by the exponent.
LIT = """float4 lit(float l, float h, float m) {
    return float4(1, max(l, 0), min(l, h) < 0 ? 0 : pow(max(h, 0), m), 1);
}
"""
LIT_SYMBOL = "lit(f1;f1;f1;"
#: glslang compiles `a * b` of two matrices as `mul(a, b)`. This factor tells the two apart.
MARKED_MUL = "#define mul(a, b) (mul(a, b) * 1.0)\n"

_CAST_TO_MATRIX = re.compile(
    r"(?<!\w)(\(\s*(?!u?int|bool)\w+[1-4]x[1-4]\s*\))"
    r"[ \t]*(-?\d+|[A-Za-z_]\w*|\(-?\w+\))(?!\w|\s*(?:[.(\[]|::))"
)
_CONSTANT, _MULTIPLY, _REMAINDER, _MODULO, _SCALE_MATRIX, _MATRIX_PRODUCT = (
    43, 133, 140, 141, 143, 146,
)  # fmt: skip
_HEADER_WORDS = 5
_ONE = int(np.float32(1).view(np.uint32))


def repaired_hlsl(text: str) -> str:
    """glslang fills a matrix with garbage if it is cast from an integer, as in `(float3x3)0`."""
    return _CAST_TO_MATRIX.sub(r"\1(\2 * 1.0)", text)


def repaired_glsl(text: str, version: re.Match[str] | None) -> str:
    """The shader is compiled as the newest GLSL, but must take the `#if`s of its own version."""
    if version and (version[1] == "100" or (version[2] or "").strip() == "es"):
        text = re.sub(r"\bGL_(ES|FRAGMENT_PRECISION_HIGH)\b", "GL_core_profile", text)
    return re.sub(r"\b__VERSION__\b", version[1], text) if version else text


def repair_hlsl_instructions(words: NDArray[np.uint32]) -> None:
    """Gives `fmod` and `%` the dividend's sign, and multiplies matrices by element unless marked."""
    code, starts = words.tolist(), [_HEADER_WORDS]
    while (after := starts[-1] + (code[starts[-1]] >> 16)) < len(code):
        starts.append(after)
    opcodes = {at: code[at] & 0xFFFF for at in starts}
    ones = {code[at + 2] for at in starts if opcodes[at] == _CONSTANT and code[at + 3] == _ONE}
    marked = {
        code[at + 3] for at in starts if opcodes[at] == _SCALE_MATRIX and code[at + 4] in ones
    }
    for at, opcode in opcodes.items():
        if opcode == _MODULO:
            words[at] = code[at] - opcode + _REMAINDER
        elif opcode == _MATRIX_PRODUCT and code[at + 2] not in marked:
            words[at] = code[at] - opcode + _MULTIPLY
