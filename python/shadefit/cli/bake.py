"""Fit, and write shader headers, LUTs, a manifest and a report."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", nargs="?", type=Path, help="a TOML recipe (default: every topic)")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out"), metavar="DIR", help="default: out"
    )
    parser.add_argument(
        "--check", action="store_true", help="write nothing; exit with 1 if DIR is stale"
    )
    parser.add_argument(
        "--previews", action="store_true", help="add rendered pictures to the report"
    )


def run(arguments: argparse.Namespace) -> int:
    from ..bake import bake, load_recipe, stale_files

    recipe, folder = load_recipe(arguments.recipe), arguments.output
    if not arguments.check:
        files = bake(recipe, folder, arguments.previews)
        print(f"{len(files)} files in {folder}; see {folder / 'report.html'}")
        return 0
    stale = stale_files(recipe, folder)
    if stale:
        print(f"shadefit: {folder} is stale: {', '.join(stale)}", file=sys.stderr)
    else:
        print(f"{folder} is up to date")
    return 1 if stale else 0
