"""The `shadefit` command.

Each module here is a subcommand. Its docstring is the help, and it has `add_arguments(parser)` and
`run(arguments) -> exit status`. It imports what it needs inside `run`, so that start-up stays quick.
"""

import argparse
import importlib
import io
import logging
import pkgutil
import sys
from collections.abc import Sequence

from .. import __version__


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="shadefit")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        command = commands.add_parser(found.name, help=module.__doc__, description=module.__doc__)
        # Some commands take their options from a schema, which is slow to import.
        if found.name in words:
            module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Exits with 2 after a fault in the input, and with 130 after Ctrl-C."""
    # A build log's encoding may lack the letters of a name, which must not fail the build.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = _parser(sys.argv[1:] if argv is None else argv).parse_args(argv)
    log, printer = logging.getLogger("shadefit"), logging.StreamHandler(sys.stdout)
    log.setLevel(logging.INFO)
    log.addHandler(printer)
    try:
        return int(arguments.run(arguments))
    except KeyboardInterrupt:
        print("shadefit: interrupted", file=sys.stderr)
        return 130
    except (ValueError, OSError, MemoryError, ImportError) as error:
        cause = "out of memory" if isinstance(error, MemoryError) else str(error)
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        print(f"shadefit: {cause}", file=sys.stderr)
        return 2
    finally:
        log.removeHandler(printer)
