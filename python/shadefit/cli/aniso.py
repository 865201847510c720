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
    from ..aniso import Material, compile_material
    from ..aniso._lists import distinct_materials, earlier_reports, load_materials, report_file
    from ..io.files import check_writable, write_files
    from ..io.sources import given_options, named_files

    options, report = given_options(arguments, Material), arguments.output / "report.json"
    check_writable(report)
    reports = earlier_reports(report.expanduser())
    listed = (
        load_materials(arguments.list, options) if arguments.list else [Material.parse(options)]
    )
    inputs = named_files(listed)
    for material in distinct_materials(listed):
        compiled = compile_material(material)
        reports[compiled.name] = compiled.report
        files = compiled.pieces() | {"report.json": report_file(list(reports.values()))}
        write_files({arguments.output / name: content for name, content in files.items()}, inputs)
        for warning in compiled.report["warnings"]:
            print(f"shadefit: warning: {compiled.name}: {warning}", file=sys.stderr)
        top = compiled.report["levels"][0]
        repaired = "".join(f", {n} repaired ({why})" for why, n in top["repaired"].items() if n)
        print(
            f"{compiled.name}: {top['width']}x{top['height']}, "
            f"{len(compiled.report['levels'])} levels{repaired}"
        )
        del compiled, files
    print(f"see {report}")
    return 0
