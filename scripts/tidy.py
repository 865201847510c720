"""Runs clang-tidy on all the C++, or on the build's units whose paths contain one of the arguments."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> int:
    entries = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    units = [e for e in entries if any(word in e["file"] for word in sys.argv[1:] or [""])]
    failed = 0
    for unit in units:
        words = shlex.split(unit["command"])
        flags = [word for word in words[1 : words.index("-o")] if not word.startswith("-W")]
        command = ["clang-tidy-22", "--quiet", unit["file"], "--", *flags, "-Wall", "-Wextra"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        print(done.stdout, end="")
        failed += done.returncode != 0
    print(f"clang-tidy: {failed} of {len(units)} units have findings")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
