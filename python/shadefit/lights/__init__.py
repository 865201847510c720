"""Area lights, prefiltered probes and the terms of ambient specular light. See docs/lights.md.

`Lobe.ltc` fits any lobe for area lights. Each `fit_` function gives the published rival, with its
error, if `published` is true.
"""

import functools
from typing import Any

from numpy.typing import ArrayLike

from .. import _core
from .._arrays import Floats, call_target
from .._core import ltc as _ltc
from .._fit import Fit
from .._formulas import documented, publish
from ._environments import environment as environment
from ._probe import Probe as Probe
from ._probe import cube_directions as cube_directions
from ._probe import prefilter as prefilter
from ._probe import spherical_harmonics as spherical_harmonics
from ._shipped import fuzz_lobe as fuzz_lobe
from ._shipped import published_layout as published_layout
from ._shipped import shipped_ltc as shipped_ltc

_formulas = publish(globals(), _ltc.area_light_formulas())


@functools.cache
def _fast_rectangle() -> _core.Formula:
    return documented(_ltc.fast_rectangle().formula("rectangle_light_fast"))


def __getattr__(name: str) -> _core.Formula:
    # This one calls two fits, which are made on first use.
    return _fast_rectangle() if name == "rectangle_light_fast" else _formulas.attribute(name)


def specular_occlusion(n_dot_v: ArrayLike, roughness: ArrayLike, visibility: ArrayLike) -> Floats:
    """The share of GGX's f cos inside the cone about the normal that has this ambient visibility."""
    return call_target(
        _ltc.specular_occlusion, n_dot_v=n_dot_v, roughness=roughness, visibility=visibility
    )


def fit_specular_occlusion(published: bool = False) -> Fit:
    """Over (n_dot_v, roughness, visibility). The rival is Lagarde and de Rousiers 2014."""
    return Fit(_ltc.fit_specular_occlusion()[published])


@functools.cache
def _fetch() -> _core.Formula:
    return _ltc.fetch_products().formula("anisotropic_fetch")


def anisotropic_fetch(v: ArrayLike, alpha_x: ArrayLike, alpha_y: ArrayLike) -> tuple[Any, Any]:
    """The direction, in tangent space, and the roughness at which the header reads a GGX probe."""
    fetch = _fetch()(v, alpha_x, alpha_y)
    return fetch[..., :3], fetch[..., 3]
