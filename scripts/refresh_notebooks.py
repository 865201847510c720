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


def _encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    stream = io.BytesIO()
    image.save(stream, kind, optimize=True, **options)
    return stream.getvalue()


def _shrink(data: dict[str, Any], picture: str | None) -> None:
    """A plot, which is mostly paper, gets a palette. That would band a shaded picture, so it is JPEG."""
    image = Image.open(io.BytesIO(base64.b64decode(data.pop("image/png")))).convert("RGB")
    if image.convert("L").histogram()[255] > 0.8 * image.width * image.height:
        image = image.quantize(256, Image.Quantize.MAXCOVERAGE)
        data["image/png"] = base64.b64encode(_encoded(image, "png")).decode()
    else:
        content = _encoded(image, "jpeg", quality=90, subsampling=0)
        data["image/jpeg"] = base64.b64encode(content).decode()
    if picture:
        (ROOT / "docs/pictures" / f"{picture}.png").write_bytes(_encoded(image, "png"))


def _is_live(output: Any) -> bool:
    """A slider or a progress bar, which means nothing without a kernel."""
    is_widget = "application/vnd.jupyter.widget-view+json" in output.get("data", {})
    return is_widget or output.get("name") == "stderr"


def refresh(path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        notebook = executed(path, Path(folder))
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = [output for output in cell.outputs if not _is_live(output)]
        for output in cell.outputs:
            if output.output_type == "error":
                raise RuntimeError(f"{path.name}: {output.ename}: {output.evalue}")
            if "image/png" in output.get("data", {}):
                _shrink(output.data, cell.metadata.get("picture"))
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    for each in sorted(ROOT.glob("notebooks/*.ipynb")):
        if each.stem in sys.argv[1:] or not sys.argv[1:]:
            refresh(each)
