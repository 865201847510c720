import nbformat
import pytest
from nbclient import NotebookClient

from support.data import ROOT


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebook_runs_and_draws(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "commit it without outputs"
    client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}})
    # nbclient can hang while it imitates an output widget. Left alone, sliders draw into the cell.
    client.comm_open_handlers = {}
    client.execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    # An exception in a slider's function is only shown, and stops nothing.
    assert not [output for output in outputs if output["output_type"] == "error"]
    assert any("image/png" in output.get("data", {}) for output in outputs)
