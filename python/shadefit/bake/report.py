"""The bake's report: one HTML file, with its pictures inside."""

import base64
from collections.abc import Mapping, Sequence

import jinja2
from matplotlib.figure import Figure

from .. import __version__
from .._fit import Fit
from .._lut import Lut
from .._products import Products
from .._progress import progress
from ..plot.figures import png_of


def _embedded(figure: Figure) -> str:
    return base64.b64encode(png_of(figure, dpi=72)).decode()


def render_report(headers: Sequence[Products], figures: Mapping[str, Figure]) -> str:
    results: list[Fit | Lut] = [fit for header in headers for fit in header.fits]
    results += [lut for header in headers for lut in header.luts]
    pictures = {result: _embedded(result.plot()) for result in progress(results, "plotting")}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return templates.get_template("report.html.jinja").render(
        headers=headers,
        pictures=pictures,
        previews={caption: _embedded(figure) for caption, figure in figures.items()},
        version=__version__,
    )
