"""Peers written in C++, compiled as their users would compile them."""

import ctypes
import subprocess
import tempfile
from pathlib import Path


def compiled(source, *options):
    """The extern "C" functions of a source file."""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "peer.so"
        flags = ["-std=c++23", "-O3", "-march=native", "-shared", "-fPIC", *options]
        subprocess.run(["c++", *flags, source, "-o", library], check=True)
        return ctypes.CDLL(str(library))
