"""A clear coat on a diffuse or a glossy base."""

import functools
from dataclasses import dataclass

from .. import _core
from .._core import wet as _wet
from .._fit import Fit
from .._formulas import documented
from .._settings import defaults_of

_products = functools.lru_cache(maxsize=8)(_wet.coat_products)


@dataclass(frozen=True)
class Coat:
    """A rough or smooth coat whose index is `ior`. It is reciprocal and conserves energy.

    The whole BRDF is `highlight` plus `diffuse` or `gloss`. They are fitted on first use, in a
    second or two. Roughness is perceptual: GGX's alpha is its square.
    """

    ior: float = defaults_of(_wet.liquid_settings()).n_liquid

    @functools.lru_cache(maxsize=64)  # noqa: B019 (a coat is a small value, not a resource)
    def _formula(self, name: str) -> _core.Formula:
        return documented(_products(self.ior).formula(name))

    @property
    def highlight(self) -> _core.Formula:
        """(n_dot_l, n_dot_v, l_dot_v, coat_roughness) -> the BRDF of the coat's own surface."""
        return self._formula("coat_highlight")

    @property
    def reflectance(self) -> _core.Formula:
        """(cosine, coat_roughness) -> the albedo of that surface."""
        return self._formula("coat_reflectance")

    @property
    def diffuse(self) -> _core.Formula:
        """(n_dot_l, n_dot_v, albedo, coat_roughness) -> the BRDF of a Lambertian base under it."""
        return self._formula("coated_diffuse")

    @property
    def gloss(self) -> _core.Formula:
        """(n_dot_l, n_dot_v, l_dot_v, f0, roughness, coat_roughness) -> that of a GGX base."""
        return self._formula("coated_gloss")

    @property
    def gloss_albedo(self) -> _core.Formula:
        """(n_dot_v, f0, roughness, coat_roughness) -> the albedo of `gloss`."""
        return self._formula("coated_gloss_albedo")

    @property
    def roughness(self) -> _core.Formula:
        """(roughness, coat_roughness) -> the widened roughness of the base's highlight."""
        return self._formula("coated_roughness")

    @property
    def fits(self) -> dict[str, Fit]:
        return {fit.name: Fit(fit) for fit in _products(self.ior).fits}

    def emit(self, language: str, prefix: str = "sf_") -> str:
        """A header with this coat's functions alone."""
        return _products(self.ior).header.emit(language, prefix)
