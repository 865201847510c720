"""How long a plain loop takes to move the bytes of a call."""

import ctypes
import functools

import numpy as np

from .data import ROOT
from .native import compiled
from .timing import best_time, duration


@functools.cache
def _loop():
    return compiled(ROOT / "tests" / "benchmarks" / "memory_loop.cpp").move_floats


@functools.cache
def moving_time(count, inputs, outputs):
    """Of reading and writing that many float32 a point, on every core, into a new array."""
    source, size = np.ones(count * inputs, "f4"), ctypes.c_size_t

    def move():
        results = np.empty(count * outputs, "f4")
        _loop()(source.ctypes, size(inputs), results.ctypes, size(outputs), size(count))

    return best_time(move)


def limit_note(count, inputs, outputs):
    seconds = moving_time(count, inputs, outputs)
    speed = 4 * count * (inputs + outputs) / seconds / 1e9
    return f"only moving the bytes takes {duration(seconds)}, at {speed:.0f} GB/s"
