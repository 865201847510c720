"""Real textures, meshes and optical constants, which are not part of the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(os.environ.get("SHADEFIT_TEST_DATA", ROOT.parent / "shared" / "data"))


def real_data(relative):
    """The path of a data file. If it is absent, the calling test is skipped, or fails in CI."""
    path = FOLDER / relative
    if not path.exists():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{relative} is not in {FOLDER}: set SHADEFIT_TEST_DATA")
    return path
