"""Integrals, checks and area-light fits of any BRDF. See docs/lobes.md.

A lobe is f(l, v, *parameters) in tangent space, without the cosine. z is the normal.
"""

from .._core import lobes as _lobes
from ._check import Check
from ._lobe import Lobe
from ._textured import Compensation, Ltc

__all__ = ["ANISOTROPIC_GGX", "CHARLIE", "GGX", "ROUGH_DIELECTRIC", "Check", "Compensation", "Lobe", "Ltc"]

GGX, ANISOTROPIC_GGX, ROUGH_DIELECTRIC, CHARLIE = map(Lobe._of, _lobes.built_in())
