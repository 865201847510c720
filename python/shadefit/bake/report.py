"""The bake's report: one HTML file, with its pictures inside."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import jinja2
from matplotlib.figure import Figure

from .. import __version__
from .._core import Formula, at_most
from .._fit import Fit
from .._lut import Lut
from .._products import Products
from .._progress import progress
from ..plot.figures import png_of


def _embedded(figure: Figure) -> str:
    return base64.b64encode(png_of(figure, dpi=72)).decode()


@dataclass(frozen=True)
class _Entry:
    """A fit or a LUT, as a row of the opening table and a section below it."""

    header: str
    formula: Formula
    picture: str
    error: str
    cost: str
    rival: str = ""
    half: str = ""

    @property
    def name(self) -> str:
        return self.formula.name

    @property
    def anchor(self) -> str:
        return f"{self.header}-{self.name}"


def _entry(header: Products, result: Fit | Lut) -> _Entry:
    error = at_most(result.max_error)
    if isinstance(result, Lut):
        size = f"{result.stored().nbytes:,}\N{NO-BREAK SPACE}bytes"
        return _Entry(header.name, result.lookup, _embedded(result.plot()), error, size)
    rival = header.rivals.get(result.name)
    return _Entry(
        header.name,
        result.formula,
        _embedded(result.plot(rival)),
        error + " of the value" * result.relative,
        f"{result.ops} ops",
        f"{at_most(rival.max_error)} in {rival.ops} ops ({rival.formula.about.source})"
        if rival
        else "",
        at_most(result.half_error).replace("inf", "overflows"),
    )


def render_report(headers: Sequence[Products], figures: Mapping[str, Figure]) -> str:
    results: list[tuple[Products, Fit | Lut]] = []
    for header in headers:
        results += [(header, fit) for fit in header.fits] + [(header, lut) for lut in header.luts]
    entries = [_entry(*result) for result in progress(results, "plotting")]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return templates.get_template("report.html.jinja").render(
        headers=headers,
        entries=entries,
        previews={caption: _embedded(figure) for caption, figure in figures.items()},
        version=__version__,
    )
