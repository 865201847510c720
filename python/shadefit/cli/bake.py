"""Fit, and write shader headers, LUTs, a manifest and a report."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from ..io.engines import add_engine_option

    parser.add_argument("recipe", nargs="?", type=Path, help="a TOML recipe (default: every topic)")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out"), metavar="DIR", help="default: out"
    )
    parser.add_argument("--no-report", action="store_true", help="skip report.html, which is slow")
    parser.add_argument("--stamp", type=Path, help="an empty file to touch after a bake")
    parser.add_argument("--depfile", type=Path, help="a Make rule of what the stamp depends on")
    parser.add_argument(
        "--check", action="store_true", help="write nothing; exit with 1 if DIR is stale"
    )
    parser.add_argument(
        "--previews", action="store_true", help="add rendered pictures to the report"
    )
    add_engine_option(parser)


def _bake(arguments: argparse.Namespace) -> None:
    from ..bake import bake, load_recipe
    from ..bake.depfile import encode_depfile, users_files
    from ..io.files import files_read, write_file

    folder, stamp = arguments.output, arguments.stamp
    if arguments.depfile and not stamp:
        raise ValueError("--depfile needs --stamp, which is the target of its rule")
    with files_read() as read:
        recipe = load_recipe(arguments.recipe, arguments.engine)
        files = bake(recipe, folder, arguments.previews, report=not arguments.no_report)
    if arguments.depfile:
        write_file(arguments.depfile, encode_depfile(stamp, users_files(read), files))
    if stamp:
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.touch()
    hint = "" if arguments.no_report else f"; see {folder / 'report.html'}"
    print(f"{len(files)} files in {folder}{hint}")


def run(arguments: argparse.Namespace) -> int:
    from ..bake import load_recipe, stale_files

    if not arguments.check:
        _bake(arguments)
        return 0
    recipe, folder = load_recipe(arguments.recipe, arguments.engine), arguments.output
    stale = stale_files(recipe, folder)
    if stale:
        print(f"shadefit: {folder} is stale: {', '.join(stale)}", file=sys.stderr)
    else:
        print(f"{folder} is up to date")
    return 1 if stale else 0
