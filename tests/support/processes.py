"""The time and memory of a command, for the benchmarks."""

import subprocess
import sys
from pathlib import Path

# A child's peak starts from its parent's size, so a small process starts it.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_measured(program, *arguments):
    """Seconds and peak megabytes of a program in this environment."""
    command = [sys.executable, "-c", _MEASURE, Path(sys.executable).with_name(program), *arguments]
    seconds, peak = subprocess.run(command, check=True, capture_output=True).stdout.split()
    return float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6
