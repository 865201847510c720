"""Prints the table of docs/benchmarks.md, from every bench_*.py here or from the topics named.

Each has a generator `rows()` of support.timing.Row.
"""

import importlib
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

if __name__ == "__main__":
    names = [f"bench_{name}" for name in sys.argv[1:]]
    print("| task | shadefit | peer | its time | speed-up | target | note |")
    print("|---|---|---|---|---|---|---|")
    for name in names or sorted(path.stem for path in HERE.glob("bench_*.py")):
        for row in importlib.import_module(name).rows():
            print(row, flush=True)
