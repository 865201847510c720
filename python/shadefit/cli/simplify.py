"""Find a cheaper formula for a function in a GLSL or HLSL file."""

import argparse
import re
from pathlib import Path


def _range(text: str) -> tuple[str, tuple[float, float]]:
    try:
        name, low, high = re.split("[=:,]", text)
        return name, (float(low), float(high))
    except ValueError:
        raise argparse.ArgumentTypeError(f"write {text!r} as NAME=LOW:HIGH") from None


def _constant(text: str) -> tuple[str, list[float]]:
    name, _, values = text.partition("=")
    return name, [float(value) for value in values.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from .._core import SUFFIXES

    add = parser.add_argument
    add("file", type=Path)
    add("function", help='its name; with its types if it is overloaded, as in "F(float, float)"')
    add("--domain", nargs="+", type=_range, required=True, metavar="NAME=LOW:HIGH")
    add("--max-error", type=float, required=True, metavar="E")
    add("--relative", action="store_true", help="E is a share of the function's value")
    add("--constant", nargs="+", type=_constant, default=[], metavar="NAME=VALUE")
    add("--precision", choices=["float", "half"], default="float")
    add("--language", choices=["glsl", "hlsl"], help="of the file (default: by its suffix)")
    add("--emit", choices=list(SUFFIXES), help="the language to print (default: the file's)")
    add("-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]")
    add("-I", dest="include", action="append", default=[], metavar="DIR")
    add("--seconds", type=float, default=20.0, help="how long to search (default: 20)")
    add("--seed", type=int, default=0)


def run(arguments: argparse.Namespace) -> int:
    from .._custom.importing import language_of, shader
    from .._custom.simplifying import simplify

    domain = dict(arguments.domain)
    language = arguments.language or language_of(arguments.file)
    original = shader(
        arguments.file, arguments.function, language,
        domain=domain, constants=dict(arguments.constant), include=arguments.include,
        defines={k: v if sign else 1 for k, sign, v in (d.partition("=") for d in arguments.defines)},
    )  # fmt: skip
    for argument in original.arguments:
        if argument.name not in domain or argument.lanes > 1:
            ways = "--constant" if argument.lanes > 1 else "--domain or --constant"
            raise ValueError(f"{original.name} also takes {argument.name}: give it with {ways}")
    best = simplify(
        original, None, arguments.max_error, arguments.seconds, arguments.seed,
        name=original.name, relative=arguments.relative, precision=arguments.precision,
    )  # fmt: skip
    cost = original.cost
    print(f"// {original.name}: {cost.ops} ops, {cost.transcendentals} transcendental.")
    print(f"// Found: {best.ops} ops, {best.transcendentals} transcendental.")
    print(best.emit(arguments.emit or language), end="")
    return 0
