"""Integrals, checks and area-light fits of any BRDF. See docs/lobes.md.

A lobe is f(l, v, *parameters) in tangent space, without the cosine. z is the normal.
"""

from .._core import lobes as _lobes
from ._check import Check
from ._lobe import Lobe

__all__ = ["ANISOTROPIC_GGX", "CHARLIE", "GGX", "ROUGH_DIELECTRIC", "Check", "Lobe"]

GGX, ANISOTROPIC_GGX, ROUGH_DIELECTRIC, CHARLIE = map(Lobe._of, _lobes.built_in())
