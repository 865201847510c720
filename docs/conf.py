"""Sphinx's settings, for scripts/build_docs.py."""

from typing import Any

from docutils import nodes
from latex2mathml.converter import convert

project = html_title = "shadefit"
root_doc = "README"
extensions = ["myst_nb"]
exclude_patterns = ["examples/**"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"
html_theme = "furo"
html_show_copyright = False
html_math_renderer = "mathml"


def _write_maths(writer: Any, node: Any) -> None:
    """Browsers draw MathML themselves, so the site needs no script from elsewhere."""
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    writer.body.append(convert(node.astext(), display=display))
    raise nodes.SkipNode


def setup(app: Any) -> None:
    app.add_html_math_renderer("mathml", (_write_maths, None), (_write_maths, None))
