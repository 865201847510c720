"""Compile a painted target into a small map over tiling detail."""

import argparse
import sys
from pathlib import Path
from typing import Any


class _LayerOption(argparse.Action):
    """Belongs to the latest --detail, or to the first if it comes before them all."""

    def __call__(self, parser: Any, arguments: Any, values: Any, option: Any = None) -> None:
        layers = vars(arguments).setdefault("layers", [{}])
        if self.dest == "detail" and "detail" in layers[-1]:
            layers.append({})
        if self.dest in layers[-1]:
            parser.error(f"{option} is given twice for one layer: put each after its own --detail")
        layers[-1][self.dest] = values


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from ..detail import Material
    from ..io.sources import add_options

    parser.add_argument("--target", required=True, metavar="FILE", help="the painted map")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out"), metavar="DIR", help="default: out"
    )
    add_options(parser, Material)
    layer = parser.add_argument_group("layers", "Up to three, each a --detail and its options.")
    number, pair = {"type": float, "metavar": "N"}, {"type": float, "metavar": "N", "nargs": "+"}
    options: dict[str, tuple[str, dict[str, Any]]] = {
        "detail": ("the tile; a compressed DDS is kept as it is", {"required": True}),
        "tiling": ("repeats across the target, in u and v", pair),
        "rotation-degrees": ("turns the tile counter-clockwise", number),
        "offset": ("in tiles", pair),
        "hue-degrees": ("is added to the hue", number),
        "saturation": ("multiplies the saturation", number),
        "value": ("multiplies the value", number),
        "mask": ("FILE, FILE:CHANNEL or a constant", {}),
    }
    for name, (text, more) in options.items():
        layer.add_argument(f"--{name}", action=_LayerOption, help=text, **more)


def run(arguments: argparse.Namespace) -> int:
    from ..detail import Material, compile_map
    from ..io.files import check_writable
    from ..io.sources import given_options

    check_writable(arguments.output, is_folder=True)
    compiled = compile_map(**given_options(arguments, Material))
    compiled.save(arguments.output)
    report, top = compiled.report, compiled.report["levels"][0]
    for warning in report["warnings"]:
        print(f"shadefit: warning: {warning}", file=sys.stderr)
    for note in report["notes"]:
        print(note)
    print(
        f"{compiled.name}: RMSE {top['rmse']:.2f} (direct {top['direct_rmse']:.2f}), "
        f"{report['bytes_saved']} bytes saved, {top['unreachable']} texels unreachable; "
        f"see {arguments.output / f'{compiled.name}_report.json'}"
    )
    return 0
