import runpy

import pytest

from support.data import ROOT

executed = runpy.run_path(str(ROOT / "scripts/refresh_notebooks.py"))["executed"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebook_runs_and_draws(path, tmp_path):
    assert path.stat().st_size < 1e6, "its stored figures are too large"
    notebook = executed(path, tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    # An exception in a slider's function is only shown, and stops nothing.
    assert not [output for output in outputs if output["output_type"] == "error"]
    assert any("image/png" in output.get("data", {}) for output in outputs)
