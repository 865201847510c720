"""Side-by-side timing for the benchmarks."""

import time
from dataclasses import dataclass, replace


def best_time(function, budget=1.0):
    """Seconds per call: the best of the runs that fit in the budget, and of at least two."""
    best, repeats, runs, end = float("inf"), 1, 0, time.perf_counter() + budget
    while runs < 2 or time.perf_counter() < end:
        start = time.perf_counter()
        for _ in range(repeats):
            function()
        elapsed = time.perf_counter() - start
        best, runs = min(best, elapsed / repeats), runs + 1
        repeats *= 4 if elapsed < 1e-3 else 1
    return best


def once(function):
    """Seconds, for work that is too slow to repeat."""
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


@dataclass
class Row:
    """One line of docs/benchmarks.md. Times are in seconds; `target` is the ratio aimed at."""

    task: str
    ours: float
    peer_name: str
    peer: float
    target: float | None = None
    note: str = ""

    def __str__(self):
        ratio = self.peer / self.ours
        aim = (
            f"{round(self.target, 2):g}×{', missed' * (ratio < self.target)}" if self.target else ""
        )
        cells = (self.task, duration(self.ours), self.peer_name, duration(self.peer))
        return f"| {' | '.join(cells)} | {float(f'{ratio:.3g}'):,.12g}× | {aim} | {self.note} |"


def compare(task, ours, peer_name, peer, target=None, note=""):
    """Times two functions that do the same work."""
    return Row(task, best_time(ours), peer_name, best_time(peer), target, note)


def median_and_worst(rows):
    """Two rows that stand for a sweep over many formulas."""
    rows = sorted(rows, key=lambda row: row.peer / row.ours)
    for which, row in (("median", rows[len(rows) // 2]), ("worst", rows[0])):
        yield replace(row, task=f"{which} of {len(rows)} formulas, {row.task}")
