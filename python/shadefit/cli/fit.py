"""Turn a table into shader code: a fitted model, a searched formula and a LUT."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from ..io.engines import add_engine_option

    add = parser.add_argument
    add("table", type=Path, help="a CSV file, with the inputs in its first columns")
    add("-o", "--output", type=Path, metavar="DIR", help="default: TABLE_fit, in this folder")
    add("--max-ops", type=int, default=8, metavar="N", help="the formula's budget (default: 8)")
    add("--inputs", nargs="+", metavar="COLUMN", help="default: the columns that are not outputs")
    add("--outputs", nargs="+", metavar="COLUMN", help="default: the last, or all but --inputs")
    add(
        "--model",
        metavar="EXPR",
        help='as in "a * exp2(b * x)"; default: the best rational function',
    )
    add("--seconds", type=float, help="how long to search (default: 10)")
    add("--steps", type=int, help="how many formulas to try; alone, it makes the run reproducible")
    add("--seed", type=int, default=0)
    add("--transcendental-price", type=int, default=1, metavar="N", help="in ops (default: 1)")
    add("--relative", action="store_true", help="minimise the formulas' relative error")
    add("--precision", choices=["float", "half"], default="float", help="of the formulas")
    add("--lut-error", type=float, metavar="E", help="default: the best formula's max error")
    add("--name", default="fit", help="of the header")
    add("--prefix", default="sf_", help="of every name in it")
    add_engine_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from ..bake.folder import write_folder
    from ..bake.recipe import Options
    from ..bake.table_job import TableJob

    folder = arguments.output or Path(f"{arguments.table.stem}_fit")
    options = Options.parse({"prefix": arguments.prefix, "engine": arguments.engine})
    job = TableJob(arguments)
    write_folder(lambda: [job.run()], options, folder, command=f"fit --name {arguments.name}")
    print(*job.summary, f"See {folder / 'report.html'}", sep="\n")
    return 0
