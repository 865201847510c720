"""Runs clang-tidy on all the C++, or on the folders whose paths contain one of the arguments.

Most of its time goes into third-party headers, so the files of a folder are checked as one unit.
Their unnamed namespaces therefore must not repeat a name.
"""

import json
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> int:
    units: dict[tuple[Path, bool], list[dict[str, str]]] = defaultdict(list)
    for entry in json.loads((ROOT / "build" / "compile_commands.json").read_text()):
        path = Path(entry["file"]).relative_to(ROOT)
        if any(word in str(path.parent) for word in sys.argv[1:] or [""]):
            units[path.parent, path.stem.endswith("_simd")].append(entry)

    failed = 0
    for (folder, is_simd), entries in sorted(units.items()):
        unit = ROOT / "build" / f"tidy_{'_'.join(folder.parts)}{'_simd' * is_simd}.cpp"
        unit.write_text("".join(f'#include "{e["file"]}"  // NOLINT\n' for e in entries))
        words = shlex.split(entries[0]["command"])
        flags = [word for word in words[1 : words.index("-o")] if not word.startswith("-W")]
        # Clang 19 finds deprecated calls inside GCC 12's library. The build reports our own.
        warnings = ["-Wall", "-Wextra", "-Wno-deprecated-declarations"]
        command = ["clang-tidy-19", "--quiet", str(unit), "--", *flags, *warnings]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        print(done.stdout, end="")
        failed += done.returncode != 0
    print(f"clang-tidy: {failed} of {len(units)} units have findings")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
