"""shadefit.search, and the command that uses it."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import shadefit
from shadefit import search
from shadefit.cli import main
from support.shader_checks import assert_runs_everywhere
from support.shading_functions import DFG_DOMAIN, HELD_OUT, UNIT, dfg, fresnel


def test_it_finds_a_formula_that_is_exact():
    found = search(lambda x: 3 * np.exp2(-2 * x * x) + 0.5, UNIT, 4, steps=200_000)
    assert found.ops <= 4 and found.max_error < 1e-6


def test_the_front_improves_and_its_errors_are_true():
    target, domain = HELD_OUT["error function"]
    found = search(target, domain, 6, steps=200_000)
    x = np.linspace(*domain["x"], 100_001)
    assert len(found.front) >= 4 and found.ops <= 6
    assert np.all(np.diff([fit.max_error for fit in found.front]) < 0)
    assert np.all(np.diff([fit.ops for fit in found.front]) > 0)
    for fit in found.front:
        # The stated error is float32's, which differs by a few units in the last place.
        assert (
            abs(fit.max_error - np.abs(fit(x) - target(x)).max()) <= 0.01 * fit.max_error + 2.0**-21
        )
        assert (
            np.abs(fit(x.astype("f4")) - target(x)).max()
            < fit.float32_error + 1e-6
            < fit.half_error + 1e-5
        )
    assert 5 * found.max_error < shadefit.fit(shadefit.polynomial(6), target, domain).max_error
    assert_runs_everywhere(found.formula)


def test_two_outputs_share_their_ops():
    found = search(dfg, DFG_DOMAIN, 11, steps=150_000)
    assert found.ops <= 11 and found.max_error < 0.462 / 2  # Karis's formula, at 11 ops too.


def test_a_seed_gives_one_result_at_any_thread_count():
    results = []
    for threads in (1, 3):
        shadefit.set_thread_count(threads)
        results.append(search(np.arccos, UNIT, 5, steps=50_000, seed=7).emit("hlsl"))
    shadefit.set_thread_count(0)
    assert results[0] == results[1]


def test_a_high_price_rules_transcendentals_out_and_exact_points_hold():
    found = search(
        lambda x: fresnel(x, 1.5),
        UNIT,
        5,
        steps=50_000,
        transcendental_price=6,
        exact={0: 1, 1: 0.04},
    )
    assert found.transcendentals == 0
    assert found([0, 1]) == pytest.approx([1, 0.04], abs=1e-11)


def test_ctrl_c_keeps_the_best_so_far():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(2)
    with pytest.warns(UserWarning, match="interrupted"):
        found = search(np.arccos, UNIT, 4, seconds=3600)
    signal.signal(signal.SIGALRM, previous)
    assert found.max_error < 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_ops": 0}, "max_ops is 0"),
        ({"seconds": -1}, "seconds is -1"),
        ({"steps": 0}, "steps is 0"),
    ],
)
def test_bad_budgets_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        search(np.sin, UNIT, **options)


def test_the_command_fits_searches_and_tabulates_a_spreadsheet(tmp_path, capsys):
    rows = [f"{x};{2 * np.exp2(-x / 30):.9f}".replace(".", ",") for x in range(0, 91, 2)]
    text = "Measured\r\n\r\nAngle (deg);<b>Gain $</b>\r\n" + "\r\n".join(rows)
    (tmp_path / "t.csv").write_text(text, encoding="utf-8-sig")
    command = [
        "fit",
        str(tmp_path / "t.csv"),
        "--max-ops",
        "3",
        "--steps",
        "20000",
        "-o",
        str(tmp_path / "o"),
    ]
    assert main([*command, "--model", "a * 2^(-b * angle_deg)", "--lut-error", "0.01"]) == 0
    assert shadefit.Fit.load(tmp_path / "o/fits/model.json").params == pytest.approx(
        {"a": 2, "b": 1 / 30}
    )
    assert shadefit.Fit.load(tmp_path / "o/fits/formula.json")(45) == pytest.approx(
        2**-0.5, abs=1e-6
    )
    assert (
        json.loads((tmp_path / "o/manifest.json").read_text())["headers"][0]["luts"][0]["max_error"]
        <= 0.01
    )
    assert "&lt;b&gt;Gain" in (tmp_path / "o/report.html").read_text()
    assert main([*command, "--model", "a * x"]) == 2
    assert "called angle_deg" in capsys.readouterr().err


def test_a_model_may_use_a_columns_title_and_the_log_may_lack_its_letters(tmp_path):
    rows = [f"{x},{y},{3 * x + 2 * y}" for x in range(3) for y in range(3)]
    (tmp_path / "t.csv").write_text("\n".join(["lambda,Depth,\u6728", *rows]), encoding="utf-8")
    command = [sys.executable, "-m", "shadefit", "fit", "t.csv", "--steps", "100"]
    command += ["--model", "lerp(0, a, lambda) + b * Depth"]
    subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True
    )
    found = shadefit.Fit.load(tmp_path / "t_fit/fits/model.json")
    assert found.params == pytest.approx({"a": 3, "b": 2})


@pytest.mark.parametrize("seed", range(6))
def test_a_finalist_whose_constants_give_nan_does_not_lose_the_search(seed):
    def cauchy(x):
        return 1.5 + 4000 / x**2

    found = search(cauchy, {"x": (400, 700)}, steps=500 * (1 + seed % 3 * 4), seed=seed)
    assert found(550) == pytest.approx(cauchy(550), abs=1e-3)


def test_a_models_parameters_may_be_far_from_one(tmp_path):
    x = np.linspace(400, 700, 31)
    np.savetxt(
        tmp_path / "t.csv",
        np.c_[x, 7 * np.exp(-(((x - 580) / 40) ** 2))],
        header="nm y",
        comments="",
    )
    words = ["fit", str(tmp_path / "t.csv"), "--steps", "100", "-o", str(tmp_path / "o")]
    assert main([*words, "--model", "a * exp(-((nm - b) / c)^2)"]) == 0
    found = shadefit.Fit.load(tmp_path / "o/fits/model.json").params
    assert np.abs([found[name] for name in "abc"]) == pytest.approx([7, 580, 40])
