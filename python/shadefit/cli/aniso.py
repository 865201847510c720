"""Filter normal and roughness maps into anisotropic mips that an engine loads."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from ..aniso import Material
    from ..io.sources import add_options

    parser.epilog = "A MAP is FILE, FILE:CHANNEL (r, g, b or a), or a number in [0, 1]."
    parser.add_argument("list", nargs="?", type=Path, help="a TOML list of materials")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out"), metavar="DIR", help="default: out"
    )
    add_options(parser, Material)


def run(arguments: argparse.Namespace) -> int:
    from dataclasses import replace

    from ..aniso import Material, compile_material
    from ..aniso._compile import first_file
    from ..aniso._lists import (
        REPORT,
        add_to_folder,
        distinct_materials,
        earlier_reports,
        load_materials,
    )
    from ..io.files import check_writable
    from ..io.sources import given_options, named_files

    options, folder = given_options(arguments, Material), arguments.output.expanduser()
    check_writable(folder / REPORT)
    earlier_reports(folder)
    listed = (
        load_materials(arguments.list, options) if arguments.list else [Material.parse(options)]
    )
    inputs, names = named_files(listed), {material.name for material in listed}
    for material in distinct_materials(listed):
        compiled = replace(compile_material(material), inputs=inputs)
        add_to_folder(compiled, folder, first_file(material), compiled.name in names)
        for warning in compiled.report["warnings"]:
            print(f"shadefit: warning: {compiled.name}: {warning}", file=sys.stderr)
        top = compiled.report["levels"][0]
        repaired = "".join(f", {n} repaired ({why})" for why, n in top["repaired"].items() if n)
        print(
            f"{compiled.name}: {top['width']}x{top['height']}, "
            f"{len(compiled.report['levels'])} levels{repaired}"
        )
        for note in compiled.report["notes"]:
            print(f"{compiled.name}: {note}")
        del compiled
    print(f"see {folder / REPORT}")
    return 0
