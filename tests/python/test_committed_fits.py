"""fits/ holds what the default recipe gives today. `make fits` refreshes it."""

import json
import re

import pytest

from shadefit.bake import topics
from support.baked import default_headers
from support.data import ROOT


def without_numbers(code):
    """Another processor family or C library may move the constants, but not the code."""
    return re.sub(r"[-+\s]|\d+\.?\d*(e-?\d+)?|//.*", "", code)


@pytest.mark.parametrize("topic", topics.NAMES)
def test_committed_results_are_current(topic):
    for header in default_headers(topic):
        committed = (ROOT / "fits" / "hlsl" / f"{header.name}.hlsl").read_text()
        assert without_numbers(header.emit("hlsl")) == without_numbers(committed)
        facts = json.loads((ROOT / "fits" / "constants" / f"{header.name}.json").read_text())
        errors = [entry["max_error"] for entry in facts["fits"] + facts["luts"]]
        now = [result.max_error for result in (*header.fits, *header.luts)]
        assert now == pytest.approx(errors, rel=0.1, abs=1e-6)
