"""Runs the notebooks, all or those named, and stores their figures in them.

A slider's cell keeps the figure of its first values, so that the notebook reads without a kernel.
A cell whose metadata names a `picture` also writes its figure into docs/pictures.
"""

import base64
import io
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]


def executed(path: Path, folder: Path) -> Any:
    """The notebook with fresh outputs. The files that it writes go into `folder`."""
    notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    client = NotebookClient(
        notebook, timeout=300, record_timing=False, resources={"metadata": {"path": folder}}
    )
    # nbclient can hang while it imitates an output widget. Left alone, sliders draw into the cell.
    client.comm_open_handlers = {}
    return client.execute()


def _smaller(png: str) -> bytes:
    """A palette suits a plot. It would put bands into a shaded picture, so those stay as they are."""
    image, stream = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB"), io.BytesIO()
    is_plot = image.getcolors(4096) is not None
    (image.quantize(256, Image.Quantize.FASTOCTREE) if is_plot else image).save(
        stream, "png", optimize=True
    )
    return stream.getvalue()


def refresh(path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        notebook = executed(path, Path(folder))
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = [
            output
            for output in cell.outputs
            if "application/vnd.jupyter.widget-view+json" not in output.get("data", {})
        ]
        for output in cell.outputs:
            if output.output_type == "error":
                raise RuntimeError(f"{path.name}: {output.ename}: {output.evalue}")
            if "image/png" in output.get("data", {}):
                png = _smaller(output.data["image/png"])
                output.data["image/png"] = base64.b64encode(png).decode()
                if name := cell.metadata.get("picture"):
                    (ROOT / "docs/pictures" / f"{name}.png").write_bytes(png)
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    for each in sorted(ROOT.glob("notebooks/*.ipynb")):
        if each.stem in sys.argv[1:] or not sys.argv[1:]:
            refresh(each)
