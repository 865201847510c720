"""fits/ holds what the default recipe gives today. `make fits` refreshes it."""

import json
import re

import numpy as np
import pytest

from shadefit import _core
from shadefit.bake import topics
from support.baked import default_headers
from support.data import ROOT

NUMBER = r"(?<![\w.])\d+\.?\d*(?:e[-+]?\d+)?"


def code_and_numbers(text):
    """Signs stay out of the code, since a constant near 0 may change its own."""
    code = re.sub(r"//.*|\s", "", text)
    numbers = [
        float(number)
        for number in re.findall(rf"[-+]?{NUMBER}", re.sub(r"(?<=[-+])\s+|//.*", "", text))
    ]
    return re.sub(rf"[-+]|{NUMBER}", "", code), numbers


def error_with(fit, params):
    """The fit's max error on its plotted points, with other constants."""
    core = fit._core
    assert list(params) == core.parameter_names
    constants = np.array(list(params.values()))
    moved = _core.Fit(
        core.name, core.about, core.inputs, core.parameter_names, constants, core.model,
        core.relative, 0, 0, core.preview, core.precision, None, None, [],
    )  # fmt: skip
    return moved.rechecked().max_error


def check_committed(header, text, facts):
    for fit, entry in zip(header.fits, facts["fits"], strict=True):
        assert error_with(fit, entry["params"]) <= 1.05 * fit.max_error + 1e-6, fit.name
    errors = [entry["max_error"] for entry in facts["fits"] + facts["luts"]]
    now = [result.max_error for result in (*header.fits, *header.luts)]
    assert now == pytest.approx(errors, rel=0.05, abs=1e-6)
    constants = {constant.name: constant.value for constant in header.constants}
    assert constants == pytest.approx(facts["constants"], rel=0.01, abs=1e-4)

    (code, numbers), (committed_code, committed_numbers) = map(
        code_and_numbers, (header.emit("hlsl"), text)
    )
    assert code == committed_code
    # Another C library can move constants that the error hardly depends on. Those passed above.
    is_same_platform = all(
        fit.params == pytest.approx(entry["params"], rel=1e-7)
        for fit, entry in zip(header.fits, facts["fits"], strict=True)
    )
    if is_same_platform:
        assert numbers == pytest.approx(committed_numbers, rel=1e-5)


def committed(header):
    facts = json.loads((ROOT / "fits" / "constants" / f"{header.name}.json").read_text())
    return (ROOT / "fits" / "hlsl" / f"{header.name}.hlsl").read_text(), facts


@pytest.mark.parametrize("topic", topics.NAMES)
def test_committed_results_are_current(topic):
    for header in default_headers(topic):
        check_committed(header, *committed(header))


def test_a_wrong_constant_is_caught():
    (header,) = default_headers("wet")
    _, facts = committed(header)
    for fit, entry in zip(header.fits, facts["fits"], strict=True):
        entry["params"] = fit.params
    text = header.emit("hlsl")
    check_committed(header, text, facts)
    with pytest.raises(AssertionError):
        check_committed(header, re.sub(r"\b2\.5\b", "2.501", text), facts)
    facts["fits"][1]["params"]["c0"] *= 1.01
    with pytest.raises(AssertionError):
        check_committed(header, text, facts)
